import { basename } from 'node:path';
import type { Attempt, EditAttempt } from '../../client/state';
import type { Silence, Stats } from '../../protocol/messages';

const SILENCES: Record<Silence, string> = {
  empty: 'the model had nothing to add here',
  'mid-line':
    'code follows the cursor, and nothing seems to be missing before it. "Foredraft: Trigger Suggestion" asks anyway',
  excluded: 'the file is excluded',
  conflict: 'the cursor is inside a merge conflict',
  comment: 'the cursor is in a comment (see foredraft.suggestInComments)',
  'long-line': 'the line is too long',
  unsure: 'the model was sure of too little. "Foredraft: Trigger Suggestion" shows the whole line',
  filtered: 'the suggestion was dropped',
  'read-ahead': 'the file was only being read ahead',
  cancelled: 'a keystroke or a move of the cursor came first',
  unavailable: 'the server gave no answer',
};

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function workOf(stats: Stats): string[] {
  const { promptTokens, reusedTokens, generatedTokens, passes, drafted, accepted } = stats;
  const written = `${counted(generatedTokens, 'token')} (pieces of words)`;
  if (stats.draftCounts) return [`The server wrote about ${written}, and did not count this request's drafts.`];
  const reading = reusedTokens > 0 ? `, and had read ${reusedTokens} of those beforehand` : '';
  const work = [
    `The model wrote ${written} in ${passes} ${passes === 1 ? 'pass' : 'passes'}. It went by ${counted(promptTokens, 'token')} of your code${reading}.`,
  ];
  if (drafted > 0)
    work.push(
      `To save passes, it checked quick guesses (drafts) of what comes next, and kept ${accepted} of ${counted(drafted, 'guessed token')}.`,
    );
  return work;
}

/** Why a next edit was or was not shown. `off` says why none is asked for. */
export function explainEdit(attempt: EditAttempt | undefined, off?: string): string[] {
  if (off) return [`No next edit is shown: ${off}.`];
  if (!attempt) return [];
  const { outcome, latencyMs } = attempt;
  if (outcome.outcome === 'none') return [`No next edit was shown: ${outcome.reason}.`];
  const { edit, confidence, stats } = outcome;
  return [
    `A next edit was offered after ${Math.round(latencyMs)} ms, at line ${edit.line + 1} of ${basename(edit.path)}.`,
    `By your last changes, it has a chance of about ${Math.round(confidence * 100)}% of being the one that you would make.`,
    ...(stats.passes > 0 ? workOf(stats) : []),
  ];
}

/** Why something or nothing was shown: a headline, then paragraphs. */
export function explain(attempt: Attempt | undefined): string[] {
  if (!attempt)
    return [
      'No suggestion has been asked for since this window opened, or its figures were reset.',
      'Type in a source file first.',
    ];
  if ('skipped' in attempt) return [`Nothing was shown: ${attempt.skipped}.`];
  const { outcome, latencyMs } = attempt;
  const { stats, confidence } = outcome;
  const isProblem = outcome.outcome === 'unavailable';
  const paragraphs = [
    outcome.outcome === 'suggested'
      ? `A suggestion was offered after ${Math.round(latencyMs)} ms.`
      : `Nothing was shown: ${SILENCES[outcome.outcome]}${outcome.reason && !isProblem ? `, since ${outcome.reason}` : ''}.`,
  ];
  if (isProblem && outcome.reason) paragraphs.push(outcome.reason);
  if (outcome.reused) paragraphs.push('The model had begun on it before the last keystroke.');
  if (stats) paragraphs.push(...workOf(stats));
  if (confidence !== undefined && outcome.outcome === 'suggested')
    paragraphs.push(`It has a chance of about ${Math.round(confidence * 100)}% of being what you would write.`);
  return paragraphs;
}
