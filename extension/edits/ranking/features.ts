// What is known of a place before the model is asked. The trees in `score.ts` are fitted on these names.
import { depthOf, isBlank } from '../../completion/cursor';
import { codeOf } from '../../syntax/lexer';
import { importsIn } from '../../syntax/imports/statements';
import { isDebugging, isComment, opensLiteral } from '../../syntax/lines';
import { type Example, isSameChange, LONGEST_LINE } from '../history/examples';
import { MOST_EDITS } from '../../documents/history/edit-log';
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import type { ContextFeatures } from './context-features';
import type { PrecedentFeatures } from './precedents';
import type { NameFeatures } from './name-features';
import type { Problem } from '../outcome';
import type { Site } from '../sources/site';
import { rewritesOf } from '../sources/repeat/rules';
import { isWord, shapeOf, similarity, tokensOf, wordsOf, wordsOnlyIn } from '../../syntax/tokens';

/** The lines on each side of a place in which its new words are looked for. */
const NEARBY = 20;
/** A rule is tried on so many of the latest examples, and on as many of its own change. */
const MOST_TRIALS = 10;
/** What stands for the age of an example that there is not, the uses of no word, and the distance to another file. */
const NONE = { age: MOST_EDITS, uses: 99, distance: 50 };

export type Numbers<Names extends string> = Record<Names, number>;
type RecordFeatures = Numbers<'hits' | 'misses' | 'sinceHit'>;
type ExampleFeatures = RecordFeatures &
  Numbers<'age' | 'repeats' | 'sinceSame' | 'stride' | 'rivals' | 'substitutions' | 'edits' | 'editOld' | 'editNew'> &
  Numbers<'addedWords' | 'removedLength' | 'addedLength' | 'respelling' | 'lostUses' | 'gainedUses' | 'keeps'> &
  Numbers<'routine' | 'exampleImports' | 'exampleComment' | 'exampleOld' | 'exampleNew'>;
type PositionFeatures = Numbers<'distance' | 'isAbove' | 'isPassed' | 'nearer' | 'passed' | 'passedAlike' | 'skipped'>;
type AgreementFeatures = Numbers<'votes' | 'dissent' | 'byPattern' | 'byAnalogy' | 'byTokens' | 'bySibling'>;
type WordFeatures = Numbers<
  'staleWords' | 'losesStale' | 'gainsFresh' | 'gainedNearby' | 'gainedInFile' | 'lostInFile'
>;
type PlaceFeatures = PositionFeatures &
  AgreementFeatures &
  WordFeatures &
  Numbers<Site['kind']> &
  Numbers<'similarity' | 'share' | 'fidelity' | 'density' | 'likestSame' | 'likeResult' | 'likeDone'> &
  Numbers<'sameStart' | 'sameEnd' | 'shape' | 'above' | 'below' | 'farAbove' | 'farBelow' | 'indent' | 'paragraphs'> &
  Numbers<'length' | 'newLength' | 'overhang' | 'growth' | 'oldCount' | 'newCount' | 'isWrapped'> &
  Numbers<'keepsCodeWords' | 'isComment' | 'isImport' | 'isDebugging' | 'hasProblem' | 'copies' | 'resultCopies'>;
export type Features = ExampleFeatures & PlaceFeatures & NameFeatures & ContextFeatures & PrecedentFeatures;

const OF_NO_KIND = {
  tokens: 0,
  part: 0,
  pattern: 0,
  analogy: 0,
  deletion: 0,
  insertion: 0,
  twin: 0,
  sibling: 0,
};

/** What the user's edits show as a whole. */
export interface History {
  edits: readonly FileHunk[];
  examples: readonly Example[];
  /** For each word, how many edits removed it, and how many brought it. */
  removals: ReadonlyMap<string, number>;
  additions: ReadonlyMap<string, number>;
  /** The share of the edits that repeated an earlier one. */
  routine: number;
}

