import type { TextResult } from './generator';

export type Trigger = 'automatic' | 'invoke' | 'idle';

export interface CompletionRequest {
  path: string;
  /** As VS Code names it. Without it, the path tells the language. */
  languageId?: string;
  /** The text before and after the cursor. */
  prefix: string;
  suffix: string;
  trigger: Trigger;
  /** Lines of the file above `prefix`, when that is only a part of it. */
  firstLine?: number;
}

export interface Suggestion {
  insertText: string;
  /** UTF-16 units around the cursor that `insertText` replaces. */
  replace: { before: number; after: number };
}

/** Why nothing is shown. */
export type Silence =
  | 'empty'
  | 'mid-line'
  | 'excluded'
  | 'conflict'
  | 'long-line'
  | 'unsure'
  | 'filtered'
  | 'read-ahead'
  | 'cancelled'
  | 'unavailable';

/** How a request ended. `stats`, `trace` and `confidence` are there when the model ran. */
export type Outcome = (({ outcome: 'suggested' } & Suggestion) | { outcome: Silence; reason?: string }) &
  Partial<Pick<TextResult, 'stats' | 'trace' | 'confidence'>>;
