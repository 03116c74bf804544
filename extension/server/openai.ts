// OpenAI's /v1/completions and /v1/models.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { MOST_TOKENS } from '../completion/completer';
import { cursorOf, linesAbove } from '../completion/cursor';
import {
  probabilityUpTo,
  type Prompt,
  type Segment,
  type StatsSoFar,
  type TextGenerator,
} from '../completion/generator';
import { aroundHole, promptFor } from '../completion/prompt/template';
import { REDACTED, redacted } from '../documents/credentials/redaction';
import type { Engine } from '../engine/engine';
import { type Control, tokensOf } from '../model/infilling';
import type { Stats } from '../speculation/request';
import { parseAs } from '../store/files';
import { sendEvent, sendJson } from './http';
import { NAMES } from './infill';
import { atStop, type Exchange, samplingFields, write } from './writing';

const ONE_PROMPT = 'expected a string, or a list of one string';

/** Fields that would change the form of the answer are refused. Those that only shape sampling, such as `top_p`, are passed over. */
const requestSchema = z.object({
  ...samplingFields,
  prompt: z.union([z.string(), z.tuple([z.string()]).transform(([only]) => only)], ONE_PROMPT),
  suffix: z.string().nullish(),
  max_tokens: z.number().int().min(0).nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  token_healing: z.boolean().default(false),
  token_probabilities: z.boolean().default(false),
  n: z.literal(1, 'only 1 is supported').nullish(),
  best_of: z.literal(1, 'only 1 is supported').nullish(),
  echo: z.literal(false, 'it is not supported').nullish(),
  logprobs: z.literal(false, 'it is not supported').nullish(),
});
const USUAL_TOKENS = 16;

/** Editors build infilling prompts themselves, so here a text that spells a control token is that token. */
function parseControls(text: string, { infilling }: TextGenerator): Segment[] {
  const spellings = Object.entries(infilling?.spellings ?? {}) as [Control, string][];
  return text.split(/(<[^<>\s]+>)/).map((part) => {
    const control = spellings.find(([, spelling]) => spelling === part)?.[0];
    return control ? { control } : part;
  });
}

/** The two sides of a prompt that spells a hole in the usual order, and nothing else. */
function sidesOf(spelt: readonly Segment[]): [prefix: string, suffix: string] | undefined {
  const shape = spelt.map((part) => (typeof part === 'object' && 'control' in part ? part.control : 'text'));
  const texts = ['', '', '', ''];
  spelt.forEach((part, index) => {
    if (typeof part === 'string') texts[shape.slice(0, index).filter((kind) => kind !== 'text').length] += part;
  });
  const isHole = shape.filter((kind) => kind !== 'text').join() === 'prefix,suffix,middle' && !texts[0] && !texts[3];
  return isHole ? [texts[1], texts[2]] : undefined;
}

/**
 * A request for a hole is an editor's. Those send far more than a CPU can prefill in time, and in their template each
 * keystroke would have the suffix prefilled again. The anchored one leaves out the rest of the line, so it needs none there.
 */
function promptAtHole({ completer, options }: Engine, prefix: string, suffix: string, heal: boolean): Prompt {
  const { contextSize, generator } = completer.prompter;
  const whole = { ...cursorOf({ path: NAMES.file, prefix, suffix }), isSliding: true };
  const [cursor, frame] = completer.prompter.fitLine(whole, completer.prompter.frameAt(whole, []));
  if (suffix && generator.infilling && options.template === 'anchored' && !cursor.lineAfter)
    return promptFor(cursor, frame, NAMES, 'anchored', generator);
  const text = prefix + suffix;
  const [before, after] =
    text.length < contextSize * 16 && generator.countTokens(text) <= contextSize
      ? [redacted(text, 0, prefix.length), redacted(text, prefix.length)]
      : [linesAbove(cursor, frame.start) + cursor.lineBefore, cursor.lineAfter + frame.suffix];
  return { segments: suffix && generator.infilling ? aroundHole(generator.infilling, before, after) : [before], heal };
}

