import * as z from 'zod';
import type { Stats } from '../speculation/request';
import { ALTERNATIVES, entriesSchema, logprobsSchema, type ServedToken } from './logprobs';

/** One request, in no engine's words. */
export interface Ask {
  model: string;
  prompt: string;
  maxTokens: number;
  temperature: number;
  seed?: number;
  /** Whether the prompt's end is to be healed by the server. */
  heal: boolean;
  /** The text that the output should start with. */
  start: string;
  /** Nothing after a line feed is wanted. */
  isOneLine: boolean;
  wantsProbabilities: boolean;
}

/** One event of a reply, in no engine's words. */
export interface Chunk {
  text: string;
  finish?: 'stop' | 'length' | 'aborted';
  /** Totals so far. */
  stats?: Partial<Stats>;
  /** The tokens of this text, where their probabilities are given. */
  tokens?: ServedToken[];
}

export interface Dialect {
  path: string;
  body(ask: Ask): object;
  chunk: z.ZodType<Chunk>;
  /** When the engine's probabilities can be trusted. While they draft, some engines give 1 for each accepted token. */
  probabilities?: 'always' | 'without drafts';
  /** The engine counts drafts in every event, not only in the last. */
  countsAsItGoes?: boolean;
  /** The engine's Prometheus counters of all requests. */
  metrics?: { path: string; drafted: string; accepted: string };
}

const count = z.number().nonnegative();
/** A figure that is missing or odd is no reason to lose a suggestion. */
const maybe = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);

function finishOf(reason: string | null | undefined): Chunk['finish'] {
  if (!reason) return undefined;
  return reason === 'length' ? 'length' : /^(abort|error|cancel|timeout)/.test(reason) ? 'aborted' : 'stop';
}

const openAiSchema = z.looseObject({
  choices: z.array(
    z.looseObject({ text: z.string().nullish(), finish_reason: z.string().nullish(), logprobs: maybe(logprobsSchema) }),
  ),
  usage: maybe(
    z.object({
      prompt_tokens: maybe(count),
      completion_tokens: maybe(count),
      prompt_tokens_details: maybe(z.object({ cached_tokens: count })),
    }),
  ),
  tokens: maybe(z.array(z.object({ text: z.string(), probability: count }))),
});

/** OpenAI's chunks, with the stats that `extra` finds in them. */
function openAiChunk(extra?: z.ZodType<Partial<Stats>>): z.ZodType<Chunk> {
  return openAiSchema.transform((event) => ({
    text: event.choices[0]?.text ?? '',
    finish: finishOf(event.choices[0]?.finish_reason),
    tokens: event.choices[0]?.logprobs ?? event.tokens,
    stats: {
      promptTokens: event.usage?.prompt_tokens,
      reusedTokens: event.usage?.prompt_tokens_details?.cached_tokens,
      generatedTokens: event.usage?.completion_tokens,
      ...extra?.safeParse(event).data,
    },
  }));
}

/** Most engines count a request's drafts only in its last event. They reach it for a line by stopping there themselves. */
function openAiBody({ model, prompt, maxTokens, temperature, seed, isOneLine }: Ask): object {
  const stream = { stream: true, stream_options: { include_usage: true } };
  return { model, prompt, max_tokens: maxTokens, temperature, seed, stop: isOneLine ? ['\n'] : undefined, ...stream };
}

function logprobsFor({ wantsProbabilities }: Ask): object {
  return wantsProbabilities ? { logprobs: ALTERNATIVES } : {};
}

/** vLLM's additions, which SGLang and TensorRT-LLM share. A checkpoint's own defaults may penalize repeats. */
function vllmBody(ask: Ask): object {
  return {
    ...openAiBody(ask),
    stream_options: { include_usage: true, continuous_usage_stats: true },
    skip_special_tokens: false,
    repetition_penalty: 1,
  };
}

/** A grammar in GBNF for any text that begins with `start`. */
function grammarFrom(start: string): string {
  const escaped = [...start].map((character) => `\\U${character.codePointAt(0)!.toString(16).padStart(8, '0')}`);
  return `root ::= "${escaped.join('')}" .*`;
}

const draftCounts = z.object({ drafted: count, accepted: count });
const COMPLETIONS = '/v1/completions';

