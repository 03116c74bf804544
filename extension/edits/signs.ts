// What is known of a place before the model is asked, and what that says.
import { codeOf } from '../documents/language';
import { SIGNATURE } from './declarations';
import type { Example, Substitution } from './examples';
import type { FileHunk } from './hunks';
import type { Problem } from './outcome';
import type { Place } from './places';
import type { Rename } from './renames';
import { isWord, similarity, tokensOf } from './tokens';
import WEIGHTS from './weights.json';

const DEBUGGING = /^\s*(print(ln|f)?!?|dbg!|console\.\w+|debugger|breakpoint|fmt\.Print\w*|System\.out\.\w+)\b/;
const COMMENT = /^\s*(#|\/\/|\/?\*|--|""")/;

/** A parameter and the arguments for it are one change, however each is spelt. */
function keyOf({ removed, added, callee }: Substitution): string {
  if (callee && removed.length === 0 && added.includes(',')) return `${callee} gains`;
  if (callee && added.length === 0 && removed.includes(',')) return `${callee} loses`;
  return `${removed.join('')}\n${added.join('')}`;
}

export function isSameChange(first: Example, second: Example): boolean {
  if (first.substitutions.length > 0)
    return first.substitutions.some((one) => second.substitutions.some((other) => keyOf(one) === keyOf(other)));
  const [own, other] = [first, second].map(({ old, now }) => [...old, ...now].join(' '));
  return second.substitutions.length === 0 && first.now.length === second.now.length && similarity(own, other) > 0.7;
}

export interface Surroundings {
  edits: readonly FileHunk[];
  /** The examples of the same change, the place's own among them. */
  same: readonly Example[];
  /** All the places of its example in the file. */
  rivals: readonly Place[];
  /** The line from which distances are measured. */
  from: number;
  problems: readonly Problem[];
  /** What the example renames, whether or not the place is a use of that. */
  rename?: Rename;
}

/** Each is near the range from 0 to 1. */
export function signsOf(
  place: Place,
  { edits, same, rivals, from, problems, rename }: Surroundings,
): Record<string, number> {
  const { example, kind, line } = place;
  const { substitutions } = example;
  const isHere = example.path === place.path;
  const [removed, added] = (['removed', 'added'] as const).map((side) =>
    substitutions.flatMap((one) => one[side].filter(isWord)),
  );
  const made = same.filter(({ path }) => path === place.path).map((one) => one.line);
  const isPassed = (other: Place): boolean => made.some((one) => one < other.line) && other.line < from;
  const edit = edits[edits.length - 1 - example.age];
  const code = tokensOf(codeOf(example.old[0] ?? '', example));
  const isAbove = line < from;
  const isFresh = example.age === 0;
  const hasProblem = Number(problems.some((problem) => problem.line === line));
  const signature = kind === 'call' && !SIGNATURE.test(place.old[0]) && same.find(({ old }) => SIGNATURE.test(old[0]));
  // What follows from a declaration does so whatever the line looks like. It is taken down from the cursor, and then up.
  if (kind === 'rename' || signature) {
    const isNearer = ({ line: at }: Place): boolean => (isAbove ? at >= from || at > line : at >= from && at < line);
    const isOptional = signature && signature.substitutions.some((one) => /=|\?:/.test(one.added.join('')));
    return {
      use: 1,
      isOrphan: Number(kind === 'rename' && (rename!.isDeclarationChanged || made.length > 1)),
      isBrokenCall: Number(Boolean(signature) && !isOptional),
      useAge: Math.log(1 + example.age),
      usesNearer: Math.log(1 + rivals.filter((other) => other.kind === kind && isNearer(other)).length),
      hasProblem,
    };
  }
  return {
    [kind]: 1,
    similarity: place.similarity,
    isSame: Number(place.similarity === 1),
    context: Math.min(place.context, 4) / 4,
    share: place.share,
    isFresh: Number(isFresh),
    age: Math.log(1 + example.age),
    repeats: Math.log(same.length),
    freshRepeat: Number(isFresh && same.length > 1),
    rivals: Math.log(rivals.length),
    passedOver: Math.log(
      1 + rivals.filter((other) => isPassed(other) && other.similarity >= place.similarity - 0.1).length,
    ),
    distance: isHere ? Math.log(1 + Math.abs(line - from)) / 4 : 1,
    isAbove: Number(isAbove),
    isPassed: Number(isPassed(place)),
    isOutOfScope: Number(rename !== undefined),
    swapsWord: Number(removed.length === 1 && added.length === 1),
    removesOnly: Number(removed.length > 0 && added.length === 0),
    swapsCallee: Number(kind === 'tokens' && substitutions.every(({ after }) => after[0] === '(')),
    isDebugging: Number(kind === 'deletion' && [place, example].every(({ old }) => DEBUGGING.test(old[0]))),
    changes: Math.log(Math.max(1, substitutions.length)),
    keeps: substitutions.length > 0 ? similarity(example.old[0], example.now[0]) : 0,
    isUneven: Number(substitutions.length > 0 && edit.old.length !== edit.now.length),
    isLiteral: Number(
      removed.length > 0 &&
        removed.every((word) => !code.includes(word) || /^(\d|true$|false$|null$|none$)/i.test(word)),
    ),
    isComment: Number(COMMENT.test(place.old[0] ?? place.now[0])),
    hasProblem,
  };
}

export function oddsOf(
  signs: Record<string, number>,
  weights: Record<string, number | undefined> = WEIGHTS.place,
): number {
  return Object.entries(signs).reduce(
    (sum, [name, value]) => sum + value * (weights[name] ?? 0),
    weights.constant ?? 0,
  );
}
