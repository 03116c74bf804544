import { LRUCache } from 'lru-cache';
import type { Prompt, TextGenerator, TextRequest, TextResult, TraceToken } from '../completion/generator';
import { InputError } from '../errors';
import { keepingTo } from '../model/constraint';
import { heal, type Healing } from '../model/healing';
import { type InfillTemplate, templateOf } from '../model/infilling';
import { textOf, type Tokenizer } from '../model/tokenizer';
import { WIDEST_DRAFT } from '../speculation/controller/controller';
import type { Speculator } from '../speculation/drafter';
import { range, sharedPrefixLength } from '../speculation/model';
import type { GenerationRequest, GenerationResult, PassRecord, Rules } from '../speculation/request';
import { Sampler } from '../speculation/sampler';
import type { Scheduler } from '../speculation/scheduler';

const CACHED_CHARACTERS = 1 << 20;
/** A text with more characters than this for each token of the context cannot fit, and is refused uncounted. */
const MOST_CHARACTERS_A_TOKEN = 32;

/** Turns text into tokens for the scheduler, and its tokens back into text. */
export class LocalGenerator implements TextGenerator {
  readonly infilling: InfillTemplate | undefined;
  readonly contextLength: number;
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

  async generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult> {
    const { tokenizer, scheduler, speculator } = this;
    const { prompt, bytes: healed, allowed } = this.tokensOf(request.prompt);
    if (prompt.length >= this.contextLength) this.refuseAsTooLong(`${prompt.length} tokens`);
    const room = this.isBackground ? Infinity : scheduler.target.cache.mostTokens - WIDEST_DRAFT;
    if (prompt.length >= room)
      throw new InputError(
        `The prompt has ${prompt.length} tokens, and the memory limit leaves room for ${room}, output included.`,
      );
    const textFrom = (output: readonly number[]): string => textOf(tokenizer.bytesOf(output).slice(healed.length));
    const named: Rules['allowed'] = (output) => {
      const owedBytes = Math.max(0, healed.length - tokenizer.bytesOf(output).length);
      return keepingTo(request.allowedNames?.(textFrom(output)) ?? [], allowed(output), owedBytes, tokenizer);
    };
    const forced = request.forced === undefined ? undefined : this.encode(request.forced);
    const next: Rules['allowed'] = ({ length }) => (length < forced!.length ? [forced![length]] : undefined);
    const constraint = forced ? next : request.allowedNames ? named : allowed;
    const rules: Rules = {
      maxTokens: Math.min(request.maxTokens, Math.min(this.contextLength, room) - prompt.length),
      allowed: request.avoid?.length ? avoiding(request.avoid, constraint, tokenizer.pieces.length) : constraint,
      weighed: allowed,
      isStop: (token) => !tokenizer.isText(token) || this.endTokens.includes(token),
      isComplete: (output) => request.isComplete?.(textFrom(output)) ?? false,
    };
    const { path, nearby = [], deleted = [] } = request.hints ?? {};
    const encodeAll = (texts: readonly string[]): number[][] =>
      speculator.drafters.lookups.length > 0 ? texts.map((text) => this.encode(text)) : [];
    const hints = { path, nearby: encodeAll(nearby), deleted: encodeAll(deleted) };
    const onOutput: GenerationRequest['onOutput'] =
      request.onText &&
      ((soFar): void =>
        request.onText!(textFrom(soFar.output), { stats: soFar.stats, confidence: confidenceOf(soFar, textFrom) }));
    const sampler = new Sampler(request.sampling);
    const generation =
      request.maxTokens === 0
        ? await scheduler.readAhead(prompt, speculator, signal)
        : await scheduler.generate(
            { prompt, rules, sampler, hints, onOutput, isBackground: this.isBackground },
            speculator,
            signal,
          );
    const { output, finish, stats } = generation;
    return {
      text: textFrom(output),
      tokens: output,
      finish,
      stats,
      trace: this.traceOf(generation),
      confidence: confidenceOf(generation, textFrom),
    };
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

  private tokensOf({ segments, heal: isHealed }: Prompt): Healing {
    const { tokenizer } = this;
    const parts: (string | number)[] = [...tokenizer.startTokens];
    for (const segment of segments) {
      if (typeof segment !== 'string')
        parts.push(tokenizer.controlIds.get(this.infilling!.spellings[segment.control]!)!);
      else parts.push(typeof parts.at(-1) === 'string' ? parts.pop()! + segment : segment);
    }
    const tokens = parts.flatMap((part) => (typeof part === 'string' ? this.encode(part) : part));
    const lead = this.endTokens[0] ?? 0;
    if (!isHealed) return { prompt: tokens.length > 0 ? tokens : [lead], bytes: '', allowed: () => undefined };
    // Healing leaves the first token alone, so a prompt of a few tokens gets one in front.
    const isShort = tokens.length <= 2 && (tokens.length === 0 || tokenizer.isText(tokens[0]));
    return heal(tokenizer, isShort ? [lead, ...tokens] : tokens);
  }

  private traceOf({ passes }: GenerationResult): TraceToken[][] {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    const bytesOf = (token: number): Buffer => Buffer.from(this.tokenizer.bytesOf([token]), 'latin1');
    return passes.map(({ drafts, own, probabilities }: PassRecord) => {
      const written = [
        ...drafts.filter((draft) => draft.accepted),
        ...(own === undefined ? [] : [{ token: own, drafter: undefined, depth: undefined }]),
      ];
      return [
        ...written.map(({ token, drafter, depth }, i) => ({
          text: decoder.decode(bytesOf(token), { stream: true }),
          drafter,
          depth,
          probability: probabilities[i],
        })),
        ...drafts
          .filter((draft) => !draft.accepted)
          .map(({ token, drafter, depth }) => ({ text: bytesOf(token).toString(), drafter, depth })),
      ];
    });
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

function confidenceOf(
  { output, passes }: Pick<GenerationResult, 'output' | 'passes'>,
  textFrom: (output: readonly number[]) => string,
): number {
  let confidence = 1;
  for (const [index, probability] of passes.flatMap((pass) => pass.probabilities).entries()) {
    confidence *= probability;
    if (/\S.*\n/.test(textFrom(output.slice(0, index + 1)))) break;
  }
  return confidence;
}