export interface SearchResults extends History {
  /** The examples of the same change, the place's own among them. */
  same: readonly Example[];
  /** All the places of its example in the file, one for each line. */
  rivals: readonly Site[];
  /** The places of all examples. */
  proposals: readonly Site[];
  /** The site's file, and the lines of it that were searched. */
  target: SourceFile;
  searched: readonly string[];
  /** The example's file. */
  home: SourceFile;
  /** The line from which distances are measured. */
  from: number;
  /** The site's file is the user's. */
  isOwn: boolean;
  problems: readonly Problem[];
}

export function historyOf(edits: readonly FileHunk[], examples: readonly Example[]): History {
  const countsOf = (wordsIn: (edit: FileHunk) => string[]): Map<string, number> =>
    edits
      .flatMap((edit) => [...new Set(wordsIn(edit))])
      .reduce((counts, word) => counts.set(word, 1 + (counts.get(word) ?? 0)), new Map<string, number>());
  const repeats = examples.filter((example) =>
    examples.some((earlier) => earlier.age > example.age && isSameChange(example, earlier)),
  );
  return {
    edits,
    examples,
    removals: countsOf(({ oldLines, newLines }) => wordsOnlyIn(oldLines, newLines)),
    additions: countsOf(({ oldLines, newLines }) => wordsOnlyIn(newLines, oldLines)),
    routine: new Set(repeats.map(({ age }) => age)).size / edits.length,
  };
}

/** On how many of the lines the rarest of the first few words is. */
function usesOf(words: readonly string[], lines: readonly string[]): number {
  return Math.min(NONE.uses, ...words.slice(0, 6).map((word) => lines.filter((text) => text.includes(word)).length));
}

function lettersOf(words: readonly string[]): string {
  return words.join('').toLowerCase().split('').join(' ');
}

function neighbourLikeness(first = '', second = ''): number {
  return similarity(first.slice(0, LONGEST_LINE), second.slice(0, LONGEST_LINE));
}

/** How the example's rules do on the other lines that the user has changed. */
function recordOf(example: Example, examples: readonly Example[], same: readonly Example[]): RecordFeatures {
  const trials = [...new Set([same, examples].flatMap((some) => some.slice(-MOST_TRIALS)))]
    .filter((earlier) => earlier !== example && earlier.substitutions.length > 0)
    .map((earlier) => ({ other: earlier, texts: rewritesOf(earlier.oldLines[0], example).map(({ text }) => text) }))
    .filter(({ texts }) => texts.length > 0);
  const hits = trials.filter(({ other: earlier, texts }) => texts.includes(earlier.newLines[0]));
  return {
    hits: hits.length,
    misses: trials.length - hits.length,
    sinceHit: Math.min(NONE.age, ...hits.map(({ other: earlier }) => earlier.age)),
  };
}

/** Features shared by every candidate of one example. */
export function exampleFeatures(
  example: Example,
  { edits, examples, routine, same, rivals, searched }: SearchResults,
): ExampleFeatures {
  const { substitutions, oldLines, newLines, age } = example;
  const [removed, added] = (['removed', 'added'] as const).map((side) =>
    substitutions.flatMap((substitution) => substitution[side]),
  );
  const edit = edits[edits.length - 1 - age];
  const lost = wordsOnlyIn(oldLines, newLines);
  return {
    ...recordOf(example, examples, same),
    age,
    repeats: same.length,
    sinceSame: Math.min(NONE.age, ...same.filter((twin) => twin !== example).map((twin) => twin.age)),
    stride: same.length > 1 ? Math.abs(same.at(-1)!.line - same.at(-2)!.line) : NONE.distance,
    rivals: rivals.filter(({ kind }) => kind !== 'analogy').length,
    substitutions: substitutions.length,
    edits: edits.filter(({ path }) => path === edits.at(-1)!.path).length,
    addedWords: added.filter(isWord).length,
    removedLength: removed.join('').length,
    addedLength: added.join('').length,
    respelling: similarity(lettersOf(removed.filter(isWord)), lettersOf(added.filter(isWord))),
    lostUses: usesOf(lost, searched),
    gainedUses: usesOf(wordsOnlyIn(newLines, oldLines), searched),
    keeps: substitutions.length > 0 ? similarity(oldLines[0], newLines[0]) : 0,
    routine,
    exampleImports: importsIn(newLines[0] ?? oldLines[0]).length,
    exampleComment: Number(isComment(newLines[0] ?? oldLines[0])),
    exampleOld: oldLines.length,
    exampleNew: newLines.length,
    editOld: edit.oldLines.length,
    editNew: edit.newLines.length,
  };
}

