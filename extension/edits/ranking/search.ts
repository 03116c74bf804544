// Where the next edit may be, and how likely each place is before the model is asked.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { changesOnlySpaces, type FileHunk, type SourceFile, trimmed } from '../../documents/history/hunks';
import { isNewCode, telling } from '../history/cues';
import { type Example, isBlock, isSameChange } from '../history/examples';
import type { Problem } from '../outcome';
import { placesLike } from '../sources/repeat/places';
import { type ListChange, listChangeOf, siblingPlaces } from '../sources/sibling';
import type { Site } from '../sources/site';
import { contextFeatures } from './context-features';
import { exampleFeatures, type Features, type History, historyOf, placeFeatures } from './features';
import { nameFeatures } from './name-features';
import { Precedents } from './precedents';
import { scoreOf } from './score';

const MOST = {
  /** The edits whose siblings are sought. */
  listAge: 4,
  /** The lines on each side of the cursor that are searched, the next places of an example that are weighed, and how many of those may lie above. */
  lines: 3000,
  places: 8,
  above: 3,
  /** Its likest places are weighed too, wherever they lie. */
  alike: 3,
  /** The examples of the last edit that are sought in other files. */
  elsewhere: 6,
};

/** Places with this score, and within this margin of the best, are taken in their order: down from the cursor, and then from the top. */
const IN_ORDER = { leastScore: -1.1, margin: 3 };

export interface Candidate extends Site {
  /** The log odds that the user is about to change it so. */
  score: number;
}

export interface Search extends History {
  /** The file that the user is in, and the cursor's line. */
  file: SourceFile;
  line: number;
  /** The examples of the last edit, which alone lead to other files. */
  latest: readonly Example[];
  listChanges: readonly ListChange[];
  precedents: Precedents;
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

/** `examples` are those of the `edits` that may be done again. */
export function searchFor(
  { file, line, edits, problems = [] }: Pick<Search, 'file' | 'line' | 'edits'> & Partial<Pick<Search, 'problems'>>,
  examples: readonly Example[],
  fileAt: Search['fileAt'],
): Search {
  const listChanges = examples
    .filter((example) => example.age < MOST.listAge && !isBlock(example))
    .slice(-MOST.listAge)
    .flatMap((example) => listChangeOf(example, fileAt(example.path)!) ?? []);
  const latest = examples
    .filter((example) => example.age === 0 && !isNewCode(example, examples))
    .slice(-MOST.elsewhere);
  const edited = [...new Set(edits.map(({ path }) => path))].filter((path) => path !== file.path);
  const precedents = new Precedents(
    examples,
    passedIn(file, line, edits),
    edited.map((path) => fileAt(path)!),
    fileAt,
  );
  return { ...historyOf(edits, examples), file, line, latest, listChanges, precedents, problems, fileAt };
}

/** Down from the line `from`, and then from the top. */
function inOrder<S extends Site>(sites: readonly S[], from: number): S[] {
  return sites.toSorted((a, b) => Number(a.line < from) - Number(b.line < from) || a.line - b.line);
}

/** The next and the likest of an example's sites. */
function worthWeighing(sites: readonly Site[], from: number): Site[] {
  const all = inOrder(onePer(keyOf, sites), from);
  const likest = all.toSorted((a, b) => b.similarity - a.similarity).slice(0, MOST.alike);
  const below = all.filter(({ line }) => line >= from).length;
  return [...new Set([...all.slice(0, Math.min(MOST.places, below + MOST.above)), ...likest])];
}

/** The lines that the user has gone past since their first edit in the file, if they went down and then began again further up. */
function passedIn({ path, lines }: SourceFile, line: number, edits: readonly FileHunk[]): string[] {
  const starts = edits.filter((edit) => edit.path === path).map((edit) => edit.line);
  const [first = line, top] = [starts.at(0), Math.min(line, ...starts)];
  return (first <= line ? lines.slice(first, line) : [...lines.slice(first), ...lines.slice(top, line)]).slice(
    -MOST.lines,
  );
}

/**
 * Each text that an example has for a place of `target`, which is the user's file or another, with what is known of it.
 * It pauses between examples, so that a keystroke can end it.
 */
export async function placesIn(
  target: SourceFile,
  search: Search,
  signal?: AbortSignal,
): Promise<(Site & { features: Features })[]> {
  const { file, line, edits, examples, latest, listChanges, precedents, fileAt } = search;
  const { path, lines } = target;
  const isOwn = target === file;
  const from = isOwn ? line : 0;
  const first = Math.max(0, from - MOST.lines);
  const searched = lines.slice(first, from + MOST.lines);
  const repeated = isOwn ? telling(examples, searched.join('\n'), fileAt) : latest;
  const found = new Map<Example, Site[]>();
  for (const example of examples) {
    const listChange = listChanges.find((change) => change.example === example);
    if (!listChange && !repeated.includes(example)) continue;
    // What the user has changed since then is as they want it.
    const settled = edits.slice(-1 - example.age).filter((edit) => edit.path === path);
    const isOpen = (at: number): boolean =>
      settled.every((edit) => at < edit.line || at >= edit.line + edit.newLines.length);
    const open = searched.map((_, at) => first + at).filter(isOpen);
    const sites = [
      ...(listChange ? siblingPlaces(listChange, target).filter((place) => isOpen(place.line)) : []),
      ...(repeated.includes(example) ? placesLike(example, target, open, from, fileAt(example.path)!) : []),
    ];
    if (sites.length > 0)
      found.set(
        example,
        sites.map(trimmed).filter((place) => !changesOnlySpaces(place)),
      );
    await nextTurn();
    if (signal?.aborted) return [];
  }
  const inFile = {
    ...search,
    target,
    searched,
    from,
    isOwn,
    proposals: [...found.values()].flat(),
    problems: isOwn ? search.problems : [],
  };
  const places: (Site & { features: Features })[] = [];
  for (const [example, sites] of found) {
    const same = examples.filter((other) => other === example || isSameChange(example, other));
    const around = { ...inFile, same, home: fileAt(example.path)!, rivals: onePer((site) => site.line, sites) };
    const shared = exampleFeatures(example, around);
    for (const site of worthWeighing(sites, from)) {
      const names = nameFeatures(site, target, around.home);
      if (names.gainsOthersLocal === 1) continue;
      const features = {
        ...shared,
        ...names,
        ...placeFeatures(site, around),
        ...contextFeatures(site, around),
        ...precedents.featuresOf(site),
      };
      places.push({ ...site, features });
    }
    await nextTurn();
    if (signal?.aborted) return [];
  }
  return places;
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
export async function candidatesIn(target: SourceFile, search: Search, signal?: AbortSignal): Promise<Candidate[]> {
  const from = target === search.file ? search.line : 0;
  const places = await placesIn(target, search, signal);
  const ranked = withTwinsWhole(places.map((place) => ({ ...place, score: scoreOf(place) })))
    .sort((a, b) => b.score - a.score)
    .filter((candidate, index, all) => all.findIndex((rival) => rival.line === candidate.line) === index);
  const isAsLikely = ({ score }: Candidate): boolean =>
    score >= Math.max(IN_ORDER.leastScore, ranked[0].score - IN_ORDER.margin);
  return [...inOrder(ranked.filter(isAsLikely), from), ...ranked.filter((candidate) => !isAsLikely(candidate))];
}