function promptOf({ prompt, suffix, token_healing: heal }: z.infer<typeof requestSchema>, engine: Engine): Prompt {
  const segments = parseControls(prompt, engine.generator);
  // Some clients that spell the controls themselves send an empty suffix too.
  if (suffix || (suffix === '' && segments.every((part) => typeof part === 'string')))
    return promptAtHole(engine, prompt, suffix, heal);
  // Foredraft's own client heals, and has chosen its template itself.
  const sides = heal ? undefined : sidesOf(segments);
  return sides ? promptAtHole(engine, sides[0], sides[1] || '\n', heal) : { segments, heal };
}

function usageOf({ promptTokens, reusedTokens, generatedTokens, drafted, accepted }: Stats): object {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: generatedTokens,
    total_tokens: promptTokens + generatedTokens,
    prompt_tokens_details: { cached_tokens: reusedTokens },
    completion_tokens_details: { accepted_prediction_tokens: accepted, rejected_prediction_tokens: drafted - accepted },
  };
}

/** The probability of the first line that has text, its end included. */
function confidenceOf({ tokens }: StatsSoFar): number {
  const firstLine = /^[^]*?\S.*\n/.exec(tokens.map(({ text }) => text).join(''));
  return probabilityUpTo(tokens, firstLine?.[0].length) ?? 1;
}

export async function completions(exchange: Exchange): Promise<void> {
  const { engine, response } = exchange;
  const asked = parseAs(requestSchema, exchange.body, 'Bad request');
  const { temperature, seed } = engine.options;
  const lead = {
    id: `cmpl-${randomUUID()}`,
    object: 'text_completion',
    created: Math.floor(Date.now() / 1000),
    model: engine.models.manifest.source,
  };
  let [sentLength, sentTokens] = [0, 0];
  const answer = (text: string, reason: string | null, soFar?: StatsSoFar): object => {
    sentLength += text.length;
    const tokens = soFar?.tokens.slice(sentTokens).filter(({ offset }) => offset < sentLength) ?? [];
    sentTokens += tokens.length;
    return {
      ...lead,
      choices: [{ text, index: 0, logprobs: null, finish_reason: reason }],
      ...(soFar && { stats: soFar.stats, confidence: confidenceOf(soFar) }),
      ...(asked.token_probabilities && { tokens: tokens.map(({ text, probability }) => ({ text, probability })) }),
    };
  };
  const request = {
    prompt: promptOf(asked, engine),
    maxTokens: asked.max_tokens ?? (asked.suffix == null ? USUAL_TOKENS : MOST_TOKENS.block),
    sampling: { temperature: asked.temperature ?? temperature, seed: asked.seed ?? seed },
  };
  const onPiece = (piece: string, soFar?: StatsSoFar): void => sendEvent(response, answer(piece, null, soFar));
  const written = await write(
    exchange,
    request,
    [atStop([...asked.stop, REDACTED])],
    asked.stream ? onPiece : undefined,
  );
  const { text, rest, finish, stats } = written;
  const reason = finish === 'length' ? 'length' : 'stop';
  if (!asked.stream) return sendJson(response, { ...answer(text, reason, written), usage: usageOf(stats) });
  sendEvent(response, answer(rest, reason, written));
  if (asked.stream_options?.include_usage)
    sendEvent(response, { ...lead, choices: [], usage: usageOf(stats), stats, confidence: confidenceOf(written) });
  sendEvent(response, '[DONE]');
  response.end();
}

export function modelList({ models: { manifest }, generator }: Engine): object {
  const model = {
    id: manifest.source,
    object: 'model',
    created: Math.floor(performance.timeOrigin / 1000),
    owned_by: 'foredraft',
    max_model_len: generator.contextLength,
    control_tokens: tokensOf(generator.infilling),
  };
  return { object: 'list', data: [model] };
}
