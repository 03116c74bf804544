import { scanBrackets } from '../../syntax/brackets';
import { languageOf } from '../../syntax/languages/list';
import { codeOf, literalAtEnd } from '../../syntax/lexer';
import {
  closesBlock,
  headsDefinition,
  isAutoClosed,
  isComment,
  isOnlyClosers,
  mayBecomeCloser,
  opensBlock,
  opensLiteral,
  startsWithCloser,
} from '../../syntax/lines';
import { advance, type Cursor, depthOf, headsNextLine, isBlank, nextCode, statementAround } from '../cursor';
import { loopsInLine, repeatedLines } from './loops';
import { leavesOpen } from './statement';

/**
 * What ends a suggestion. A `sure` one runs on for as long as the model is sure of it. A `whole` one is the rest of the line, or
 * an empty block's body. A `requested` one also takes in the block that its line opens, and follows a finished line with the next.
 */
export type Reach = 'sure' | 'whole' | 'requested';

/** How far a suggestion may run. */
export interface Extent {
  /** Lines that hold text. */
  mostLines: number;
  /** The depth of the line that opens the block being written. A line that is no deeper ends the block. */
  openerDepth?: number;
  /** The lines that a suggestion of one line may take where that line leads on to more. */
  further?: { mostLines: number; isRequested: boolean };
  /** The block's closer is on the cursor's line, so there is a block only if the text starts with a line end. */
  isBetweenBrackets?: boolean;
  /** Whether such a line, after the suggestion's text so far, belongs to the block all the same. */
  isInside?: (written: string, line: string) => boolean;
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

export function extentAt(cursor: Cursor, mostLines: number, reach: Reach): Extent {
  const { above, lineBefore, lineAfter } = cursor;
  if (!isBlank(lineAfter)) {
    if (!isAutoClosed(lineAfter)) return { mostLines: 1 };
    const further = reach === 'requested' && !headsNextLine(cursor) ? { mostLines, isRequested: true } : undefined;
    return /^(\(\)|\[\]|\{\}|><\/)/.test(lineBefore.slice(-1) + lineAfter.slice(0, 2))
      ? { mostLines, openerDepth: depthOf(lineBefore), isBetweenBrackets: true, further }
      : { mostLines: 1, further };
  }

  const { isProse, opensByWord, listsAtKeyDepth } = languageOf(cursor);
  const lead = statementAround(cursor).before;
  const code = isProse ? lead : codeOf(lead, cursor, '"');
  const isInString = Boolean(isProse) || literalAtEnd(lead, cursor) === 'string';
  const opener = (isBlank(lineBefore) ? lastCode(code, isInString) : code.split('\n').at(-1)) ?? '';
  const opens = opensBlock(opener) || (isBlank(lineBefore) && opensByWord?.test(opener));
  const openerDepth = depthOf(opener);
  const nextDepth = depthOf(nextCode(cursor) ?? '');
  if (!opens || nextDepth > openerDepth) {
    const depth = depthOf(lineBefore);
    // Nothing belongs between a line and its body.
    if (headsNextLine(cursor) || mostLines === 1 || (isProse && reach === 'whole')) return { mostLines: 1 };
    if (reach !== 'sure') return { mostLines: 1, further: { mostLines, isRequested: reach === 'requested' } };
    const enclosing = above.findLast((line) => !isBlank(line) && depthOf(line) < depth);
    return { mostLines, openerDepth: enclosing === undefined ? -1 : depthOf(enclosing) };
  }
  const isListItem = (_: string, line: string): boolean => depthOf(line) === openerDepth && /^\s*-( |$)/.test(line);
  const isInside = listsAtKeyDepth ? isListItem : isProse ? undefined : insideByBrackets(cursor, lead, code);
  return { mostLines, openerDepth, isInside };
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
      const isClosedBelow = following !== undefined && startsWithCloser(following) && depthOf(following) >= openerDepth;
      const isCloser = startsWithCloser(line) || (!isWhole && mayBecomeCloser(line));
      const mayClose = written > 0 && depthOf(line) === openerDepth && isCloser;
      if (isClosedBelow || !mayClose) return index;
      if (!isWhole) return undefined;
      return closesBlock(line) ? index + 1 : index;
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

/** The text's first line, and what would be suggested on request at the start of its next line of code. */
function cutFromNextLine(cursor: Cursor, mostLines: number, text: string, isFinal: boolean): string | undefined {
  const lead = /^.*\n(?:[ \t]*\n){0,2}[ \t]*/.exec(text)![0];
  const rest = text.slice(lead.length);
  const first = text.slice(0, text.indexOf('\n')).trimEnd();
  if (!/^\S/.test(rest)) return isFinal || rest ? first : undefined;
  const below = advance(cursor, lead);
  const cut = cutText(below, extentAt(below, mostLines - Number(first !== ''), 'requested'), rest, isFinal);
  if (cut === undefined) return undefined;
  const isWritten = (below.lineBefore + cut).split('\n')[0].trim() === nextCode(cursor)?.trim();
  return cut && !isWritten ? lead + cut : first;
}

/**
 * The part of a model's text that is the suggestion, or undefined while it should write on.
 * `isFinal` says that the model has stopped, so that its last line is whole.
 */
export function cutText(cursor: Cursor, extent: Extent, text: string, isFinal = false): string | undefined {
  const controlAt = spelledControlAt(cursor, text);
  if (controlAt !== undefined) return cutText(cursor, extent, text.slice(0, controlAt), true);
  const lines = (cursor.lineBefore + text).split('\n');
  const { further } = extent;
  const [first] = lines;
  const addsNothing = isBlank(first.slice(cursor.lineBefore.length));
  if (further && lines.length > 1 && (isBlank(cursor.lineAfter) || !addsNothing)) {
    const block = { mostLines: further.mostLines, openerDepth: depthOf(first) };
    if (further.isRequested) {
      const leadsOn = isBlank(cursor.lineAfter) && (addsNothing || headsDefinition(first)) && !opensBlock(first);
      if (leadsOn) return cutFromNextLine(cursor, further.mostLines, text, isFinal);
      // Whatever is deeper belongs to the line, and so do its closers and a brace that has a line of its own.
      const isInside = (written: string, line: string): boolean => line.trim() === '{' || leavesOpen(cursor, written);
      return cutText(cursor, { ...block, isInside }, text, isFinal);
    }
    if (opensLiteral(first) && !isComment(first)) return cutText(cursor, block, text, isFinal);
  }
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
