// Where the next edit may be, and how likely each place is before the model is asked.
import { type Example, isSameChange } from '../history/examples';
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import { scoreOf } from './score';
import type { Problem } from '../outcome';
import { faultyLines, type Site, placesLike } from '../sources/repeat/places';
import { type Features, placeFeatures, exampleFeatures } from './features';
import { nameFeatures } from './name-features';

/** The examples that places are sought for, the lines on each side in which they are, and the nearest places that are weighed. */
const MOST = { examples: 8, lines: 3000, places: 16 };

/** Places with this score, and within this margin of the best, are taken in their order: down from the cursor, and then up. */
const IN_ORDER = { leastScore: -0.8, margin: 3 };

export interface Candidate extends Site {
  /** The log odds that the user is about to change it so. */
  score: number;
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

/** Keeps the first of the sites that share a key. */
function onePer(keyOf: (place: Site) => unknown, places: readonly Site[]): Site[] {
  return [...new Map(places.toReversed().map((place) => [keyOf(place), place])).values()];
}

/** Each text that an example has for a place of `target`, which is the user's file or another, with what is known of it. */
export function placesIn(target: SourceFile, search: Search): (Site & { features: Features })[] {
  const { file, line, edits, examples, problems, fileAt } = search;
  const { path, lines } = target;
  const isOwn = target === file;
  const from = isOwn ? line : 0;
  const first = Math.max(0, from - MOST.lines);
  const near = Array.from({ length: Math.min(lines.length, from + MOST.lines) - first }, (_, at) => first + at);
  const found = examples.slice(-MOST.examples).map((example) => {
    // What the user has changed since then is as they want it.
    const settled = edits.slice(-1 - example.age).filter((edit) => edit.path === path);
    const numbers = near.filter((at) =>
      settled.every((edit) => at < edit.line || at >= edit.line + edit.newLines.length),
    );
    const same = examples.filter((candidate) => candidate === example || isSameChange(example, candidate));
    const home = fileAt(example.path)?.lines;
    const like = placesLike(example, target, numbers, from, home);
    const ruled = new Set(like.filter(({ kind }) => kind !== 'analogy').map((place) => place.line));
    const isFaulty = (at: number): boolean => problems.some((problem) => problem.line === at) && !ruled.has(at);
    const all = [...like, ...faultyLines(example, target, isOwn ? numbers.filter(isFaulty) : [])];
    return { example, same, home, all };
  });
  const proposals = found.flatMap(({ all }) => all);
  const searched = near.map((at) => lines[at]);
  const distance = (place: Site): number => Math.abs(place.line - from);
  return found.flatMap(({ example, all, ...known }) => {
    if (all.length === 0) return [];
    const rivals = onePer((place) => place.line, all);
    const places = onePer((place) => `${place.line} ${place.newLines.join('\n')}`, all);
    const around = {
      ...known,
      edits,
      examples,
      rivals,
      proposals,
      lines,
      searched,
      from,
      problems: isOwn ? problems : [],
    };
    const shared = exampleFeatures(example, around);
    return places
      .toSorted((a, b) => distance(a) - distance(b))
      .slice(0, MOST.places)
      .map((place) => ({
        ...place,
        features: { ...shared, ...placeFeatures(place, around), ...nameFeatures(place, target) },
      }));
  });
}

/** The likeliest first, and one for each line. */
export function candidatesIn(target: SourceFile, search: Search): Candidate[] {
  const from = target === search.file ? search.line : 0;
  const ranked = placesIn(target, search)
    .map((place) => ({ ...place, score: scoreOf(place.features) }))
    .sort((a, b) => b.score - a.score)
    .filter((candidate, index, all) => all.findIndex((rival) => rival.line === candidate.line) === index);
  const isAsLikely = ({ score }: Candidate): boolean =>
    score >= Math.max(IN_ORDER.leastScore, ranked[0].score - IN_ORDER.margin);
  const wayTo = ({ line }: Site): number => (line >= from ? line - from : target.lines.length + from - line);
  return [
    ...ranked.filter(isAsLikely).sort((a, b) => wayTo(a) - wayTo(b)),
    ...ranked.filter((candidate) => !isAsLikely(candidate)),
  ];
}
