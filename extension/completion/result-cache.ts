import type { Writing } from './completer';
import { type Cursor, linesAbove } from './cursor';

const MOST_ENTRIES = 256;
/** Lines around a place that must be unchanged for what was written there to hold. */
const COMPARED = { above: 64, below: 16 };

/** Where a model began to write. */
export interface Place {
  path: string;
  line: number;
  before: string;
  below: string;
}

function belowOf(cursor: Cursor): string {
  return cursor.below.slice(0, COMPARED.below).join('\n').trimEnd();
}

export function placeOf(cursor: Cursor): Place {
  const before = linesAbove(cursor, cursor.line - COMPARED.above) + cursor.lineBefore;
  return { path: cursor.path, line: cursor.line, before, below: belowOf(cursor) };
}

/** What was typed since `place`, if typing is all that happened and `text` starts with it. */
export function typedOf(text: string, place: Place, cursor: Cursor): string | undefined {
  if (place.path !== cursor.path || place.line > cursor.line || cursor.line - place.line > text.length)
    return undefined;
  const before = linesAbove(cursor, place.line - COMPARED.above) + cursor.lineBefore;
  const typed = before.slice(place.before.length);
  return before.startsWith(place.before) && text.startsWith(typed) && place.below === belowOf(cursor)
    ? typed
    : undefined;
}

/** Recent results. One also answers any cursor that typing it, or backspacing over it, leads to. */
export class ResultCache {
  private entries: { place: Place; writing: Writing }[] = [];

  add(place: Place, writing: Writing): void {
    this.entries = [{ place, writing }, ...this.entries.slice(0, MOST_ENTRIES - 1)];
  }

  /** For a result that is to count only where no other does. */
  addLast(place: Place, writing: Writing): void {
    this.entries.push({ place, writing });
  }

  /** The latest result that `isUsable` once `typed` is taken from its text. */
  find(cursor: Cursor, isUsable: (rest: Writing, typed: string) => boolean): Writing | undefined {
    for (const { place, writing } of this.entries) {
      const typed = typedOf(writing.text, place, cursor);
      if (typed === undefined) continue;
      const rest = { ...writing, text: writing.text.slice(typed.length) };
      if (isUsable(rest, typed)) return rest;
    }
    return undefined;
  }
}
