import { Controller } from './controller/controller';
import type { Speculator } from './drafter';
import type { GenerationResult } from './request';
import { Sampler } from './sampler';
import type { Scheduler } from './scheduler';

/** A longer text takes several passes. */
const TOKENS_A_PASS = 64;

/** Has the target "generate" `tokens` after the prompt, with all of them as the draft. The passes hold their probabilities. */
export function score(
  scheduler: Scheduler,
  { prompt, tokens, isBackground }: { prompt: readonly number[]; tokens: readonly number[]; isBackground: boolean },
  signal?: AbortSignal,
): Promise<GenerationResult> {
  const speculator: Speculator = {
    drafters: {
      lookups: [{ name: 'given', propose: ({ length }) => [{ token: tokens[length - prompt.length], chance: 1 }] }],
    },
    controller: new Controller(scheduler.target.costs, {
      length: TOKENS_A_PASS,
      branches: false,
      insistOnModel: false,
    }),
  };
  const rules = {
    maxTokens: tokens.length,
    allowed: ({ length }: readonly number[]) => [tokens[length]],
    weighed: () => undefined,
    isStop: () => false,
    isComplete: () => false,
  };
  const hints = { nearby: [], deleted: [] };
  return scheduler.generate(
    { prompt, rules, sampler: new Sampler({ temperature: 0 }), hints, isBackground },
    speculator,
    signal,
  );
}
