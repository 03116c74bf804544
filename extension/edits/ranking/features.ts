// What is known of a place before the model is asked. The trees in `score.ts` are fitted on these names.
import { depthOf, isBlank } from '../../completion/cursor';
import { codeOf } from '../../syntax/lexer';
import { isDebugging, isComment } from '../../syntax/lines';
import { type Example, LONGEST_LINE } from '../history/examples';
import type { FileHunk } from '../../documents/history/hunks';
import type { NameFeatures } from './name-features';
import type { Problem } from '../outcome';
import type { Site } from '../sources/repeat/places';
import { rewritesOf } from '../sources/repeat/rules';
import { isWord, similarity, tokensOf, wordsOf, wordsOnlyIn } from '../../syntax/tokens';

/** The lines on each side of a place in which its new words are looked for. */
const NEARBY = 20;
/** What stands for the age of an example that there is not, the uses of no word, and the distance to another file. */
const NONE = { age: 12, uses: 99, distance: 50 };

type Numbers<Names extends string> = Record<Names, number>;
type RecordFeatures = Numbers<'hits' | 'misses' | 'sinceHit'>;
type ExampleFeatures = RecordFeatures &
  Numbers<'age' | 'repeats' | 'sinceSame' | 'stride' | 'rivals' | 'substitutions' | 'edits' | 'editOld' | 'editNew'> &
  Numbers<'addedWords' | 'removedLength' | 'addedLength' | 'respelling' | 'lostUses' | 'gainedUses' | 'keeps'>;
type PositionFeatures = Numbers<'distance' | 'isAbove' | 'isPassed' | 'nearer' | 'passed' | 'passedAlike'>;
type AgreementFeatures = Numbers<'votes' | 'dissent' | 'byPattern' | 'byAnalogy'>;
type PlaceFeatures = PositionFeatures &
  AgreementFeatures &
  Numbers<Site['kind']> &
  Numbers<
    | 'similarity'
    | 'likestSame'
    | 'likeResult'
    | 'likeDone'
    | 'sameStart'
    | 'sameEnd'
    | 'shape'
    | 'share'
    | 'above'
    | 'below'
  > &
  Numbers<
    | 'indent'
    | 'length'
    | 'newLength'
    | 'growth'
    | 'gainedNearby'
    | 'keepsCodeWords'
    | 'isComment'
    | 'isDebugging'
    | 'hasProblem'
    | 'copies'
    | 'resultCopies'
    | 'paragraphs'
  >;
export type Features = ExampleFeatures & PlaceFeatures & NameFeatures;

const OF_NO_KIND = { tokens: 0, part: 0, pattern: 0, analogy: 0, deletion: 0, insertion: 0, problem: 0 };

export interface SearchResults {
  edits: readonly FileHunk[];
  examples: readonly Example[];
  /** The examples of the same change, the place's own among them. */
  same: readonly Example[];
  /** All the places of its example in the file, one for each line. */
  rivals: readonly Site[];
  /** The places of all examples. */
  proposals: readonly Site[];
  /** All lines of the site's file, and the lines that were searched. */
  lines: readonly string[];
  searched: readonly string[];
  /** The lines of the example's file. */
  home?: readonly string[];
  /** The line from which distances are measured. */
  from: number;
  problems: readonly Problem[];
}

/** On how many of the lines the rarest of the first few words is. */
function usesOf(words: readonly string[], lines: readonly string[]): number {
  return Math.min(NONE.uses, ...words.slice(0, 6).map((word) => lines.filter((text) => text.includes(word)).length));
}

function lettersOf(words: readonly string[]): string {
  return words.join('').toLowerCase().split('').join(' ');
}

function shapeOf(tokens: readonly string[]): string {
  return tokens.map((token) => (isWord(token) ? 'x' : token)).join('');
}

function neighbourLikeness(first = '', second = ''): number {
  return similarity(first.slice(0, LONGEST_LINE), second.slice(0, LONGEST_LINE));
}

/** How the example's rules do on the other lines that the user has changed. */
function recordOf(example: Example, examples: readonly Example[]): RecordFeatures {
  const trials = examples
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
  { edits, examples, same, rivals, searched }: SearchResults,
): ExampleFeatures {
  const { substitutions, oldLines, newLines, age } = example;
  const [removed, added] = (['removed', 'added'] as const).map((side) =>
    substitutions.flatMap((substitution) => substitution[side]),
  );
  const edit = edits[edits.length - 1 - age];
  const lost = wordsOnlyIn(oldLines, newLines);
  return {
    ...recordOf(example, examples),
    age,
    repeats: same.length,
    sinceSame: Math.min(NONE.age, ...same.filter((twin) => twin !== example).map((twin) => twin.age)),
    stride: same.length > 1 ? Math.abs(same.at(-1)!.line - same.at(-2)!.line) : NONE.distance,
    rivals: rivals.filter(({ kind }) => kind !== 'analogy').length,
    substitutions: substitutions.length,
    edits: edits.length,
    addedWords: added.filter(isWord).length,
    removedLength: removed.join('').length,
    addedLength: added.join('').length,
    respelling: similarity(lettersOf(removed.filter(isWord)), lettersOf(added.filter(isWord))),
    lostUses: usesOf(lost, searched),
    gainedUses: usesOf(wordsOnlyIn(newLines, oldLines), searched),
    keeps: substitutions.length > 0 ? similarity(oldLines[0], newLines[0]) : 0,
    editOld: edit.oldLines.length,
    editNew: edit.newLines.length,
  };
}

