// llama.cpp's /infill, which llama.vim and llama.vscode call.
import * as z from 'zod';
import { MOST_TOKENS } from '../completion/completer';
import { type Cursor, cursorOf, indentOf, isBlank } from '../completion/cursor';
import { spelledControlAt } from '../completion/fit/extent';
import { loopsInLine } from '../completion/fit/loops';
import { unwantedIn } from '../completion/fit/unwanted';
import { canInfill, type Prompt } from '../completion/generator';
import type { Chunk } from '../completion/prompt/frame';
import { CHUNK_SHARE } from '../completion/prompt/prompter';
import { promptFor } from '../completion/prompt/template';
import { redacted } from '../documents/credentials/redaction';
import type { Engine } from '../engine/engine';
import type { Stats } from '../speculation/request';
import { parseAs } from '../store/files';
import { sendEvent, sendJson } from './http';
import { atStop, type Ending, type Exchange, samplingFields, write } from './writing';

const requestSchema = z.object({
  ...samplingFields,
  input_prefix: z.string(),
  input_suffix: z.string(),
  input_extra: z.array(z.object({ filename: z.string().default('tmp'), text: z.string() })).default([]),
  /** The cursor's line up to the cursor. */
  prompt: z.string().default(''),
  n_predict: z.number().int().default(-1),
  n_indent: z.number().int().default(0),
  t_max_predict_ms: z.number().default(0),
  response_fields: z.array(z.string()).default([]),
});
/** llama.cpp's two ways to ask for a random seed. */
const NO_SEED = [-1, 0xffffffff];
/** The lines by which the request's file is known, and how many of the latest files are searched for them. */
const SAMPLE = { lines: 8, characters: 12, files: 64 };
/** A request names no file. */
export const NAMES = { repository: 'project', file: 'file' };

/** A request names no file, so it is taken to come from the workspace's file that holds its last lines, if one does. */
async function workspaceChunks({ completer, workspace }: Engine, cursor: Cursor): Promise<Chunk[]> {
  const sample = cursor.above.filter((line) => line.trim().length >= SAMPLE.characters).slice(-SAMPLE.lines);
  const source =
    sample.length > 0 &&
    workspace
      .filesNear(NAMES.file)
      .toSorted((a, b) => b.changedMs - a.changedMs)
      .slice(0, SAMPLE.files)
      .find((file) => {
        const text = workspace.read(file);
        return sample.filter((line) => text?.includes(line)).length > sample.length / 2;
      });
  if (!source) return [];
  const placed = { ...cursor, path: source.path };
  await completer.learnNames(placed);
  const { chunks, late } = completer.prompter.frameAt(placed);
  return [...chunks, ...late];
}

/** Editors send far more than a CPU can prefill in time, so the text is cut to the context size, as Foredraft's own prompts are. */
async function promptOf(
  engine: Engine,
  { input_extra: extra }: z.infer<typeof requestSchema>,
  whole: Cursor,
): Promise<{ prompt: Prompt; isCut: boolean }> {
  const { completer, generator, options } = engine;
  const chunks = extra.length > 0 ? [] : await workspaceChunks(engine, whole);
  let room = completer.prompter.contextSize * CHUNK_SHARE;
  for (const { filename, text } of extra.toReversed()) {
    const tokens = text.length > room * 16 ? Infinity : generator.countTokens(text);
    if (tokens > room) continue;
    room -= tokens;
    chunks.unshift({ name: filename, text: redacted(text) });
  }
  const [cursor, frame] = completer.prompter.fitLine(whole, completer.prompter.frameAt(whole, chunks));
  const isCut =
    frame.start > 0 ||
    frame.chunks.length < extra.length ||
    cursor.lineBefore + cursor.lineAfter !== whole.lineBefore + whole.lineAfter ||
    (canInfill(generator) && frame.suffix.trim() !== whole.below.join('\n').trim());
  // The anchored template leaves the rest of the line to filters, which the client does not have.
  return {
    prompt: promptFor(cursor, frame, NAMES, cursor.lineAfter ? 'standard' : options.template, generator),
    isCut,
  };
}

/** Before the first later line that is indented by fewer than `least` characters. */
function atDedent(least: number): Ending {
  return {
    cutAt(text) {
      const lines = text.split('\n');
      const line = lines.findIndex(
        (written, index) => index > 0 && !isBlank(written) && indentOf(written).length < least,
      );
      return line < 0 ? undefined : lines.slice(0, line).join('\n').length + 1;
    },
    settled: (text) => (least > 0 ? text.replace(/(?<=\n)[ \t]+$/, '').length : text.length),
  };
}

