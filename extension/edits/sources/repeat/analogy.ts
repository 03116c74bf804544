// A three-way merge of tokens: an example's change, carried over to a line of the same shape.
import { mentionsOf, respeltIn } from '../../../syntax/spelling';
import { hasRunAt, isSolid, isWord, tokensOf } from '../../../syntax/tokens';

/** Tokens from `start` up to `end` of one line, and those that another has in their place. */
interface Gap {
  start: number;
  end: number;
  other: readonly string[];
}

export interface Analogy {
  text: string;
  /** The fewest of the four tokens beside a part of the change that have to align. */
  context: number;
  /** The share of the removed tokens that align. */
  share: number;
}

const TRAILS = /^[\s,.;:)\]}]/;

/** With an empty token at each end, which always align. */
function framed(line: string): string[] {
  return ['', ...tokensOf(line.trim()), ''];
}

function depthsOf(tokens: readonly string[]): number[] {
  let depth = 0;
  return tokens.map((token) => (/^[([{]$/.test(token) ? depth++ : /^[)\]}]$/.test(token) ? --depth : depth));
}

/** For each token of `first`, the index of the equal one in `second`, if any: the longest common subsequence, with more weight on tokens at one depth and in a row. */
function align(first: readonly string[], second: readonly string[]): (number | undefined)[] {
  const [ownDepths, otherDepths] = [first, second].map(depthsOf);
  const weightOf = (at: number, to: number): number =>
    (first[at] === '' ? 99 : isSolid(first[at]) ? 3 + 3 * Number(ownDepths[at] === otherDepths[to]) : 1) +
    Number(first[at - 1] === second[to - 1]) +
    Number(first[at + 1] === second[to + 1]);
  const best = Array.from({ length: first.length + 1 }, () => new Uint16Array(second.length + 1));
  const paired = (at: number, to: number): number =>
    first[at] === second[to] ? best[at + 1][to + 1] + weightOf(at, to) : 0;
  for (let at = first.length - 1; at >= 0; at--)
    for (let to = second.length - 1; to >= 0; to--)
      best[at][to] = Math.max(paired(at, to), best[at + 1][to], best[at][to + 1]);
  let to = 0;
  return first.map((_, at) => {
    while (best[at][to] !== paired(at, to) && best[at][to] === best[at][to + 1]) to++;
    return best[at][to] === paired(at, to) ? to++ : undefined;
  });
}

function gapsIn(pairs: readonly (number | undefined)[], second: readonly string[]): Gap[] {
  const aligned = [...pairs.keys()].filter((at) => pairs[at] !== undefined);
  return aligned
    .slice(1)
    .map((end, index) => ({
      start: aligned[index] + 1,
      end,
      other: second.slice(pairs[aligned[index]]! + 1, pairs[end]),
    }))
    .filter((gap) => gap.start < gap.end || gap.other.length > 0);
}

/** The text with what the line has, wherever it has a part of the example's old line that the line lacks. */
function translated(tokens: readonly string[], oldLines: readonly string[], differences: readonly Gap[]): string {
  let text = '';
  for (let at = 0; at < tokens.length;) {
    const found = differences.find(({ start, end }) => {
      const run = oldLines.slice(start, end);
      return run.some(isWord) && hasRunAt(tokens, at, run);
    });
    text += found ? found.other.join('') : tokens[at];
    at += found ? found.end - found.start : 1;
  }
  return text;
}

/** Undefined where a part of the change has no aligned token beside it, or the line has it already. */
export function byAnalogy(line: string, oldText: string, newText: string): Analogy | undefined {
  const [tokens, before, after] = [line, oldText, newText].map(framed);
  const pairs = align(before, tokens);
  const differences = gapsIn(pairs, tokens);
  const past = (at: number): number | undefined => (pairs[at] === undefined ? undefined : pairs[at] + 1);
  const changes = gapsIn(align(before, after), after);
  let [text, done] = ['', 0];
  for (const { start, end, other: added } of changes) {
    const [ahead, behind] = [pairs[start] ?? past(start - 1), past(end - 1) ?? pairs[end]];
    // What trails an expression stays before the token that followed it, and what leads one stays after the token before.
    const [from, to] = start < end ? [ahead, behind] : TRAILS.test(added[0]) ? [ahead, ahead] : [behind, behind];
    if (from === undefined || to === undefined || from < done) return undefined;
    const [head, written] = [tokens.slice(0, from).join(''), translated(added, before, differences)];
    if (start === end && (head.endsWith(written) || tokens.slice(from).join('').startsWith(written))) return undefined;
    text += tokens.slice(done, from).join('') + written;
    done = to;
  }
  const alignedAmong = (places: number[]): number[] => places.filter((at) => pairs[at] !== undefined);
  const removed = changes.flatMap(({ start, end }) => [...before.keys()].slice(start, end));
  const beside = changes.map(({ start, end }) => alignedAmong([start - 2, start - 1, end, end + 1]).length);
  return {
    text: line.replace(line.trim(), () => text + tokens.slice(done).join('')),
    context: Math.min(...beside),
    share: removed.length > 0 ? alignedAmong(removed).length / removed.length : 1,
  };
}

/** The text as it would be for `twin`: where it has something that `original` has, it gets what the twin has there, within longer names too. */
export function carriedOver(text: string, original: string, twin: string): string {
  const [before, tokens] = [original, twin].map(framed);
  const differences = gapsIn(align(before, tokens), tokens).filter(({ other }) => other.length > 0);
  const written = tokensOf(text);
  const isInner = ({ start, end, other }: Gap): boolean =>
    end === start + 1 && other.length === 1 && isWord(before[start]) && isWord(other[0]) && before[start].length > 2;
  const renames = differences.filter(isInner);
  const respelt = written.map((token) => {
    const gap = before.includes(token) ? undefined : renames.find(({ start }) => mentionsOf(before[start], token)[0]);
    return gap ? respeltIn(token, before[gap.start], gap.other[0]) : token;
  });
  return translated(respelt, before, differences);
}
