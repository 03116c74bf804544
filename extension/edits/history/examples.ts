// An edit, taken apart into what could be done again elsewhere.
import { isRedacted } from '../../documents/credentials/redaction';
import { hunksBetween } from '../../documents/history/diff';
import type { FileHunk, Hunk } from '../../documents/history/hunks';
import { type Pattern, patternOf } from '../sources/repeat/patterns';
import { calleeAtEnd } from '../../syntax/brackets';
import type { Named } from '../../syntax/language';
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
}

/** One changed line, some deleted lines, or some lines that were inserted. */
export interface Example extends FileHunk {
  /** None unless one line was changed. */
  substitutions: readonly Substitution[];
  pattern?: Pattern;
  /** How many edits came after it. */
  age: number;
}

/** Lines that are less alike were not changed, but deleted and inserted. */
const LEAST_SIMILARITY = 0.4;
const MOST_TOKEN_CHANGES = 80;
export const LONGEST_LINE = 240;
/** An edit is shown within a line, so it brings no more lines than this. */
export const MOST_NEW_LINES = 3;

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

function substitutionsIn(oldText: string, newText: string, file: Named): Substitution[] {
  const tokens = tokensOf(oldText.trim());
  let growth = 0;
  return tokenHunks(oldText.trim(), newText.trim()).flatMap(({ line, oldLines: removed, newLines: added }) => {
    const start = line - growth;
    growth += added.length - removed.length;
    if (![...removed, ...added].some(isSolid)) return [];
    const [before, after] = [tokens.slice(0, start).reverse(), tokens.slice(start + removed.length)];
    return {
      removed,
      added,
      before: before.filter(isSolid),
      after: after.filter(isSolid),
      isSpaced: !isSolid(before[0] ?? 'x'),
      callee: calleeAtEnd(tokens.slice(0, start).join(''), file),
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

/** The latest last. */
export function examplesIn(edits: readonly FileHunk[]): Example[] {
  return edits
    .flatMap((edit, index): Example[] => {
      const age = edits.length - 1 - index;
      if (edit.oldLines.length === 0 || edit.newLines.length === 0) return [{ ...edit, substitutions: [], age }];
      const pairs = [...edit.oldLines, ...edit.newLines].some(({ length }) => length > LONGEST_LINE)
        ? []
        : pairsIn(edit);
      return pairs.flatMap((paired, at) => {
        const [oldText, newText] = [edit.oldLines[at], edit.newLines[paired ?? -1]];
        const substitutions = newText === undefined ? [] : substitutionsIn(oldText, newText, edit);
        return substitutions.length > 0
          ? {
              path: edit.path,
              line: edit.line + paired!,
              oldLines: [oldText],
              newLines: [newText],
              substitutions,
              pattern: patternOf(oldText, newText, edit),
              age,
            }
          : [];
      });
    })
    .filter(({ oldLines, newLines }) => [...oldLines, ...newLines].every(isShowable));
}

/** A parameter and the arguments for it are one change, however each is spelt. */
function keyOf({ removed, added, callee }: Substitution): string {
  if (callee && removed.length === 0 && added.includes(',')) return `${callee} gains`;
  if (callee && added.length === 0 && removed.includes(',')) return `${callee} loses`;
  return `${removed.join('')}\n${added.join('')}`;
}

/** Whether the user did one thing in both. */
export function isSameChange(first: Example, second: Example): boolean {
  if (first.substitutions.length > 0)
    return first.substitutions.some((left) => second.substitutions.some((right) => keyOf(left) === keyOf(right)));
  const [firstText, secondText] = [first, second].map(({ oldLines, newLines }) => [...oldLines, ...newLines].join(' '));
  return (
    second.substitutions.length === 0 &&
    first.newLines.length === second.newLines.length &&
    similarity(firstText, secondText) > 0.7
  );
}

/** Whether a line of a redacted file may stand in a prompt or an edit. */
export function isShowable(line: string): boolean {
  return line.length <= LONGEST_LINE && !isRedacted(line);
}

export function hasWord(tokens: readonly string[]): boolean {
  return tokens.some(isWord);
}
