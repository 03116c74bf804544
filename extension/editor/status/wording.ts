// Words that the status bar and the dashboard share, so that they agree.
import type { HistoryStats, Tallies } from '../../client/history';

export const DRAFTS_EXPLAINED =
  'To save time, drafters guess the next few tokens (pieces of words), and the model checks these drafts in one pass.';

export function periodOf({ generations }: Pick<HistoryStats, 'generations'>): string {
  return generations === 1
    ? 'the last time that the model wrote'
    : `the last ${generations} times that the model wrote`;
}

/** What Tab has done for the user, in a sentence. */
export function writtenByTab({ characters, shown, taken, editsShown, editsTaken }: Tallies): string {
  const edits = editsShown > 0 ? `, and ${editsTaken} of ${editsShown} next edits` : '';
  return `Tab has written ${characters.toLocaleString('en')} characters for you. You accepted ${taken} of ${Math.max(shown, taken)} suggestions${edits}.`;
}
