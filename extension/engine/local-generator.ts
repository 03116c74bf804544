import { LRUCache } from 'lru-cache';
import {
  probabilityUpTo,
  type Prompt,
  type Score,
  type Segment,
  type TextGenerator,
  type TextRequest,
  type TextResult,
  type Work,
} from '../completion/generator';
import { InputError } from '../errors';
import { keepingTo } from '../model/constraint';
import { heal, type Healing } from '../model/healing';
import { type InfillTemplate, templateOf } from '../model/infilling';
import { textOf, type Tokenizer } from '../model/tokenizer';
import { WIDEST_DRAFT } from '../speculation/controller/controller';
import type { Speculator } from '../speculation/drafter';
import { range, sharedPrefixLength } from '../speculation/model';
import type { GenerationRequest, Rules } from '../speculation/request';
import { Sampler } from '../speculation/sampler';
import type { Scheduler } from '../speculation/scheduler';
import { score } from '../speculation/scoring';
import { traceOf, writtenTokens } from './written-tokens';

const CACHED_CHARACTERS = 1 << 20;
/** A text with more characters than this for each token of the context cannot fit, and is refused uncounted. */
const MOST_CHARACTERS_A_TOKEN = 32;

/** Turns text into tokens for the scheduler, and its tokens back into text. */
export class LocalGenerator implements TextGenerator {
  readonly infilling: InfillTemplate | undefined;
  readonly contextLength: number;
  readonly givesProbabilities = true;
  private readonly encodings = new LRUCache<string, number[]>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 32,
  });

  constructor(
    private readonly scheduler: Scheduler,
    public speculator: Speculator,
    private readonly tokenizer: Tokenizer,
    /** The model's end-of-text tokens. The first stands in for an empty prompt. */
    private readonly endTokens: readonly number[],
    /** A background generator's prompts are cached apart from those of other generators. */
    private readonly isBackground = false,
  ) {
    this.infilling = templateOf((spelling) => tokenizer.controlIds.has(spelling));
    this.contextLength = scheduler.target.model.contextLength;
  }

  get prefillTokenMs(): number {
    return this.scheduler.target.costs.prefillMs(1);
  }

  countTokens(text: string): number {
    return this.encode(text).length;
  }

  uncachedTokens(prompt: Prompt): number {
    const { prompt: tokens } = this.tokensOf(prompt);
    return tokens.length - this.scheduler.target.cache.cachedLength(tokens);
  }

  async prefill(prompt: Prompt, signal?: AbortSignal): Promise<Work> {
    const { prompt: tokens } = this.tokensOf(prompt);
    this.roomAfter(tokens);
    return this.scheduler.readAhead(tokens, this.speculator, signal);
  }

  async score(text: string, continuation: string, signal?: AbortSignal): Promise<Score> {
    const { prompt } = this.tokensOf({ segments: [text], heal: false });
    const tokens = this.encode(continuation).slice(0, this.roomAfter(prompt));
    const scored = await score(this.scheduler, { prompt, tokens, isBackground: this.isBackground }, signal);
    const probability = scored.finish === 'cancelled' ? 0 : probabilityUpTo(writtenTokens(scored, this.tokenizer, 0));
    return { probability, finish: scored.finish, stats: { ...scored.stats, drafted: 0, accepted: 0, byDrafter: {} } };
  }

  async generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult> {
    if (request.maxTokens === 0) {
      const { finish, stats } = await this.prefill(request.prompt, signal);
      return { text: '', tokens: [], trace: [], finish, stats };
    }
    const { scheduler, speculator, isBackground } = this;
    const tokenizer = request.marks ? this.tokenizer.spelling(request.marks) : this.tokenizer;
    const { leastProbability } = request;
    const { prompt, bytes: healed, allowed } = this.tokensOf(request.prompt);
    const room = this.roomAfter(prompt);
    const textFrom = (output: readonly number[]): string => textOf(tokenizer.bytesOf(output).slice(healed.length));
    const named: Rules['allowed'] = (output) => {
      const owedBytes = Math.max(0, healed.length - tokenizer.bytesOf(output).length);
      return keepingTo(request.allowedNames?.(textFrom(output)) ?? [], allowed(output), owedBytes, tokenizer);
    };
    const constraint = request.allowedNames ? named : allowed;
    const rules: Rules = {
      maxTokens: Math.min(request.maxTokens, room),
      allowed: request.avoid?.length ? avoiding(request.avoid, constraint, tokenizer.pieces.length) : constraint,
      weighed: allowed,
      leastProbability,
      isStop: (token) => !tokenizer.isText(token) || this.endTokens.includes(token),
      isComplete: (output) => request.isComplete?.(textFrom(output)) ?? false,
    };
    const { path, nearby = [], deleted = [], original } = request.hints ?? {};
    const encodeAll = (texts: readonly string[]): number[][] =>
      speculator.drafters.lookups.length > 0 ? texts.map((text) => this.encode(text)) : [];
    const rewrite = original && { outputStart: prompt.length, original: this.encodeSegments(original) };
    const hints = { path, nearby: encodeAll(nearby), deleted: encodeAll(deleted), rewrite };
    const onOutput: GenerationRequest['onOutput'] =
      request.onText &&
      ((soFar): void =>
        request.onText!(textFrom(soFar.output), {
          stats: soFar.stats,
          tokens: writtenTokens(soFar, tokenizer, healed.length),
        }));
    const sampler = new Sampler(request.sampling);
    const generation = await scheduler.generate(
      { prompt, rules, sampler, hints, onOutput, isBackground },
      speculator,
      signal,
    );
    return {
      text: textFrom(generation.output),
      tokens: writtenTokens(generation, tokenizer, healed.length),
      finish: generation.finish,
      stats: generation.stats,
      trace: traceOf(generation, tokenizer),
    };
  }

  /** How many tokens may follow the prompt. A prompt that leaves room for none is refused. */
  private roomAfter({ length }: readonly number[]): number {
    if (length >= this.contextLength) this.refuseAsTooLong(`${length} tokens`);
    const room = this.isBackground ? Infinity : this.scheduler.target.cache.mostTokens - WIDEST_DRAFT;
    if (length >= room)
      throw new InputError(
        `The prompt has ${length} tokens, and the memory limit leaves room for ${room}, output included.`,
      );
    return Math.min(this.contextLength, room) - length;
  }

  private refuseAsTooLong(size: string): never {
    throw new InputError(
      `The prompt has ${size}, and the model's context holds ${this.contextLength} tokens, output included.`,
    );
  }

  private encode(text: string): number[] {
    if (text.length > this.contextLength * MOST_CHARACTERS_A_TOKEN + 32_000)
      this.refuseAsTooLong(`${text.length} characters`);
    let tokens = this.encodings.get(text);
    if (!tokens) this.encodings.set(text, (tokens = this.tokenizer.encode(text)));
    return tokens;
  }

  private encodeSegments(segments: readonly Segment[]): number[] {
    const parts: (string | number)[] = [];
    for (const segment of segments) {
      const part = typeof segment === 'string' ? segment : this.tokenOf(segment);
      parts.push(typeof part === 'string' && typeof parts.at(-1) === 'string' ? `${parts.pop()}${part}` : part);
    }
    return parts.flatMap((part) => (typeof part === 'string' ? this.encode(part) : part));
  }

  private tokenOf(segment: Exclude<Segment, string>): number | string {
    const spelling = 'mark' in segment ? segment.mark : this.infilling!.spellings[segment.control]!;
    return this.tokenizer.controlIds.get(spelling) ?? spelling;
  }

  private tokensOf({ segments, heal: isHealed }: Prompt): Healing {
    const { tokenizer } = this;
    const tokens = [...tokenizer.startTokens, ...this.encodeSegments(segments)];
    const lead = this.endTokens[0] ?? 0;
    if (!isHealed) return { prompt: tokens.length > 0 ? tokens : [lead], bytes: '', allowed: () => undefined };
    // Healing leaves the first token alone, so a prompt of a few tokens gets one in front.
    const isShort = tokens.length <= 2 && (tokens.length === 0 || tokenizer.isText(tokens[0]));
    return heal(tokenizer, isShort ? [lead, ...tokens] : tokens);
  }
}

/** Forbids the token that would make the output equal one of `starts`, unless no other is allowed. */
function avoiding(
  starts: readonly (readonly number[])[],
  allowed: Rules['allowed'],
  vocabularySize: number,
): Rules['allowed'] {
  return (output) => {
    const permitted = allowed(output);
    const banned = starts.flatMap((start) =>
      start.length === output.length + 1 && sharedPrefixLength(start, output) === output.length ? start.slice(-1) : [],
    );
    const left =
      banned.length > 0 ? (permitted ?? range(0, vocabularySize)).filter((token) => !banned.includes(token)) : [];
    return left.length > 0 ? left : permitted;
  };
}
