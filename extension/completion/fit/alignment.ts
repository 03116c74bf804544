// The ways in which a model's text can meet the text that follows the cursor, the likeliest first.
import { type Cursor, indentOf, isBlank, nextCode } from '../cursor';
import { type Insertion, reconcileClosers } from './closers';
import { isAutoClosed, LONG_CLOSER, isOnlyClosers } from '../../syntax/lines';

const TOKEN = new RegExp(String.raw`${LONG_CLOSER.source}|[\p{L}\p{N}_]+|\S`, 'gu');
/** Each one that is tried costs a parse. */
const MOST_OVERLAPS = 4;
const CLOSER = new RegExp(`${LONG_CLOSER.source}|\\S`, 'g');

export interface Alignments {
  /** Insertions for a parser to choose among. */
  byGrammar: Insertion[];
  /** Insertions for the bracket scanner, where there is no grammar or none of those parses. */
  plain: Insertion[];
}

/** Where the text runs into `following`: from each of its tokens, how many characters agree. The most first. */
function overlapsWith(text: string, following: string): { at: number; length: number }[] {
  const written = [...text.matchAll(TOKEN)];
  const waiting = following.match(TOKEN) ?? [];
  const overlaps = written.map(({ index: at }, first) => {
    let [count, length] = [0, 0];
    while (count < waiting.length && written[first + count]?.[0] === waiting[count]) length += waiting[count++].length;
    return { at, length };
  });
  return overlaps.filter(({ length }) => length > 0).sort((a, b) => b.length - a.length);
}

/** The text as far as it writes all of the line's closers again, in their order, whatever it puts between them. */
function covering({ lineAfter }: Cursor, text: string): Insertion[] {
  let end = 0;
  for (const closer of lineAfter.match(CLOSER) ?? []) {
    if (!text.includes(closer, end)) return [];
    end = text.indexOf(closer, end) + closer.length;
  }
  return [{ text: text.slice(0, end), replaced: lineAfter.trimEnd().length }];
}

/** Whether the insertion opens a tag that a closing tag of the line would then close, in place of its own opener. */
function stealsClosingTag({ lineAfter }: Cursor, { text, replaced }: Insertion): boolean {
  const count = (within: string, tag: string): number => within.split(tag).length - 1;
  return [...lineAfter.matchAll(/<\/([\w.:-]+)>/g)].some(([closer, name]) => {
    const opened = count(text, `<${name}>`) + count(text, `<${name} `);
    return opened > 0 && opened > count(text, closer) - count(lineAfter.slice(0, replaced), closer);
  });
}

function beforeCode(cursor: Cursor, text: string): Insertion[] {
  const { lineAfter } = cursor;
  const upTo = (at: number): Insertion => ({
    text: /^\s/.test(lineAfter) ? text.slice(0, at).trimEnd() : text.slice(0, at),
    replaced: 0,
  });
  const rest = lineAfter.trimEnd();
  const exact = text.trimEnd().endsWith(rest) ? [{ text: text.trimEnd().slice(0, -rest.length), replaced: 0 }] : [];
  const overlaps = overlapsWith(text, lineAfter)
    .slice(0, MOST_OVERLAPS)
    .map(({ at }) => upTo(at));
  const runsWordsTogether = /[\p{L}\p{N}_]$/u.test(text) && /^[\p{L}\p{N}_]/u.test(lineAfter);
  const whole = runsWordsTogether || rest.startsWith(text) ? [] : [upTo(text.length)];
  const all = [...exact, ...(isAutoClosed(lineAfter) ? covering(cursor, text) : []), ...overlaps, ...whole];
  return all.filter((insertion) => !stealsClosingTag(cursor, insertion));
}

/** At the end of a line: the text, and then the text without an end that the next line starts with. */
function beforeNextLine(cursor: Cursor, text: string): Insertion[] {
  const next = nextCode(cursor)?.trim() ?? '';
  const ends = overlapsWith(text, next).filter(
    ({ at }) => isOnlyClosers(text.slice(at)) && next.startsWith(text.slice(at)),
  );
  return [text, ...ends.slice(0, 1).map(({ at }) => text.slice(0, at).trimEnd())].map((variant) => ({
    text: variant,
    replaced: 0,
  }));
}

function beforeClosers(cursor: Cursor, text: string): Alignments {
  const { lineBefore, lineAfter } = cursor;
  let reconciled = reconcileClosers(cursor, text);
  // A block that was cut short leaves its closer a line of its own.
  if (text.includes('\n') && reconciled.replaced === 0)
    reconciled = { text: `${text}\n${indentOf(lineBefore)}`, replaced: 0 };
  const rest = lineAfter.trimEnd();
  const exact = text.endsWith(rest) ? [{ text, replaced: rest.length }] : [];
  return { byGrammar: [...exact, reconciled, { text, replaced: 0 }], plain: [reconciled] };
}

export function alignments(cursor: Cursor, text: string): Alignments {
  if (isBlank(cursor.lineAfter)) return { byGrammar: beforeNextLine(cursor, text), plain: [{ text, replaced: 0 }] };
  if (isOnlyClosers(cursor.lineAfter)) return beforeClosers(cursor, text);
  const all = beforeCode(cursor, text);
  return { byGrammar: all, plain: all };
}
