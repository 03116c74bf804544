import { scanBrackets } from '../../syntax/brackets';
import { languageOf } from '../../syntax/languages/list';
import { codeOf, literalAtEnd } from '../../syntax/lexer';
import { type Cursor, depthOf, isBlank, isOnlyClosers, nextCode, statementAround } from '../cursor';
import { isAutoClosed } from './gaps';
import { loopsInLine, repeatedLines } from './loops';

/** How far a suggestion may run. */
export interface Extent {
  /** Lines that hold text. */
  mostLines: number;
  /** The depth of the line that opens the block being written. A line that is no deeper ends the block. */
  openerDepth?: number;
  /** The lines that it may take where its one line ends by opening a call or a list. */
  wrappedLines?: number;
  /** The block's closer is on the cursor's line, so there is a block only if the text starts with a line end. */
  isBetweenBrackets?: boolean;
  /** Whether such a line, after the suggestion's text so far, belongs to the block all the same. */
  isInside?: (written: string, line: string) => boolean;
}

const OPENS_BLOCK = /([:{[(]|=>|->|\b(do|then|else|begin)|<[a-z][^<>]*(?<!\/)>)\s*$/i;
const WRAPS = /([([]|[=(,]\s*\{)\s*$/;
const COMMENT = /^\s*(#|\/\/|\/\*|\*|--)/;
const STARTS_CLOSER = /^\s*([)\]}]|<(\/|$)|(end|fi|done)\b)/;
export const CLOSES_BLOCK = /^\s*([)\]}]+[;,]?|end|fi|done|<\/[\w.-]+>)\s*$/;

export function opensBlock(line: string): boolean {
  return OPENS_BLOCK.test(line) && !COMMENT.test(line);
}

/** The last line of code before the cursor. A docstring does not count, since the body that it heads is still empty. */
function lastCode(code: string, isInString: boolean): string | undefined {
  const lines = code.split('\n');
  const aboveStrings = lines.findLast((line) => /[^\s"]/.test(line));
  return !isInString && aboveStrings?.trimEnd().endsWith(':') ? aboveStrings : lines.findLast((line) => !isBlank(line));
}

/** What the brackets say of a line that its indentation puts outside the block: a label, or a line of a string or a call. */
function insideByBrackets(cursor: Cursor, lead: string, code: string): Extent['isInside'] {
  const { open } = scanBrackets(lead, cursor);
  const isBraced = open.at(-1) === code.trimEnd().length - 1;
  const known = new Map<string, number[]>();
  return (written, line) => {
    if (!known.has(written)) known.set(written, scanBrackets(`${lead}${written}\n`, cursor).open);
    const now = known.get(written)!;
    return now.some((at) => at >= lead.length) || (isBraced && now.includes(open.at(-1)!) && !/^\s*[)\]}]/.test(line));
  };
}

/** A block where the cursor stands at the start of an empty one, and otherwise the rest of the line. */
export function extentAt(cursor: Cursor, mostLines: number, infills: boolean): Extent {
  const { lineBefore, lineAfter } = cursor;
  // A model that cannot see the code below would write it again.
  const isBlind = !infills && !cursor.below.every((line) => isOnlyClosers(line) || CLOSES_BLOCK.test(line));
  const blockLines = isBlind ? 1 : mostLines;
  if (isAutoClosed(lineAfter) && /^(\(\)|\[\]|\{\}|><\/)/.test(lineBefore.slice(-1) + lineAfter.slice(0, 2)))
    return { mostLines: blockLines, openerDepth: depthOf(lineBefore), isBetweenBrackets: true };
  if (!isBlank(lineAfter)) return { mostLines: 1 };

  const { isProse, opensByWord, listsAtKeyDepth } = languageOf(cursor);
  const lead = statementAround(cursor).before;
  const code = isProse ? lead : codeOf(lead, cursor, '"');
  const isInString = Boolean(isProse) || literalAtEnd(lead, cursor) === 'string';
  const opener = (isBlank(lineBefore) ? lastCode(code, isInString) : code.split('\n').at(-1)) ?? '';
  const opens = opensBlock(opener) || (isBlank(lineBefore) && opensByWord?.test(opener));
  const openerDepth = depthOf(opener);
  const nextDepth = depthOf(nextCode(cursor) ?? '');
  if (!opens || nextDepth > openerDepth)
    return { mostLines: 1, wrappedLines: nextDepth > depthOf(lineBefore) || isProse ? undefined : mostLines };
  const isListItem = (_: string, line: string): boolean => depthOf(line) === openerDepth && /^\s*-( |$)/.test(line);
  const isInside = listsAtKeyDepth ? isListItem : isProse ? undefined : insideByBrackets(cursor, lead, code);
  return { mostLines: blockLines, openerDepth, isInside };
}

/** Control tokens that models spell out as text. */
const SPELT_CONTROL = /<\|(cursor|endoftext|file_sep|repo_name|fim_\w+|im_start|im_end)\|>|<\/?(fim_\w+|file_sep)>/g;

export function spelledControlAt(cursor: Cursor, text: string): number | undefined {
  // Where the file itself spells the token, as this one does, it is text.
  const isOwn = (spelling: string): boolean => cursor.above.some((line) => line.includes(spelling));
  return [...text.matchAll(SPELT_CONTROL)].find(([spelling]) => !isOwn(spelling))?.index;
}

/** How many of `lines` to keep, or undefined if more may come. The first is the cursor's, the last may be unfinished. */
function linesToKeep(
  cursor: Cursor,
  { mostLines, openerDepth, isBetweenBrackets, isInside }: Extent,
  lines: string[],
  isFinal: boolean,
): number | undefined {
  const isInline = isBetweenBrackets && !isBlank(lines[0].slice(cursor.lineBefore.length));
  if (openerDepth === undefined || isInline) return lines.length > 1 ? 1 : undefined;
  const following = isBetweenBrackets ? undefined : nextCode(cursor)?.trimEnd();
  let written = 0;
  for (const [index, line] of lines.entries()) {
    const isWhole = isFinal || index < lines.length - 1;
    const isShallow = index > 0 && !isBlank(line) && depthOf(line) <= openerDepth;
    if (isShallow && !isInside?.(lines.slice(0, index).join('\n').slice(cursor.lineBefore.length), line)) {
      // The block is over. Its closer belongs to it, unless the file has that already.
      const isClosedBelow =
        following !== undefined && STARTS_CLOSER.test(following) && depthOf(following) >= openerDepth;
      const mayClose = written > 0 && depthOf(line) === openerDepth && STARTS_CLOSER.test(line);
      if (isClosedBelow || !mayClose) return index;
      if (!isWhole) return undefined;
      return CLOSES_BLOCK.test(line) ? index + 1 : index;
    }
    if (!isWhole) return undefined;
    if (index > 0 && line.trimEnd() === following) return index;
    if (index >= 2 && lines.slice(index - 2, index + 1).every(isBlank)) return index;
    const repeated = isBlank(line) ? 0 : repeatedLines(lines.slice(0, index + 1));
    if (repeated > 0) return index + 1 - repeated;
    if (!isBlank(index === 0 ? line.slice(cursor.lineBefore.length) : line) && ++written >= mostLines) return index + 1;
  }
  return undefined;
}

/**
 * The part of a model's text that is the suggestion, or undefined while it should write on.
 * `isFinal` says that the model has stopped, so that its last line is whole.
 */
export function cutText(cursor: Cursor, extent: Extent, text: string, isFinal = false): string | undefined {
  const controlAt = spelledControlAt(cursor, text);
  if (controlAt !== undefined) return cutText(cursor, extent, text.slice(0, controlAt), true);
  const lines = (cursor.lineBefore + text).split('\n');
  if (extent.wrappedLines && lines.length > 1 && WRAPS.test(lines[0]) && !COMMENT.test(lines[0]))
    return cutText(cursor, { mostLines: extent.wrappedLines, openerDepth: depthOf(lines[0]) }, text, isFinal);
  const loops = loopsInLine(cursor, text);
  const kept =
    linesToKeep(cursor, extent, lines, isFinal) ?? (loops ? lines.length - 1 : isFinal ? lines.length : undefined);
  if (kept === undefined) return undefined;
  const cut = lines.slice(0, kept).join('\n').slice(cursor.lineBefore.length);
  return isOnlyClosers(cursor.lineAfter) ? cut.trimEnd() : cut;
}

/** The suggestion in a text that was broken off: its whole lines, or its only one up to its last comma or space. */
export function wholeLines(cursor: Cursor, extent: Extent, text: string): string {
  const whole = text.slice(0, Math.max(0, text.lastIndexOf('\n')));
  return cutText(cursor, extent, isBlank(whole) ? (/^[^]*,|^[^]*\S(?=\s)/.exec(text)?.[0] ?? '') : whole, true)!;
}