/** Whether the site lies between a place where the user made the change and the cursor. */
export function isPassed({ path, line }: Site, { same, from }: SearchResults): boolean {
  return line < from && same.some((twin) => twin.path === path && twin.line < line);
}

/** Where the place lies from the cursor, and which like places the user has left as they were on the way there. */
function positionFeatures(place: Site, around: SearchResults): PositionFeatures {
  const [{ line }, { rivals, from }] = [place, around];
  const isAbove = line < from;
  const isNearer = ({ line: at }: Site): boolean => (isAbove ? at >= from || at > line : at >= from && at < line);
  const [nearer, passed] = [rivals.filter(isNearer), rivals.filter((rival) => isPassed(rival, around))];
  return {
    distance: Math.abs(line - from),
    isAbove: Number(isAbove),
    isPassed: Number(isPassed(place, around)),
    skipped: rivals.filter((rival) => rival.line < from && rival.kind === place.kind).length,
    nearer: nearer.length,
    passed: passed.length,
    passedAlike: passed.filter((rival) => rival.similarity >= place.similarity - 0.1).length,
  };
}

/** How many examples would write the same on the place's line, and how many something else. */
function agreementFeatures({ line, newLines }: Site, { proposals }: SearchResults): AgreementFeatures {
  const here = proposals.filter((proposal) => proposal.line === line);
  const agreeing = here.filter((proposal) => proposal.newLines.join('\n') === newLines.join('\n'));
  const dissenting = here.filter((proposal) => !agreeing.includes(proposal));
  const isBy = (rule: Site['kind']): number => Number(agreeing.some((proposal) => proposal.kind === rule));
  return {
    votes: new Set(agreeing.map((proposal) => proposal.example)).size,
    dissent: new Set(dissenting.map((proposal) => proposal.example)).size,
    byPattern: isBy('pattern'),
    byAnalogy: isBy('analogy'),
    byTokens: isBy('tokens'),
    bySibling: isBy('sibling'),
  };
}

/** What the user's other edits and the file say of the words that the draft loses, gains and keeps. */
function wordFeatures(
  { line, oldLines, newLines }: Site,
  { removals, additions, target: { lines }, searched }: SearchResults,
): WordFeatures {
  const [lost, gained] = [wordsOnlyIn(oldLines, newLines), wordsOnlyIn(newLines, oldLines)];
  const nearby = lines.slice(Math.max(0, line - NEARBY), line + NEARBY).join('\n');
  const leastOf = (words: string[], counts: ReadonlyMap<string, number>): number =>
    words.length > 0 ? Math.min(...words.map((word) => counts.get(word) ?? 0)) : -1;
  return {
    staleWords: wordsOf(newLines).filter((word) => removals.has(word) && !additions.has(word)).length,
    losesStale: leastOf(lost, removals),
    gainsFresh: leastOf(gained, additions),
    gainedNearby: gained.length > 0 ? gained.filter((word) => nearby.includes(word)).length / gained.length : -1,
    gainedInFile: usesOf(gained, searched),
    lostInFile: usesOf(lost, searched),
  };
}

/** The length that all but a few of a file's lines keep to, as a formatter would have it. */
const widths = new WeakMap<readonly string[], number>();

