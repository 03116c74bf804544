// What to put in a place, and the chance that it is exactly what the user would write.
import { isSolid } from '../../syntax/tokens';
import type { Candidate } from '../ranking/search';
import { isEntryFor } from '../sources/sibling';
import { isFullList } from '../sources/site';
import type { DiffPlace } from './rewrite';
import type { Questions } from './rewriter';
import WEIGHTS from './weights.json';

export interface Verdict {
  newLines: readonly string[];
  confidence: number;
}

/** Below this the model overrules a draft, however likely its place is. */
const LEAST_PROBABILITY = 5e-4;
/** Where the model gives a draft more than this, its own text is seldom better. */
const PLAUSIBLE = 0.01;
/** What is assumed where a server writes the draft and gives no probability. */
const EVEN_ODDS = 0.5;
/** Where a line is known to need a change, or an edit model wrote it, the model's text needs only this probability. Set by judgement. */
export const SURE_OWN_TEXT = 0.5;
/** A list that has an entry for every sibling needs one more, so its draft needs only this probability. Set by judgement. */
const AGREED_ENTRY = 0.3;
/** The score of a call that lacks an argument, set by judgement. */
const BROKEN_CALL = 2.1;

function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

function confidenceOf(score: number, probability: number): number {
  const odds = Math.max(LEAST_PROBABILITY, probability) / Math.max(LEAST_PROBABILITY, 1 - probability);
  return sigmoid(WEIGHTS.constant + WEIGHTS.score * score + WEIGHTS.model * Math.log(odds));
}

/** Whether a place with this score would be shown if the model were all but certain of its draft. */
export function isWorthAsking({ score }: Candidate): boolean {
  return confidenceOf(score, 0.99) >= WEIGHTS.leastConfidence;
}

/** Whether it would be shown if the model had no opinion. */
export function isLikely({ score }: Candidate): boolean {
  return confidenceOf(score, EVEN_ODDS) >= WEIGHTS.leastConfidence;
}

function isText(lines: readonly string[], expected: readonly string[]): boolean {
  return lines.join('\n') === expected.join('\n');
}

/** The model's own text for the place, with its probability, where that is whole and not the draft. */
async function ownText(place: DiffPlace, model: Questions): Promise<Verdict | undefined> {
  const { newLines, probability = 0, finish } = await model.rewrite();
  const isWhole = newLines.some(isSolid) && finish !== 'length';
  return isWhole && !isText(newLines, place.newLines) ? { newLines, confidence: probability } : undefined;
}

/** The model cannot tell whether lines should go, so the place's score decides. A full list loses the entry of what is gone. */
function judgeRemoval(place: Candidate): Verdict | undefined {
  const confidence = sigmoid(WEIGHTS.constant + WEIGHTS.score * place.score + WEIGHTS.removal);
  const isSure = confidence >= WEIGHTS.leastConfidence || (isFullList(place) && place.fidelity === 1);
  return isSure ? { newLines: place.newLines, confidence } : undefined;
}

/**
 * The model first scores the rule's draft, which takes one pass. It writes the place itself if it finds that implausible, or
 * a full list needs an entry. Undefined where neither is sure enough.
 */
export async function judge(place: Candidate, model: Questions): Promise<Verdict | undefined> {
  if (place.newLines.length === 0 || (place.kind === 'sibling' && !place.key)) return judgeRemoval(place);
  const probability = (await model.scoreDraft()) ?? EVEN_ODDS;
  const confidence = confidenceOf(place.score, probability);
  if (confidence >= WEIGHTS.leastConfidence && probability >= LEAST_PROBABILITY)
    return { newLines: place.newLines, confidence };
  if (isFullList(place)) {
    if (probability >= AGREED_ENTRY) return { newLines: place.newLines, confidence };
    const entry = await repair(place, model);
    return entry && isEntryFor(place, entry.newLines) ? entry : undefined;
  }
  const chance = sigmoid(place.score);
  const own = probability <= PLAUSIBLE && chance > WEIGHTS.leastConfidence ? await ownText(place, model) : undefined;
  return own && chance * own.confidence >= WEIGHTS.leastConfidence
    ? { ...own, confidence: chance * own.confidence }
    : undefined;
}

/** The model's text for a place that is known to need one. */
export async function repair(place: DiffPlace, model: Questions): Promise<Verdict | undefined> {
  const own = await ownText(place, model);
  return own && own.confidence >= SURE_OWN_TEXT ? own : undefined;
}

/** Judges a call whose draft passes a new parameter's name, `added`. The model may write another value there, and nothing else. */
export async function argumentFor(place: DiffPlace, added: string, model: Questions): Promise<Verdict | undefined> {
  const probability = (await model.scoreDraft()) ?? EVEN_ODDS;
  const drafted = { newLines: place.newLines, confidence: confidenceOf(BROKEN_CALL, probability) };
  if (probability > PLAUSIBLE) return drafted;
  const { newLines, probability: confidence = 0 } = await model.rewrite();
  const [draft, written] = [place.newLines, newLines].map((lines) => lines.join('\n'));
  const at = draft.lastIndexOf(added);
  const [before, after] = [draft.slice(0, at), draft.slice(at + added.length)];
  const isValue =
    written.startsWith(before) &&
    written.endsWith(after) &&
    /^[^,]+$/.test(written.slice(at, written.length - after.length));
  if (isValue && confidence >= SURE_OWN_TEXT) return { newLines, confidence };
  return probability >= LEAST_PROBABILITY ? drafted : undefined;
}
