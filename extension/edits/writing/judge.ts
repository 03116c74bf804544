// What to put in a place, and the chance that it is exactly what the user would write.
import { tokenHunks } from '../history/examples';
import type { DiffPlace } from './rewrite';
import type { AskModel } from './rewriter';
import type { Candidate } from '../ranking/search';
import { similarity } from '../../syntax/tokens';

export interface Verdict {
  newLines: readonly string[];
  confidence: number;
}

/** The chance of being exactly right from which an edit is shown. docs/next-edit.md says how it and the weights were chosen. */
const LEAST_CONFIDENCE = 0.4;
/** Below this the model overrules a place, however likely that is. */
const LEAST_PROBABILITY = 5e-4;
/** Where the model gives the rule's text more than this, its own is seldom better. */
const PLAUSIBLE = 0.01;
/** The score of a call that lacks an argument, set by judgement. */
const BROKEN_CALL = 2.1;

function logOdds(probability: number): number {
  return Math.log(Math.max(LEAST_PROBABILITY, probability) / Math.max(1e-3, 1 - probability));
}

function chanceFrom(odds: number): number {
  return 1 / (1 + Math.exp(-odds));
}

function confidenceOf(score: number, probability: number): number {
  return chanceFrom(0.5 + 0.66 * score + 0.28 * logOdds(probability));
}

function isText(lines: readonly string[], expected: readonly string[]): boolean {
  return lines.join('\n') === expected.join('\n');
}

/** From 0 to 1: how much the model's change of the line is like the example's, in what it removes and in what it adds. */
function likenessOfChange(
  { example, oldLines }: Pick<Candidate, 'example' | 'oldLines'>,
  newLines: readonly string[],
): number {
  if (oldLines.length !== 1 || newLines.length !== 1 || example.substitutions.length === 0) return 0;
  const [written, shown] = [tokenHunks(oldLines[0], newLines[0]), tokenHunks(example.oldLines[0], example.newLines[0])];
  const [removed, added] = (['oldLines', 'newLines'] as const).map((side) => {
    const [first, second] = [written, shown].map((hunks) =>
      hunks
        .flatMap((hunk) => hunk[side])
        .join(' ')
        .trim(),
    );
    return first === second ? 1 : similarity(first, second);
  });
  return Math.min(removed, added);
}

/**
 * The model first judges the rule's text, which takes one pass. Only if it finds that implausible does it write the place itself.
 * Undefined where neither is sure enough.
 */
export async function judge(place: Candidate, rewrite: AskModel): Promise<Verdict | undefined> {
  const hasRule = !isText(place.newLines, place.oldLines);
  if (hasRule) {
    // A server writes what it likes, whatever it is told. Where that is the rule's text, even odds are assumed.
    const { newLines, probability: scored = 0.5 } = await rewrite(true);
    const probability = isText(newLines, place.newLines) ? scored : 0;
    const confidence = confidenceOf(place.score, probability);
    if (confidence >= LEAST_CONFIDENCE && probability >= LEAST_PROBABILITY)
      return { newLines: place.newLines, confidence };
    if (place.newLines.length === 0 || probability > PLAUSIBLE) return undefined;
  }
  const { newLines, probability = 0, finish } = await rewrite(false);
  if (newLines.length === 0 || finish === 'length' || isText(newLines, place.newLines)) return undefined;
  const confidence = hasRule
    ? chanceFrom(-0.5 + 0.85 * logOdds(probability) + 1.6 * likenessOfChange(place, newLines))
    : probability;
  return confidence >= LEAST_CONFIDENCE ? { newLines, confidence } : undefined;
}

/** Judges a call whose draft passes a new parameter's name, `added`. The model may write another value there, and nothing else. */
export async function argumentFor(place: DiffPlace, added: string, rewrite: AskModel): Promise<Verdict | undefined> {
  const forced = await rewrite(true);
  const probability = isText(forced.newLines, place.newLines) ? (forced.probability ?? 0.5) : 0;
  if (probability > PLAUSIBLE) return { newLines: place.newLines, confidence: confidenceOf(BROKEN_CALL, probability) };
  const { newLines, probability: chance = 0 } = await rewrite(false);
  const [draft, written] = [place.newLines, newLines].map((lines) => lines.join('\n'));
  const at = draft.lastIndexOf(added);
  const [before, after] = [draft.slice(0, at), draft.slice(at + added.length)];
  const isValue =
    written.startsWith(before) &&
    written.endsWith(after) &&
    /^[^,]+$/.test(written.slice(at, written.length - after.length));
  if (isValue && chance >= LEAST_CONFIDENCE) return { newLines, confidence: chance };
  return probability >= LEAST_PROBABILITY
    ? { newLines: place.newLines, confidence: confidenceOf(BROKEN_CALL, probability) }
    : undefined;
}
