import type { Place } from '../protocol/messages';

/** A document as an editor has it. Its fields give the present state whenever they are read. */
export interface EditorDocument {
  readonly uri: string;
  readonly path: string;
  readonly languageId: string;
  readonly version: number;
  /** In UTF-16 units. */
  readonly length: number;
  /** Whether it may serve other documents as context and drafts. */
  readonly isContext: boolean;
  /** Why it is not to be sent, where only the editor can tell. */
  readonly refusal?: string;
  /** The text from `start` up to `end`, or up to one unit earlier where `end` would split a CRLF. */
  slice(start: number, end: number): string;
}

export type EditorPlace = Place<EditorDocument>;
