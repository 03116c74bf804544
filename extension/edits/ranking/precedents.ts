// What the user has done so far at places like one: how often they made its change, and how often they went past without.
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import { isSolid, tokensOf } from '../../syntax/tokens';
import { type Example, isSameChange, LONGEST_LINE, type Substitution, substitutionsIn } from '../history/examples';
import type { Site } from '../sources/site';

/** The tokens that have to agree before and after a change within a line, from the loosest likeness to the closest. */
const CONTEXTS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
  [2, 0],
  [0, 2],
  [2, 2],
];
/** For a change of whole lines, the tokens that have to agree at the start of the line. */
const STARTS = [1, 2, 4, Infinity];
/** Counting stops here. */
const MOST_LEFT = 40;
const LINE_END = '¶';

interface Tally {
  made: number;
  left: number;
}

/** For each of the four loosest likenesses, and then the share that was made at the best likeness and at the closest that has a precedent. */
export type PrecedentFeatures = Record<
  `${keyof Tally}${0 | 1 | 2 | 3}` | 'bestRate' | 'bestMade' | 'closestRate' | 'closestLeft',
  number
>;

/** Tokens as a text in which a run of them can be sought. */
function spelt(tokens: readonly string[]): string {
  return ` ${tokens.filter(isSolid).join(' ')} `;
}

function speltLines(lines: readonly string[]): string {
  return spelt([
    LINE_END,
    ...lines.flatMap((text) => (text.length > LONGEST_LINE ? [] : [...tokensOf(text), LINE_END])),
  ]);
}

const speltFiles = new WeakMap<SourceFile, string>();

function rateOf({ made, left }: Tally): number {
  return made / (made + left + 1);
}

function around({ before, after }: Substitution, middle: readonly string[], [lead, trail]: readonly number[]): string {
  return spelt([...[...before, LINE_END].slice(0, lead).reverse(), ...middle, ...[...after, LINE_END].slice(0, trail)]);
}

export class Precedents {
  private readonly passed: string;
  private readonly counts = new Map<string, number>();
  private readonly substitutions: readonly Substitution[];

  /** The user has gone past the `lines` of their file, and through the other files that they edited. */
  constructor(
    private readonly examples: readonly Example[],
    lines: readonly string[],
    edited: readonly SourceFile[],
    private readonly fileAt: (path: string) => SourceFile | undefined,
  ) {
    const texts = edited.map((file) => speltFiles.get(file) ?? speltFiles.set(file, speltLines(file.lines)).get(file)!);
    this.passed = [speltLines(lines), ...texts].join('');
    this.substitutions = examples.flatMap(({ substitutions }) => substitutions);
  }

  /** A change of several parts is as sure as the least sure of them. */
  featuresOf(site: Site): PrecedentFeatures {
    const { oldLines, newLines } = site;
    const parts = oldLines.length === 1 && newLines.length === 1 ? substitutionsIn(oldLines[0], newLines[0], site) : [];
    const bestOf = (some: readonly Tally[]): Tally => some.reduce((a, b) => (rateOf(b) > rateOf(a) ? b : a));
    const tallies = (parts.length > 0 ? parts.map((part) => this.withinLine(part)) : [this.ofLines(site)]).reduce(
      (a, b) => (rateOf(bestOf(b)) < rateOf(bestOf(a)) ? b : a),
    );
    const closest = tallies.findLast(({ made }) => made > 0) ?? tallies.at(-1)!;
    const [first, second, third, fourth] = tallies;
    return {
      made0: first.made,
      left0: first.left,
      made1: second.made,
      left1: second.left,
      made2: third.made,
      left2: third.left,
      made3: fourth.made,
      left3: fourth.left,
      bestRate: rateOf(bestOf(tallies)),
      bestMade: bestOf(tallies).made,
      closestRate: rateOf(closest),
      closestLeft: closest.left,
    };
  }

  private withinLine(part: Substitution): Tally[] {
    const keyOf = ({ removed, added }: Substitution): string => spelt(removed) + spelt(added);
    const key = keyOf(part);
    const same = this.substitutions.filter(
      (earlier) => earlier.added.length === part.added.length && keyOf(earlier) === key,
    );
    return CONTEXTS.map((context) => {
      const [before, after] = [part.removed, part.added].map((middle) => around(part, middle, context));
      const made = same.filter((earlier) => around(earlier, earlier.removed, context) === before).length;
      if (!isSolid(before)) return { made, left: MOST_LEFT };
      // Where the change only adds, its result still has the old text.
      return { made, left: Math.min(MOST_LEFT, this.count(before) - (after.includes(before) ? this.count(after) : 0)) };
    });
  }

  private ofLines(site: Site): Tally[] {
    const isInsertion = site.oldLines.length === 0;
    const anchorOf = ({ path, line, oldLines, newLines }: FileHunk, isMade: boolean): string[] => {
      const beside = site.context > 0 ? line + (isMade ? newLines.length : 0) : line - 1;
      const text = isInsertion ? this.fileAt(path)!.lines[beside] : oldLines.find(isSolid);
      return [...tokensOf(text?.slice(0, LONGEST_LINE) ?? '').filter(isSolid), LINE_END];
    };
    const anchor = anchorOf(site, false);
    const same = this.examples
      .filter((example) => isSameChange(site.example, example))
      .map((example) => anchorOf(example, true));
    return STARTS.map((count) => {
      const start = spelt([LINE_END, ...anchor.slice(0, count)]);
      const made = same.filter((tokens) => spelt([LINE_END, ...tokens.slice(0, count)]) === start).length;
      return { made, left: Math.max(0, Math.min(MOST_LEFT, this.count(start) - (isInsertion ? made : 0))) };
    });
  }

  private count(run: string): number {
    if (!this.counts.has(run)) {
      let count = 0;
      // A search for what starts with a space is slow.
      const sought = run.slice(1);
      for (
        let at = this.passed.indexOf(sought);
        at >= 0 && count < 4 * MOST_LEFT;
        at = this.passed.indexOf(sought, at + 1)
      )
        count += Number(this.passed[at - 1] === ' ');
      this.counts.set(run, count);
    }
    return this.counts.get(run)!;
  }
}