const dialects = {
  foredraft: {
    path: COMPLETIONS,
    body: (ask) => ({ ...openAiBody(ask), token_healing: ask.heal, token_probabilities: ask.wantsProbabilities }),
    probabilities: 'always',
    chunk: openAiChunk(
      z
        .object({
          stats: draftCounts.extend({
            promptTokens: count,
            reusedTokens: count,
            generatedTokens: count,
            prefillMs: count,
            decodeMs: count,
            passes: count,
            byDrafter: z.record(z.string(), draftCounts),
          }),
        })
        .transform(({ stats }) => stats),
    ),
    countsAsItGoes: true,
  },

  // It leaves a request's own counts out when a stop string ends it, so most stats are server-wide.
  vllm: {
    path: COMPLETIONS,
    body: (ask) => ({ ...vllmBody(ask), ...logprobsFor(ask) }),
    probabilities: 'without drafts',
    chunk: openAiChunk(
      z
        .object({
          metrics: z.object({
            speculative_decoding: z.object({ num_draft_tokens: count, num_accepted_draft_tokens: count }),
          }),
        })
        .transform(({ metrics: { speculative_decoding: counts } }) => ({
          drafted: counts.num_draft_tokens,
          accepted: counts.num_accepted_draft_tokens,
        })),
    ),
    metrics: {
      path: '/metrics',
      drafted: 'vllm:spec_decode_num_draft_tokens_total',
      accepted: 'vllm:spec_decode_num_accepted_tokens_total',
    },
  },

  // Its metrics give acceptance only as gauges, of which no difference can be taken.
  sglang: {
    path: COMPLETIONS,
    body: (ask) => ({ ...vllmBody(ask), ...logprobsFor(ask), return_spec_tokens_details: true }),
    probabilities: 'without drafts',
    chunk: openAiChunk(
      z
        .object({
          sglext: z.object({
            spec_tokens_details: z.object({ spec_num_proposed_drafts: count, spec_num_correct_drafts: count }),
          }),
        })
        .transform(({ sglext: { spec_tokens_details: counts } }) => ({
          drafted: counts.spec_num_proposed_drafts,
          accepted: counts.spec_num_correct_drafts,
        })),
    ),
  },

  // It rejects a request with a field that it does not know.
  'tensorrt-llm': {
    path: COMPLETIONS,
    body: vllmBody,
    chunk: openAiChunk(
      z
        .object({
          choices: z.tuple([
            z.object({
              speculative_decoding: z.object({ total_draft_tokens: count, total_accepted_draft_tokens: count }),
            }),
          ]),
        })
        .transform(({ choices: [{ speculative_decoding: counts }] }) => ({
          drafted: counts.total_draft_tokens,
          accepted: counts.total_accepted_draft_tokens,
        })),
    ),
    metrics: {
      path: '/prometheus/metrics',
      drafted: 'trtllm_spec_decode_num_draft_tokens_total',
      accepted: 'trtllm_spec_decode_num_accepted_tokens_total',
    },
  },

  // Its own route marks special tokens and gives logprobs unasked. Its OpenAI route takes `model` for an adapter.
  tgi: {
    path: '/generate_stream',
    probabilities: 'always',
    body: ({ prompt, maxTokens, temperature, seed }) => ({
      inputs: prompt,
      parameters: {
        max_new_tokens: maxTokens,
        details: true,
        ...(temperature > 0 ? { do_sample: true, temperature, seed } : { do_sample: false }),
      },
    }),
    chunk: z
      .object({
        token: z.object({ text: z.string(), special: z.boolean(), logprob: maybe(z.number()) }),
        index: maybe(count),
        details: z.object({ finish_reason: z.string(), input_length: maybe(count) }).nullish(),
      })
      .transform(({ token, index, details }) => ({
        text: token.special ? '' : token.text,
        finish: token.special ? 'stop' : finishOf(details?.finish_reason),
        tokens: token.logprob === undefined ? undefined : [{ text: token.text, probability: Math.exp(token.logprob) }],
        stats: { promptTokens: details?.input_length, generatedTokens: index },
      })),
  },

  'llama.cpp': {
    probabilities: 'without drafts',
    path: COMPLETIONS,
    body: (ask) => ({
      ...openAiBody({ ...ask, isOneLine: false }),
      ...logprobsFor(ask),
      timings_per_token: true,
      grammar: ask.start ? grammarFrom(ask.start) : undefined,
    }),
    chunk: openAiChunk(
      z
        .object({
          timings: z.object({
            cache_n: count,
            prompt_n: count,
            predicted_n: count,
            draft_n: maybe(count),
            draft_n_accepted: maybe(count),
          }),
        })
        .transform(({ timings }) => ({
          promptTokens: timings.cache_n + timings.prompt_n,
          reusedTokens: timings.cache_n,
          generatedTokens: timings.predicted_n,
          drafted: timings.draft_n,
          accepted: timings.draft_n_accepted,
        })),
    ),
    countsAsItGoes: true,
  },

  // Only its own route can leave out the model's template.
  ollama: {
    path: '/api/generate',
    probabilities: 'always',
    body: ({ model, prompt, maxTokens, temperature, seed, wantsProbabilities }) => ({
      ...(wantsProbabilities && { logprobs: true, top_logprobs: ALTERNATIVES }),
      model,
      prompt,
      raw: true,
      stream: true,
      options: { num_predict: maxTokens, temperature, seed, repeat_penalty: 1 },
    }),
    chunk: z
      .object({
        response: z.string(),
        done: z.boolean(),
        done_reason: maybe(z.string()),
        prompt_eval_count: maybe(count),
        eval_count: maybe(count),
        logprobs: maybe(entriesSchema),
      })
      .transform((event) => ({
        text: event.response,
        tokens: event.logprobs,
        finish: event.done ? finishOf(event.done_reason || 'stop') : undefined,
        stats: { promptTokens: event.prompt_eval_count, generatedTokens: event.eval_count },
      })),
  },

  'lm-studio': {
    path: COMPLETIONS,
    body: (ask) => ({ ...openAiBody(ask), repeat_penalty: 1 }),
    chunk: openAiChunk(
      z
        .object({ stats: z.object({ total_draft_tokens_count: count, accepted_draft_tokens_count: count }) })
        .transform(({ stats }) => ({
          drafted: stats.total_draft_tokens_count,
          accepted: stats.accepted_draft_tokens_count,
        })),
    ),
  },

  // A gateway, or an engine that is none of the above.
  'openai-compatible': { path: COMPLETIONS, body: openAiBody, chunk: openAiChunk() },
} satisfies Record<string, Dialect>;

export type EngineName = keyof typeof dialects;
export const DIALECTS: Record<EngineName, Dialect> = dialects;
