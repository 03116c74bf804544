import type { FileHunk } from '../../documents/history/hunks';
import type { Example } from '../history/examples';
import type { Likeness } from './repeat/rules';

/** A place that may have to change, with a rule's text for it as `newLines`. */
export interface Site extends FileHunk {
  example: Example;
  kind: Likeness | 'deletion' | 'insertion' | 'twin' | 'sibling';
  /** How alike the place and the example's are, from 0 to 1. */
  similarity: number;
  /** The tokens beside the change that agree with the example's. For a sibling, how many of its siblings the list has. */
  context: number;
  /** The share of the example that the place has. For a sibling, the share of its siblings. */
  share: number;
  /** Where the draft was made by carrying names over: how well the same does on the text that is there, from 0 to 1. */
  fidelity?: number;
  /** For a sibling: the share of the list's entries that are for its siblings. */
  density?: number;
  /** For a sibling that was added, the name that its entry must have. */
  key?: string;
  /** For a twin: it differs from the example's old lines in names alone. */
  isExact?: boolean;
}

/** Whether the place is in a list that has all the siblings, and little else. In commits, half of such lists were changed there. */
export function isFullList({ kind, context, share, density = 0 }: Site): boolean {
  return kind === 'sibling' && context >= 2 && share === 1 && density >= 0.5;
}
