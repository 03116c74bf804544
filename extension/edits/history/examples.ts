// An edit, taken apart into what could be done again elsewhere.
import { isRedacted } from '../../documents/credentials/redaction';
import { hunksBetween } from '../../documents/history/diff';
import type { FileHunk, Hunk } from '../../documents/history/hunks';
import { type Pattern, patternOf } from '../sources/repeat/patterns';
import { calleeAtEnd } from '../../syntax/brackets';
import type { Named } from '../../syntax/language';
import { unwrapped } from '../../syntax/lines';
import { isSolid, isWord, similarity, tokensOf } from '../../syntax/tokens';

/** Within a line, `added` took the place of `removed`. */
export interface Substitution {
  removed: readonly string[];
  added: readonly string[];
  /** The tokens on each side, the nearest first, without spaces. */
  before: readonly string[];
  after: readonly string[];
  /** A space stood before it. */
  isSpaced: boolean;
  /** The function among whose arguments or parameters it is. */
  callee?: string;
  /** Equal for one change at several places. */
  key: string;
}

/** One changed line, some deleted or inserted lines, or a block of lines that was changed as a whole. */
export interface Example extends FileHunk {
  /** None unless one line was changed. */
  substitutions: readonly Substitution[];
  pattern?: Pattern;
  /** How many edits came after it. */
  age: number;
}

/** Lines that are less alike were not changed, but deleted and inserted. */
const LEAST_SIMILARITY = 0.4;
/** A statement that is this much like the one it became was changed and wrapped in another way. */
const REWRAPPED_SIMILARITY = 0.6;
const MOST_TOKEN_CHANGES = 80;
export const LONGEST_LINE = 240;
/** The most lines that an edit removes, and that it brings. */
export const MOST_LINES = 15;

/** The runs of tokens in which two lines differ, numbered as in the new one. Runs with only a space between them are one. */
export function tokenHunks(oldText: string, newText: string): Hunk[] {
  const tokens = tokensOf(newText);
  return hunksBetween(tokensOf(oldText), tokens, MOST_TOKEN_CHANGES).reduce<Hunk[]>((hunks, hunk) => {
    const last = hunks.at(-1);
    const between = last ? tokens.slice(last.line + last.newLines.length, hunk.line) : [];
    if (!last || between.some(isSolid)) return [...hunks, hunk];
    return hunks.with(-1, {
      line: last.line,
      oldLines: [...last.oldLines, ...between, ...hunk.oldLines],
      newLines: [...last.newLines, ...between, ...hunk.newLines],
    });
  }, []);
}

export function substitutionsIn(oldText: string, newText: string, file: Named): Substitution[] {
  const tokens = tokensOf(oldText.trim());
  let growth = 0;
  return tokenHunks(oldText.trim(), newText.trim()).flatMap(({ line, oldLines: removed, newLines: added }) => {
    const start = line - growth;
    growth += added.length - removed.length;
    if (![...removed, ...added].some(isSolid)) return [];
    const [before, after] = [tokens.slice(0, start).reverse(), tokens.slice(start + removed.length)];
    const callee = calleeAtEnd(tokens.slice(0, start).join(''), file);
    return {
      removed,
      added,
      before: before.filter(isSolid),
      after: after.filter(isSolid),
      isSpaced: !isSolid(before[0] ?? 'x'),
      callee,
      key: keyOf({ removed, added, callee }),
    };
  });
}

/** For each old line, the number of the new one that it became, if any. */
function pairsIn({ oldLines, newLines }: Hunk): (number | undefined)[] {
  let next = 0;
  return oldLines.map((line, index) => {
    const scores = newLines.map((newLine, at) => (at < next ? 0 : similarity(line, newLine)));
    const best = scores.indexOf(Math.max(...scores));
    const paired =
      scores[best] >= LEAST_SIMILARITY
        ? best
        : oldLines.length === newLines.length && index >= next
          ? index
          : undefined;
    if (paired !== undefined) next = paired + 1;
    return paired;
  });
}

function changedLine(hunk: FileHunk, age: number): Example[] {
  const [[oldText], [newText]] = [hunk.oldLines, hunk.newLines];
  if (Math.max(oldText.length, newText.length) > LONGEST_LINE) return [];
  const substitutions = substitutionsIn(oldText, newText, hunk);
  return substitutions.length > 0 ? [{ ...hunk, substitutions, pattern: patternOf(oldText, newText, hunk), age }] : [];
}

function wholeLines({ path, line, oldLines, newLines }: FileHunk, age: number): Example[] {
  const isSolidText = [...oldLines, ...newLines].some(isSolid);
  return isSolidText ? [{ path, line, oldLines, newLines, substitutions: [], age }] : [];
}

/** The lines that the edit changed, and those that it inserted or deleted between them. */
function piecesOf(edit: FileHunk, age: number): Example[] {
  const { path, line, oldLines, newLines } = edit;
  const pairs = [...pairsIn(edit).entries(), [oldLines.length, newLines.length] as const];
  let [oldStart, newStart] = [0, 0];
  return pairs.flatMap(([at, paired]) => {
    if (paired === undefined) return [];
    const between = {
      path,
      line: line + newStart,
      oldLines: oldLines.slice(oldStart, at),
      newLines: newLines.slice(newStart, paired),
    };
    [oldStart, newStart] = [at + 1, paired + 1];
    const pair = { path, line: line + paired, oldLines: [oldLines[at]], newLines: [newLines[paired]] };
    return [
      ...(between.oldLines.length === 0 || between.newLines.length === 0 ? wholeLines(between, age) : []),
      ...(at < oldLines.length ? changedLine(pair, age) : []),
    ];
  });
}

