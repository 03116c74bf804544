// An edit, taken apart into what could be done again elsewhere.
import { isRedacted } from '../../documents/credentials/redaction';
import { hunksBetween } from '../../documents/history/diff';
import type { FileHunk, Hunk } from '../../documents/history/hunks';
import { type Template, templateOf } from '../sources/repeat/templates';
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
  template?: Template;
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
export function tokenHunks(old: string, now: string): Hunk[] {
  const tokens = tokensOf(now);
  return hunksBetween(tokensOf(old), tokens, MOST_TOKEN_CHANGES).reduce<Hunk[]>((hunks, hunk) => {
    const last = hunks.at(-1);
    const between = last ? tokens.slice(last.line + last.now.length, hunk.line) : [];
    if (!last || between.some(isSolid)) return [...hunks, hunk];
    return hunks.with(-1, {
      line: last.line,
      old: [...last.old, ...between, ...hunk.old],
      now: [...last.now, ...between, ...hunk.now],
    });
  }, []);
}

function substitutionsIn(old: string, now: string, file: Named): Substitution[] {
  const tokens = tokensOf(old.trim());
  let growth = 0;
  return tokenHunks(old.trim(), now.trim()).flatMap(({ line, old: removed, now: added }) => {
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
function pairsIn({ old, now }: Hunk): (number | undefined)[] {
  let next = 0;
  return old.map((line, index) => {
    const scores = now.map((other, at) => (at < next ? 0 : similarity(line, other)));
    const best = scores.indexOf(Math.max(...scores));
    const paired =
      scores[best] >= LEAST_SIMILARITY ? best : old.length === now.length && index >= next ? index : undefined;
    if (paired !== undefined) next = paired + 1;
    return paired;
  });
}

/** The latest last. */
export function examplesIn(edits: readonly FileHunk[]): Example[] {
  return edits
    .flatMap((edit, index): Example[] => {
      const age = edits.length - 1 - index;
      if (edit.old.length === 0 || edit.now.length === 0) return [{ ...edit, substitutions: [], age }];
      const pairs = [...edit.old, ...edit.now].some(({ length }) => length > LONGEST_LINE) ? [] : pairsIn(edit);
      return pairs.flatMap((paired, at) => {
        const [old, now] = [edit.old[at], edit.now[paired ?? -1]];
        const substitutions = now === undefined ? [] : substitutionsIn(old, now, edit);
        return substitutions.length > 0
          ? {
              path: edit.path,
              line: edit.line + paired!,
              old: [old],
              now: [now],
              substitutions,
              template: templateOf(old, now, edit),
              age,
            }
          : [];
      });
    })
    .filter(({ old, now }) => [...old, ...now].every(isShowable));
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
    return first.substitutions.some((one) => second.substitutions.some((other) => keyOf(one) === keyOf(other)));
  const [own, other] = [first, second].map(({ old, now }) => [...old, ...now].join(' '));
  return second.substitutions.length === 0 && first.now.length === second.now.length && similarity(own, other) > 0.7;
}

/** Whether a line of a redacted file may stand in a prompt or an edit. */
export function isShowable(line: string): boolean {
  return line.length <= LONGEST_LINE && !isRedacted(line);
}

export function hasWord(tokens: readonly string[]): boolean {
  return tokens.some(isWord);
}
