import type { Attempt } from '../../client/state';
import type { Silence } from '../../protocol/messages';

const SILENCES: Record<Silence, string> = {
  empty: 'the model had nothing to add here',
  'mid-line':
    'code follows the cursor, and nothing seems to be missing before it. "Foredraft: Trigger Suggestion" asks anyway',
  excluded: 'the file is excluded',
  conflict: 'the cursor is inside a merge conflict',
  'long-line': 'the line is too long',
  unsure: 'the model was too unsure (see foredraft.minConfidence)',
  filtered: 'the suggestion was dropped',
  'read-ahead': 'the file was only being read ahead',
  cancelled: 'a keystroke or a move of the cursor came first',
  unavailable: 'the server gave no answer',
};

/** Why something or nothing was shown, in a few sentences. */
export function explain(attempt: Attempt | undefined): string {
  if (!attempt) return 'No suggestion has been asked for since this window opened. Type in a source file first.';
  if ('skipped' in attempt) return `Nothing was shown: ${attempt.skipped}.`;
  const { outcome, latencyMs } = attempt;
  const { stats, confidence } = outcome;
  const isProblem = outcome.outcome === 'unavailable';
  const sentences = [
    outcome.outcome === 'suggested'
      ? `A suggestion was offered after ${Math.round(latencyMs)} ms.`
      : `Nothing was shown: ${SILENCES[outcome.outcome]}${outcome.reason && !isProblem ? `, since ${outcome.reason}` : ''}.`,
  ];
  if (isProblem && outcome.reason) sentences.push(outcome.reason);
  if (outcome.reused) sentences.push('It had been written already, so this keystroke cost no model work.');
  if (stats?.draftCounts) {
    sentences.push(`The server wrote about ${stats.generatedTokens} tokens, and did not count this request's drafts.`);
  } else if (stats) {
    sentences.push(
      `The model read ${stats.promptTokens - stats.reusedTokens} of the prompt's ${stats.promptTokens} tokens and wrote ${stats.generatedTokens} ` +
        `in ${stats.passes} ${stats.passes === 1 ? 'pass' : 'passes'}, accepting ${stats.accepted} of ${stats.drafted} draft tokens.`,
    );
  }
  if (confidence !== undefined && !stats?.draftCounts && !stats?.byDrafter.server)
    sentences.push(`Its own estimate for the first line was ${(confidence * 100).toFixed(1)}%.`);
  return sentences.join(' ');
}
