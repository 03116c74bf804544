// Where the next edit may be, and how likely each place is before the model is asked.
import type { Example } from './examples';
import type { FileHunk, SourceFile } from './hunks';
import type { Problem } from './outcome';
import { faultyLines, type Place, placesLike, usesOfRenamed } from './places';
import { type Rename, renameIn } from './renames';
import { isSameChange, oddsOf, signsOf } from './signs';

/** The examples that places are sought for, the lines on each side in which they are, and the nearest places that are weighed. */
const MOST = { examples: 6, lines: 3000, places: 24 };

/** Likely places whose log odds differ by less than this are taken in their order: down from the cursor, and then up. */
const AS_LIKELY = 1;

export interface Candidate extends Place {
  /** The log odds that the user is about to change it so. */
  odds: number;
}

export interface Search {
  /** The file that the user is in, and the cursor's line. */
  file: SourceFile;
  line: number;
  edits: readonly FileHunk[];
  examples: readonly Example[];
  problems: readonly Problem[];
  /** Any file, as it is now. */
  fileAt: (path: string) => SourceFile | undefined;
}

/** The rename that the examples of one change are a part of. The latest tells its scope, or else the first, as in another file. */
function renameAmong(same: readonly Example[], { examples, fileAt }: Search): Rename | undefined {
  for (const example of new Set([
    same.at(-1)!,
    same.findLast(({ path }) => path !== same.at(-1)!.path) ?? same[0],
    same[0],
  ])) {
    const file = fileAt(example.path);
    const rename = file && renameIn(example, file, examples);
    if (rename) return rename;
  }
  return undefined;
}

/** The places of `target`, which is the user's file or another, the likeliest first and one for each line. */
export function candidatesIn(target: SourceFile, search: Search): Candidate[] {
  const { file, line, edits, examples, problems, fileAt } = search;
  const { path, lines } = target;
  const isOwn = target === file;
  const from = isOwn ? line : 0;
  const first = Math.max(0, from - MOST.lines);
  const near = Array.from({ length: Math.min(lines.length, from + MOST.lines) - first }, (_, at) => first + at);
  const candidates = examples.slice(-MOST.examples).flatMap((example) => {
    // What the user has changed since then is as they want it.
    const settled = edits.slice(-1 - example.age).filter((edit) => edit.path === path);
    const numbers = near.filter((at) => settled.every((edit) => at < edit.line || at >= edit.line + edit.now.length));
    const same = examples.filter((other) => other === example || isSameChange(example, other));
    const rename = renameAmong(same, search);
    const uses = rename ? usesOfRenamed(example, rename, target, numbers) : [];
    const faulty = isOwn ? numbers.filter((at) => problems.some((problem) => problem.line === at)) : [];
    const all = [
      ...uses,
      ...placesLike(example, target, numbers, fileAt(example.path)?.lines),
      ...faultyLines(example, target, faulty),
    ];
    const rivals = [...new Map(all.toReversed().map((place) => [place.line, place])).values()];
    const distance = (place: Place): number => Math.abs(place.line - from);
    return rivals
      .toSorted((a, b) => distance(a) - distance(b))
      .slice(0, MOST.places)
      .map((place) => {
        const signs = signsOf(place, { edits, same, rivals, from, problems: isOwn ? problems : [], rename });
        return { ...place, odds: oddsOf(signs) };
      });
  });
  const ranked = candidates
    .sort((a, b) => b.odds - a.odds)
    .filter((one, index, all) => all.findIndex((other) => other.line === one.line) === index);
  const isAsLikely = ({ odds }: Candidate): boolean => odds >= Math.max(0, ranked[0].odds - AS_LIKELY);
  const wayTo = (place: Place): number => (place.line >= from ? place.line - from : lines.length + from - place.line);
  return [
    ...ranked.filter(isAsLikely).sort((a, b) => wayTo(a) - wayTo(b)),
    ...ranked.filter((one) => !isAsLikely(one)),
  ];
}
