// Words that the status bar and the dashboard share, so that they agree.
import type { HistoryStats } from '../../client/history';

export const DRAFTS_EXPLAINED =
  'To save time, drafters guess the next few tokens (pieces of words), and the model checks these drafts in one pass.';

export function periodOf({ generations }: Pick<HistoryStats, 'generations'>): string {
  return generations === 1
    ? 'the last time that the model wrote'
    : `the last ${generations} times that the model wrote`;
}
