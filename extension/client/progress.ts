import type { InstallProgress, ModelSpec } from '../protocol/messages';

/** What a progress bar shows while `models` are installed in turn. */
export function describeProgress(
  { source, stage, share }: InstallProgress,
  models: readonly ModelSpec[],
): { message: string; percent: number } {
  const inModel = { waiting: 0, downloading: share / 2, converting: 0.5 + share / 2, checking: 1 }[stage];
  const detail = stage === 'downloading' || stage === 'converting' ? ` (${Math.floor(share * 100)}%)` : '';
  return {
    message: `${stage === 'waiting' ? 'another window is installing' : stage} ${source}${detail}`,
    percent: (100 * (models.findIndex((model) => model.source === source) + inModel)) / models.length,
  };
}