function examplesOf(edit: FileHunk, age: number): Example[] {
  const { oldLines, newLines } = edit;
  if (oldLines.length === 0 || newLines.length === 0) return wholeLines(edit, age);
  if ([...oldLines, ...newLines].some(({ length }) => length > LONGEST_LINE)) return [];
  const [oldText, newText] = [oldLines, newLines].map(unwrapped);
  const isRewrapped = oldLines.length !== newLines.length && similarity(oldText, newText) >= REWRAPPED_SIMILARITY;
  return [
    ...(isRewrapped ? changedLine({ ...edit, oldLines: [oldText], newLines: [newText] }, age) : []),
    ...piecesOf(edit, age),
  ];
}

/** Whether each of the lines got the same change, which the next line may get alone. */
function isRepetition(block: FileHunk): boolean {
  const { oldLines, newLines } = block;
  const isPaired = oldLines.length === newLines.length && [...oldLines, ...newLines].every(isShowable);
  const pieces = isPaired ? piecesOf(block, 0) : [];
  return pieces.length > 1 && pieces.every((piece) => isSameChange(pieces[0], piece));
}

/** The edit as one block with those just before it on the lines around, if that changed several lines in different ways. */
function blockAt(edits: readonly FileHunk[], index: number): FileHunk | undefined {
  const adjoins = (above: FileHunk, below: FileHunk): boolean =>
    above.path === below.path && above.line + above.newLines.length === below.line;
  let block = edits[index];
  for (const earlier of edits.slice(0, index).reverse()) {
    const [above, below] = adjoins(earlier, block) ? [earlier, block] : [block, earlier];
    if (!adjoins(above, below)) break;
    const [oldLines, newLines] = (['oldLines', 'newLines'] as const).map((side) => [...above[side], ...below[side]]);
    block = { ...above, oldLines, newLines };
  }
  const sizes = [block.oldLines.length, block.newLines.length];
  const isSeveral = Math.min(...sizes) > 0 && Math.max(...sizes) > 1 && Math.max(...sizes) <= MOST_LINES;
  return isSeveral && !isRepetition(block) ? block : undefined;
}

export function isBlock({ oldLines, newLines, substitutions }: Example): boolean {
  return substitutions.length === 0 && oldLines.length > 0 && newLines.length > 0;
}

/** The latest last. */
export function examplesIn(typed: readonly FileHunk[]): Example[] {
  // Enter makes an empty line first, and what is typed there is an insertion.
  const edits = typed.map((edit) => (edit.oldLines.some(isSolid) ? edit : { ...edit, oldLines: [] }));
  const blocks = edits.map((_, index) => blockAt(edits, index));
  const isPartOfNext = (block: FileHunk, next: FileHunk | undefined): boolean =>
    next?.path === block.path && next.line <= block.line && block.line < next.line + next.newLines.length;
  return edits
    .flatMap((edit, index) => {
      const [age, block] = [edits.length - 1 - index, blocks[index]];
      return [
        ...examplesOf(edit, age),
        ...(block && !isPartOfNext(block, blocks[index + 1]) ? wholeLines(block, age) : []),
      ];
    })
    .filter(({ oldLines, newLines }) => [...oldLines, ...newLines].every(isShowable));
}

/** A parameter and the arguments for it are one change, however each is spelt. */
function keyOf({ removed, added, callee }: Pick<Substitution, 'removed' | 'added' | 'callee'>): string {
  if (callee && removed.length === 0 && added.includes(',')) return `${callee} gains`;
  if (callee && added.length === 0 && removed.includes(',')) return `${callee} loses`;
  return `${removed.join('')}\n${added.join('')}`;
}

/** Whether the user did one thing in both. */
export function isSameChange(first: Example, second: Example): boolean {
  if (first.substitutions.length > 0)
    return first.substitutions.some((left) => second.substitutions.some((right) => left.key === right.key));
  const textOf = ({ oldLines, newLines }: Example): string => [...oldLines, ...newLines].join(' ');
  return (
    second.substitutions.length === 0 &&
    first.newLines.length === second.newLines.length &&
    similarity(textOf(first), textOf(second)) > 0.7
  );
}

/** Whether the user did all of it again in the `later` examples. */
export function isShownBy(later: readonly Example[], example: Example): boolean {
  if (example.substitutions.length === 0) return later.some((other) => isSameChange(example, other));
  const keys = later.flatMap(({ substitutions }) => substitutions.map(({ key }) => key));
  return example.substitutions.every(({ key }) => keys.includes(key));
}

/** Without its indentation. */
export function longestOf(lines: readonly string[]): string {
  return lines
    .map((text) => text.trim())
    .reduce((longest, text) => (text.length > longest.length ? text : longest), '');
}

/** Whether a line of a redacted file may stand in a prompt or an edit. */
export function isShowable(line: string): boolean {
  return line.length <= LONGEST_LINE && !isRedacted(line);
}

export function hasWord(tokens: readonly string[]): boolean {
  return tokens.some(isWord);
}
