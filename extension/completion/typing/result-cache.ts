import type { Completion } from '../completer';
import { type Cursor, linesAbove } from '../cursor';

const MOST_ENTRIES = 256;
/** Lines around a place that must be unchanged for what was written there to hold. */
const COMPARED = { above: 64, below: 16 };

/** Where a model began to write. */
export interface Origin {
  path: string;
  line: number;
  before: string;
  below: string;
}

function belowOf(cursor: Cursor): string {
  return cursor.below.slice(0, COMPARED.below).join('\n').trimEnd();
}

export function originOf(cursor: Cursor): Origin {
  const before = linesAbove(cursor, cursor.line - COMPARED.above) + cursor.lineBefore;
  return { path: cursor.path, line: cursor.line, before, below: belowOf(cursor) };
}

/** The text from `origin` to the cursor, if all before it is as it was. */
export function typedSince(origin: Origin, cursor: Cursor): string | undefined {
  if (origin.path !== cursor.path || origin.line > cursor.line) return undefined;
  const before = linesAbove(cursor, origin.line - COMPARED.above) + cursor.lineBefore;
  return before.startsWith(origin.before) ? before.slice(origin.before.length) : undefined;
}

/** What was typed since `origin`, if typing is all that happened and `text` starts with it. */
export function typedOf(text: string, origin: Origin, cursor: Cursor): string | undefined {
  const typed = cursor.line - origin.line > text.length ? undefined : typedSince(origin, cursor);
  return typed !== undefined && text.startsWith(typed) && origin.below === belowOf(cursor) ? typed : undefined;
}

/** Recent results. One also answers any cursor that typing it, or backspacing over it, leads to. */
export class ResultCache {
  private entries: { origin: Origin; completion: Completion }[] = [];

  add(origin: Origin, completion: Completion): void {
    this.entries = [{ origin, completion }, ...this.entries.slice(0, MOST_ENTRIES - 1)];
  }

  /** Adds a result that is to count only where no other does. */
  addLast(origin: Origin, completion: Completion): void {
    this.entries.push({ origin, completion });
  }

  /** Forgets the places at which nothing was shown, since a better prompt may give something. */
  dropSilent(): void {
    this.entries = this.entries.filter(({ completion }) => completion.text !== '');
  }

  /** The latest result that `isUsable` once `typed` is taken from its text. */
  find(cursor: Cursor, isUsable: (rest: Completion, typed: string) => boolean): Completion | undefined {
    for (const { origin, completion } of this.entries) {
      const typed = typedOf(completion.text, origin, cursor);
      if (typed === undefined) continue;
      const rest = { ...completion, text: completion.text.slice(typed.length) };
      if (isUsable(rest, typed)) return rest;
    }
    return undefined;
  }
}