/** Before what the editor would never show: a spelt control token, and a line with a loop, a credential or a placeholder. */
function atUnwanted(cursor: Cursor): Ending {
  const wholeLinesOf = (text: string): number => text.lastIndexOf('\n') + 1;
  return {
    cutAt(text) {
      const lines = text.split('\n');
      const upTo = (count: number): string => lines.slice(0, count).join('\n');
      const isUnwanted = (start: string): boolean =>
        loopsInLine(cursor, start) || unwantedIn(cursor, { text: start, replaced: 0 }) !== undefined;
      if (!isUnwanted(text) && !isUnwanted(upTo(-1))) return spelledControlAt(cursor, text);
      return wholeLinesOf(upTo(lines.findIndex((_, index) => isUnwanted(upTo(index + 1))) + 1));
    },
    settled: wholeLinesOf,
  };
}

function timingsOf({
  promptTokens,
  reusedTokens,
  generatedTokens,
  prefillMs,
  decodeMs,
  drafted,
  accepted,
}: Stats): object {
  const rates = (name: string, tokens: number, ms: number): object => ({
    [`${name}_n`]: tokens,
    [`${name}_ms`]: ms,
    [`${name}_per_token_ms`]: tokens > 0 ? ms / tokens : 0,
    [`${name}_per_second`]: ms > 0 ? (1000 * tokens) / ms : 0,
  });
  return {
    cache_n: reusedTokens,
    ...rates('prompt', promptTokens - reusedTokens, prefillMs),
    ...rates('predicted', generatedTokens, decodeMs),
    draft_n: drafted,
    draft_n_accepted: accepted,
  };
}

/** The fields that were asked for, if any were. A nested one, such as `timings/prompt_n`, goes under that whole name. */
function fieldsOf(answer: object, paths: readonly string[]): object {
  const valueAt = (path: string): unknown =>
    path
      .split('/')
      .reduce<unknown>(
        (value, key) =>
          Object.hasOwn(Object(value) as object, key) ? (value as Record<string, unknown>)[key] : undefined,
        answer,
      );
  return paths.length > 0 ? Object.fromEntries(paths.map((path) => [path, valueAt(path)])) : answer;
}

export async function infill(exchange: Exchange): Promise<void> {
  const { engine, response } = exchange;
  const asked = parseAs(requestSchema, exchange.body, 'Bad request');
  const sides = { prefix: asked.input_prefix + asked.prompt, suffix: asked.input_suffix };
  const cursor = { ...cursorOf({ path: NAMES.file, ...sides }), isSliding: true };
  const { prompt, isCut } = await promptOf(engine, asked, cursor);
  const seed = asked.seed ?? engine.options.seed;
  const overtime = new AbortController();
  let firstTextMs: number | undefined;
  const request = {
    prompt,
    maxTokens: asked.n_predict < 0 ? MOST_TOKENS.block : asked.n_predict,
    sampling: {
      temperature: asked.temperature ?? engine.options.temperature,
      seed: NO_SEED.includes(seed!) ? undefined : seed,
    },
    onText(text: string): void {
      const ms = performance.now() - (firstTextMs ??= performance.now());
      if (asked.t_max_predict_ms > 0 && ms > asked.t_max_predict_ms && text.includes('\n')) overtime.abort();
    },
  };
  const onPiece = (content: string): void => sendEvent(response, { index: 0, content, stop: false });
  const endings = [atStop(asked.stop), atDedent(asked.n_indent), atUnwanted(cursor)];
  const written = await write(exchange, request, endings, asked.stream ? onPiece : undefined, overtime.signal);
  const { dropped, finish, stats } = written;
  // A limit may fall inside a word.
  const isBrokenOff = dropped === undefined && finish !== 'stop';
  const [text, rest] = [written.text, written.rest].map((part) =>
    isBrokenOff ? part.replace(/[\p{L}\d_]+$/u, '') : part,
  );
  const word = asked.stop.find((stop) => dropped?.startsWith(stop));
  const answer = {
    index: 0,
    content: asked.stream ? '' : text,
    stop: true,
    stop_type: word ? 'word' : finish === 'stop' ? 'eos' : 'limit',
    stopping_word: word ?? '',
    model: engine.models.manifest.source,
    tokens_predicted: stats.generatedTokens,
    tokens_evaluated: stats.promptTokens,
    tokens_cached: stats.promptTokens + stats.generatedTokens,
    truncated: isCut,
    generation_settings: { n_ctx: engine.generator.contextLength },
    timings: timingsOf(stats),
  };
  if (!asked.stream) return sendJson(response, fieldsOf(answer, asked.response_fields));
  if (rest) onPiece(rest);
  sendEvent(response, answer);
  response.end();
}