/** Where the place lies from the cursor, and which like places the user has left as they were on the way there. */
function positionFeatures(place: Site, { same, rivals, from }: SearchResults): PositionFeatures {
  const { example, line, path } = place;
  const isPassed = (rival: Site): boolean =>
    rival.line < from && same.some((twin) => twin.path === path && twin.line < rival.line);
  const isAbove = line < from;
  const isNearer = ({ line: at }: Site): boolean => (isAbove ? at >= from || at > line : at >= from && at < line);
  const [nearer, passed] = [rivals.filter(isNearer), rivals.filter(isPassed)];
  return {
    distance: example.path === path ? Math.abs(line - from) : NONE.distance,
    isAbove: Number(isAbove),
    isPassed: Number(isPassed(place)),
    nearer: nearer.length,
    passed: passed.length,
    passedAlike: passed.filter((rival) => rival.similarity >= place.similarity - 0.1).length,
  };
}

/** How many examples would write the same on the place's line, and how many something else. */
function agreementFeatures({ line, newLines }: Site, { proposals }: SearchResults): AgreementFeatures {
  const here = proposals.filter((proposal) => proposal.line === line);
  const agreeing = here.filter((proposal) => proposal.newLines.join('\n') === newLines.join('\n'));
  return {
    votes: new Set(agreeing.map(({ example }) => example)).size,
    dissent: new Set(here.filter((proposal) => !agreeing.includes(proposal)).map(({ example }) => example)).size,
    byPattern: Number(agreeing.some(({ kind }) => kind === 'pattern')),
    byAnalogy: Number(agreeing.some(({ kind }) => kind === 'analogy')),
  };
}

export function placeFeatures(place: Site, around: SearchResults): PlaceFeatures {
  const { same, lines, searched, home = [], problems } = around;
  const { example, kind, line, oldLines, newLines } = place;
  const text = oldLines[0] ?? newLines[0];
  const [tokens, exampleTokens] = [text, example.oldLines[0] ?? example.newLines[0]].map((compared) =>
    tokensOf(compared.trim()),
  );
  const nearby = lines.slice(Math.max(0, line - NEARBY), line + NEARBY).join('\n');
  const gained = wordsOnlyIn(newLines, oldLines);
  const growthOf = (hunk: FileHunk): number => hunk.newLines.join('').length - hunk.oldLines.join('').length;
  const codeWordsOf = (written: string): string => wordsOf([codeOf(written, place)]).join();
  const copiesOf = (wanted = ''): number => searched.filter((found) => wanted && found.trim() === wanted.trim()).length;
  const between = lines.slice(Math.min(line, example.line), Math.max(line, example.line));
  return {
    copies: copiesOf(oldLines[0]),
    resultCopies: copiesOf(newLines[0]),
    paragraphs: home === lines ? between.filter(isBlank).length : NONE.distance,
    ...positionFeatures(place, around),
    ...agreementFeatures(place, around),
    ...OF_NO_KIND,
    [kind]: 1,
    similarity: place.similarity,
    likestSame: Math.max(...same.map((twin) => similarity(text, twin.oldLines[0] ?? twin.newLines[0]))),
    likeResult: newLines.length > 0 ? similarity(newLines[0], example.newLines[0]) - place.similarity : 0,
    likeDone: oldLines.length > 0 && newLines.length > 0 ? similarity(text, example.newLines[0]) - place.similarity : 0,
    sameStart: Number(tokens[0] === exampleTokens[0]),
    sameEnd: Number(tokens.at(-1) === exampleTokens.at(-1)),
    shape: similarity(shapeOf(tokens), shapeOf(exampleTokens)),
    context: place.context,
    share: place.share,
    above: neighbourLikeness(lines[line - 1], home[example.line - 1]),
    below: neighbourLikeness(lines[line + oldLines.length], home[example.line + example.newLines.length]),
    indent: Math.abs(depthOf(text) - depthOf(example.oldLines[0] ?? example.newLines[0])),
    length: text.trim().length,
    newLength: (newLines[0] ?? '').length,
    growth: growthOf(place) - growthOf(example),
    gainedNearby: gained.length > 0 ? gained.filter((word) => nearby.includes(word)).length / gained.length : -1,
    keepsCodeWords: Number(
      oldLines.length > 0 && newLines.length > 0 && codeWordsOf(oldLines[0]) === codeWordsOf(newLines[0]),
    ),
    isComment: Number(isComment(text)),
    isDebugging: Number(kind === 'deletion' && [place, example].every((hunk) => isDebugging(hunk.oldLines[0]))),
    hasProblem: Number(problems.some((problem) => problem.line === line)),
  };
}
