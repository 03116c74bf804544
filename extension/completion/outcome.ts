import type { TextResult } from './generator';

export type Trigger = 'automatic' | 'invoke' | 'idle';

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
  | 'comment'
  | 'long-line'
  | 'unsure'
  | 'filtered'
  | 'read-ahead'
  | 'cancelled'
  | 'unavailable';

/** How a request ended. `stats` and `trace` are there when the model ran, and `confidence`, the chance that its text is right, where it gave probabilities. */
export type Outcome = (({ outcome: 'suggested' } & Suggestion) | { outcome: Silence; reason?: string }) &
  Partial<Pick<TextResult, 'stats' | 'trace'>> & { confidence?: number };