function widthOf(lines: readonly string[]): number {
  if (!widths.has(lines)) {
    const lengths = lines.map(({ length }) => length).sort((a, b) => b - a);
    widths.set(lines, lengths[Math.floor(lengths.length / 100)]);
  }
  return widths.get(lines)!;
}

export function placeFeatures(place: Site, around: SearchResults): PlaceFeatures {
  const { same, searched, problems } = around;
  const [lines, home] = [around.target.lines, around.home.lines];
  const { example, kind, line, oldLines, newLines } = place;
  const text = oldLines[0] ?? newLines[0];
  const [tokens, exampleTokens] = [text, example.oldLines[0] ?? example.newLines[0]].map((compared) =>
    tokensOf(compared.trim()),
  );
  const growthOf = (hunk: FileHunk): number => hunk.newLines.join('').length - hunk.oldLines.join('').length;
  const codeWordsOf = (written: string): string => wordsOf([codeOf(written, place)]).join();
  const copiesOf = (wanted = ''): number => searched.filter((found) => wanted && found.trim() === wanted.trim()).length;
  const likenessFrom = (at: number, exampleAt: number, way: number): number =>
    [1, 2, 3].reduce((sum, step) => sum + neighbourLikeness(lines[at + way * step], home[exampleAt + way * step]), 0) /
    3;
  const between = lines.slice(Math.min(line, example.line), Math.max(line, example.line));
  return {
    copies: copiesOf(oldLines[0]),
    resultCopies: copiesOf(newLines[0]),
    paragraphs: home === lines ? between.filter(isBlank).length : NONE.distance,
    ...positionFeatures(place, around),
    ...agreementFeatures(place, around),
    ...wordFeatures(place, around),
    ...OF_NO_KIND,
    [kind]: 1,
    similarity: place.similarity,
    likestSame: Math.max(...same.map((twin) => similarity(text, twin.oldLines[0] ?? twin.newLines[0]))),
    likeResult: newLines.length > 0 ? similarity(newLines[0], example.newLines[0] ?? '') - place.similarity : 0,
    likeDone:
      oldLines.length > 0 && newLines.length > 0 ? similarity(text, example.newLines[0] ?? '') - place.similarity : 0,
    sameStart: Number(tokens[0] === exampleTokens[0]),
    sameEnd: Number(tokens.at(-1) === exampleTokens.at(-1)),
    shape: similarity(shapeOf(tokens.join('')), shapeOf(exampleTokens.join(''))),
    context: place.context,
    share: place.share,
    fidelity: place.fidelity ?? -1,
    density: place.density ?? -1,
    above: neighbourLikeness(lines[line - 1], home[example.line - 1]),
    below: neighbourLikeness(lines[line + oldLines.length], home[example.line + example.newLines.length]),
    farAbove: likenessFrom(line - 1, example.line - 1, -1),
    farBelow: likenessFrom(line + oldLines.length, example.line + example.newLines.length, 1),
    indent: Math.abs(depthOf(text) - depthOf(example.oldLines[0] ?? example.newLines[0])),
    length: text.trim().length,
    newLength: (newLines[0] ?? '').length,
    overhang: (newLines[0] ?? '').length - widthOf(searched),
    isWrapped: Number(opensLiteral(lines[line - 1] ?? '')) + 2 * Number(opensLiteral(text)),
    oldCount: oldLines.length,
    newCount: newLines.length,
    growth: growthOf(place) - growthOf(example),
    keepsCodeWords: Number(
      oldLines.length > 0 && newLines.length > 0 && codeWordsOf(oldLines[0]) === codeWordsOf(newLines[0]),
    ),
    isComment: Number(isComment(text)),
    isImport: importsIn(text).length,
    isDebugging: Number(kind === 'deletion' && [place, example].every((hunk) => isDebugging(hunk.oldLines[0]))),
    // An analogy fits nearly any line, so an old problem there says nothing for it.
    hasProblem: Number(problems.some((problem) => problem.line === line && (kind !== 'analogy' || problem.isNew))),
  };
}
