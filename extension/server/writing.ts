import type { ServerResponse } from 'node:http';
import * as z from 'zod';
import type { StatsSoFar, TextRequest, TextResult } from '../completion/generator';
import type { Engine } from '../engine/engine';

/** A request that has got its place. */
export interface Exchange {
  engine: Engine;
  body: unknown;
  response: ServerResponse;
  /** Generates, until the client leaves or `signal` fires. */
  generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult>;
}

/** A stream gets an empty piece this often, so that a long prefill or a wait for room does not look like a hang. */
const HEARTBEAT_MS = 1000;

/** Fields of either API that shape sampling. They are accepted, and change nothing. */
export const IGNORED_FIELDS = [
  'logit_bias',
  'frequency_penalty',
  'presence_penalty',
  'repeat_penalty',
  'repetition_penalty',
  'top_p',
  'top_k',
  'min_p',
  'typical_p',
  'samplers',
  'grammar',
];

/** The fields that both APIs have. */
export const samplingFields = {
  temperature: z.number().min(0).max(100).nullish(),
  // Some clients draw a seed of 64 bits.
  seed: z.number().refine(Number.isInteger, 'expected a whole number').nullish(),
  stop: z
    .union([z.string(), z.array(z.string())], 'expected a string, or a list of strings')
    .nullish()
    .transform((stop) => [stop ?? []].flat())
    .refine((stops) => stops.length <= 64, 'at most 64 stop strings are supported')
    .refine((stops) => stops.every((stop) => stop.length <= 256), 'a stop string may have at most 256 characters')
    .transform((stops) => stops.filter(Boolean)),
  stream: z.boolean().nullish(),
};

/** Where a text is to be cut. */
export interface Ending {
  /** The length to keep, once that is known. */
  cutAt(text: string): number | undefined;
  /** How much of an unfinished text may be streamed, since no later cut can take it back. */
  settled(text: string): number;
}

export function atStop(stops: readonly string[]): Ending {
  const longest = Math.max(0, ...stops.map((stop) => stop.length));
  return {
    cutAt(text) {
      const places = stops.map((stop) => text.indexOf(stop)).filter((place) => place >= 0);
      return places.length > 0 ? Math.min(...places) : undefined;
    },
    settled(text) {
      let length = Math.max(0, text.length - longest);
      while (length < text.length && !stops.some((stop) => stop.startsWith(text.slice(length)))) length++;
      return length;
    },
  };
}

export interface Written extends TextResult {
  /** The end of `text` that `onPiece` has not heard. */
  rest: string;
  /** What followed the cut, if there was one. */
  dropped?: string;
}

/** Generates up to the first of the endings, and passes on each piece as soon as it is sure to stay. */
export async function write(
  exchange: Exchange,
  request: TextRequest,
  endings: readonly Ending[],
  onPiece?: (piece: string, soFar?: StatsSoFar) => void,
  signal?: AbortSignal,
): Promise<Written> {
  const cutAt = (text: string): number => Math.min(...endings.map((ending) => ending.cutAt(text) ?? Infinity));
  let sent = 0;
  const onText = (text: string, soFar?: StatsSoFar): void => {
    request.onText?.(text);
    const end = Math.min(...endings.map((ending) => ending.settled(text)));
    if (!onPiece || end <= sent) return;
    onPiece(text.slice(sent, end), soFar);
    sent = end;
  };
  const beating = onPiece && setInterval(() => onPiece(''), HEARTBEAT_MS);
  const result = await exchange
    .generate({ ...request, isComplete: (text) => cutAt(text) < Infinity, onText }, signal)
    .finally(() => clearInterval(beating));
  const cut = cutAt(result.text);
  const text = result.text.slice(0, cut);
  return { ...result, text, rest: text.slice(sent), dropped: cut < Infinity ? result.text.slice(cut) : undefined };
}
