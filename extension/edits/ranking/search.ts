// Where the next edit may be, and how likely each place is before the model is asked.
import { type Example, isBlock, isSameChange } from '../history/examples';
import { changesOnlySpaces, type FileHunk, type SourceFile, trimmed } from '../../documents/history/hunks';
import { scoreOf } from './score';
import type { Problem } from '../outcome';
import { placesLike } from '../sources/repeat/places';
import { type ListChange, listChangeOf, siblingPlaces } from '../sources/sibling';
import type { Site } from '../sources/site';
import { type Features, placeFeatures, exampleFeatures, historyOf } from './features';
import { nameFeatures } from './name-features';

const MOST = {
  /** The examples that places are sought for, and the latest of them, which count even where they show the same change. */
  examples: 12,
  latest: 3,
  /** The edits whose siblings are sought. */
  listAge: 4,
  /** The lines on each side of the cursor that are searched, and the nearest places of an example that are weighed. */
  lines: 3000,
  places: 12,
  /** Its likest places are weighed too, wherever they lie. */
  alike: 4,
};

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
  listChanges: readonly ListChange[];
  problems: readonly Problem[];
  /** Any file, as it is now. */
  fileAt: (path: string) => SourceFile | undefined;
}

function keyOf({ line, oldLines, newLines }: Site): string {
  return `${line} ${oldLines.length} ${newLines.join('\n')}`;
}

/** Keeps the first of the sites that share a key. */
function onePer(key: (place: Site) => unknown, places: readonly Site[]): Site[] {
  return [...new Map(places.toReversed().map((place) => [key(place), place])).values()];
}

/** The latest examples, and those before them that show a change which no later one does. */
function telling(examples: readonly Example[]): Example[] {
  return examples
    .filter(
      (example, index) =>
        index >= examples.length - MOST.latest ||
        !examples.slice(index + 1).some((later) => isSameChange(example, later)),
    )
    .slice(-MOST.examples);
}

/** What the latest examples added to lists or removed from them. */
export function listChangesIn({ examples, fileAt }: Pick<Search, 'examples' | 'fileAt'>): ListChange[] {
  return examples
    .filter((example) => example.age < MOST.listAge && !isBlock(example))
    .slice(-MOST.listAge)
    .flatMap((example) => listChangeOf(example, fileAt(example.path)!) ?? []);
}

/** Each text that an example has for a place of `target`, which is the user's file or another, with what is known of it. */
export function placesIn(target: SourceFile, search: Search): (Site & { features: Features })[] {
  const { file, line, edits, examples, listChanges, problems, fileAt } = search;
  const { path, lines } = target;
  const isOwn = target === file;
  const from = isOwn ? line : 0;
  const first = Math.max(0, from - MOST.lines);
  const near = Array.from({ length: Math.min(lines.length, from + MOST.lines) - first }, (_, at) => first + at);
  const distance = (place: Site): number => Math.abs(place.line - from);
  const found = telling(examples).map((example) => {
    // What the user has changed since then is as they want it.
    const settled = edits.slice(-1 - example.age).filter((edit) => edit.path === path);
    const isOpen = (at: number): boolean =>
      settled.every((edit) => at < edit.line || at >= edit.line + edit.newLines.length);
    const same = examples.filter((candidate) => candidate === example || isSameChange(example, candidate));
    const home = fileAt(example.path)?.lines;
    const listChange = listChanges.find((change) => change.example === example);
    const all = [
      ...(listChange ? siblingPlaces(listChange, target).filter((place) => isOpen(place.line)) : []),
      ...placesLike(example, target, near.filter(isOpen), from, home),
    ]
      .map(trimmed)
      .filter((place) => !changesOnlySpaces(place));
    const nearestFirst = onePer(keyOf, all).sort((a, b) => distance(a) - distance(b));
    const likest = nearestFirst.toSorted((a, b) => b.similarity - a.similarity).slice(0, MOST.alike);
    const places = [...new Set([...nearestFirst.slice(0, MOST.places), ...likest])];
    return { example, same, home, all, places };
  });
  const proposals = found.flatMap(({ all }) => all);
  const searched = near.map((at) => lines[at]);
  const history = historyOf(edits, examples);
  return found.flatMap(({ example, all, places, ...known }) => {
    if (all.length === 0) return [];
    const rivals = onePer((place) => place.line, all);
    const around = { ...known, ...history, rivals, proposals, lines, searched, from, problems: isOwn ? problems : [] };
    const shared = exampleFeatures(example, around);
    return places.map((place) => ({
      ...place,
      features: { ...shared, ...placeFeatures(place, around), ...nameFeatures(place, target) },
    }));
  });
}

/** Where a twin has more or fewer lines afterwards, a part of it alone would leave the code half changed. An exact twin takes its parts' place and score, and no twin's lines are deleted alone. */
function withTwinsWhole(candidates: readonly Candidate[]): Candidate[] {
  const resized = candidates.filter(
    ({ kind, oldLines, newLines }) => kind === 'twin' && oldLines.length !== newLines.length,
  );
  const twins = resized.filter(({ isExact }) => isExact);
  const isPartOf = (twin: Candidate, { example, line }: Candidate): boolean =>
    example.age === twin.example.age && twin.line <= line && line < twin.line + Math.max(1, twin.oldLines.length);
  const scoreOfParts = (twin: Candidate): number =>
    Math.max(...candidates.filter((part) => isPartOf(twin, part)).map(({ score }) => score));
  return [
    ...twins.map((twin) => ({ ...twin, score: scoreOfParts(twin) })),
    ...candidates.filter(
      (candidate) => !(candidate.newLines.length === 0 ? resized : twins).some((twin) => isPartOf(twin, candidate)),
    ),
  ];
}

/** The likeliest first, and one for each line. */
export function candidatesIn(target: SourceFile, search: Search): Candidate[] {
  const from = target === search.file ? search.line : 0;
  const ranked = withTwinsWhole(placesIn(target, search).map((place) => ({ ...place, score: scoreOf(place) })))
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
