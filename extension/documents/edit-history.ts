import type { TextChange } from './changes';
import { withLineFeeds } from './text';

const MOST_EDITS = 32;
/** Characters that are kept of an edit's two texts, and of what stands before it. */
const KEPT = { text: 4000, lead: 200 };
/** Shorter deletions are slips of the finger. */
const SHORTEST_DELETION = 8;
const MOST_DELETIONS = 4;

/** A change as the user made it: a run of typing, or of deleting, is one edit. */
export interface Edit {
  /** In the text as the edit left it. */
  offset: number;
  /** The text just before it. */
  lead: string;
  removed: string;
  inserted: string;
}

/** A slice of a string keeps the whole string in memory, and a copy does not. */
function copyOf(text: string): string {
  return structuredClone(text);
}

/** The two as one edit, if `next` goes on typing or deleting where `last` ended. */
function merged(last: Edit, next: Edit): Edit | undefined {
  const isTypingOn = last.inserted && !next.removed && next.offset === last.offset + last.inserted.length;
  if (isTypingOn) return { ...last, inserted: (last.inserted + next.inserted).slice(0, KEPT.text) };
  if (last.inserted || next.inserted) return undefined;
  if (next.offset === last.offset) return { ...last, removed: (last.removed + next.removed).slice(0, KEPT.text) };
  const isBackspace = next.offset + next.removed.length === last.offset;
  return isBackspace ? { ...next, removed: (next.removed + last.removed).slice(0, KEPT.text) } : undefined;
}

/** A document's recent edits. */
export class EditHistory {
  /** The oldest first. */
  edits: readonly Edit[] = [];

  /** `before` is the text that the change is about to be made in. */
  record(before: string, { offset, length, text }: TextChange): void {
    if (length === 0 && text === '') return;
    const edit = {
      offset,
      lead: copyOf(before.slice(Math.max(0, offset - KEPT.lead), offset)),
      removed: copyOf(before.slice(offset, offset + Math.min(length, KEPT.text))),
      inserted: copyOf(text.slice(0, KEPT.text)),
    };
    const last = this.edits.at(-1);
    const run = last && merged(last, edit);
    this.edits = run ? this.edits.with(-1, run) : [...this.edits.slice(1 - MOST_EDITS), edit];
  }

  /** Text that was deleted lately, each led by what stood before it. People often write it again, changed a little. */
  get deletions(): string[] {
    return this.edits
      .filter(({ removed }) => removed.length >= SHORTEST_DELETION)
      .slice(-MOST_DELETIONS)
      .map(({ lead, removed }) => withLineFeeds(lead + removed));
  }
}
