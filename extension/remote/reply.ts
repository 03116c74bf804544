import { probabilityUpTo, type TextRequest, type WrittenToken } from '../completion/generator';
import type { Finish, Stats } from '../speculation/request';
import type { Connection } from './connection';
import type { Ask, Chunk, Dialect } from './dialects';
import { DONE } from './events';
import { probabilityGiven, type ServedToken } from './logprobs';
import { controlAt, unescape } from './spelling';

/** Stats follow the last text at once. A server that holds the connection open instead is not waited for. */
const TRAILER_MS = 100;
/** Bounds the text of a server that ignores its limit of tokens. */
const MOST_CHARACTERS_A_TOKEN = 128;

/** One streamed answer, as far as it has been read. */
export class Reply {
  /** Without the start that was asked for. */
  text = '';
  finish: Finish | undefined;
  /** The model did not write the start that was asked for, so its text continues another prompt. */
  hasStrayed = false;
  readonly tokens: WrittenToken[] = [];
  /** Some text came without the probabilities of its tokens. */
  lacksProbabilities = false;
  /** The server's own stats. */
  readonly stats: Partial<Stats> = {};
  /** Events with text. */
  pieces = 0;
  firstEventMs: number | undefined;
  private written = '';
  /** The server ended it, so only stats follow. */
  private isWhole = false;

  constructor(
    private readonly ask: Ask,
    private readonly request: Pick<TextRequest, 'isComplete' | 'onText' | 'leastProbability' | 'marks'>,
  ) {}

  async read(connection: Connection, dialect: Dialect, cancel?: AbortSignal): Promise<this> {
    const trailer = new AbortController();
    const signal = cancel ? AbortSignal.any([cancel, trailer.signal]) : trailer.signal;
    const call = { path: dialect.path, body: dialect.body(this.ask), prompt: this.ask.prompt, signal };
    let timer: NodeJS.Timeout | undefined;
    try {
      for await (const event of connection.events(call)) {
        signal.throwIfAborted();
        this.firstEventMs ??= performance.now();
        const chunk: Chunk | undefined =
          event === DONE ? { text: '', finish: 'stop' } : dialect.chunk.safeParse(event).data;
        if (!chunk) throw connection.notUnderstood();
        if (chunk.finish === 'aborted') throw connection.cutShort();
        this.record(chunk);
        if (this.isWhole && !this.hasStrayed) timer ??= setTimeout(() => trailer.abort(), TRAILER_MS);
        else if (this.finish) break;
      }
    } catch (error) {
      if (!this.finish && !cancel?.aborted) throw error;
    } finally {
      clearTimeout(timer);
    }
    if (cancel?.aborted) this.finish ??= 'cancelled';
    if (!this.finish) throw connection.cutShort();
    return this;
  }

  private get isUnsure(): boolean {
    const { leastProbability = 0 } = this.request;
    return (
      this.ask.wantsProbabilities && !this.lacksProbabilities && (probabilityUpTo(this.tokens) ?? 1) < leastProbability
    );
  }

  /** Takes the tokens of an event's `text`. What the user has typed is certain, however unlikely the model finds it. */
  private weigh(tokens: readonly ServedToken[] | undefined, text: string): void {
    const { start } = this.ask;
    this.lacksProbabilities ||= tokens === undefined;
    let at = this.written.length;
    for (const token of tokens ?? []) {
      const typed = start.slice(at);
      const offset = Math.max(0, at - start.length);
      this.tokens.push({ text: token.text.slice(typed.length), offset, probability: probabilityGiven(typed, token) });
      at = Math.min(at + token.text.length, this.written.length + text.length);
    }
  }

  private record({ text, finish, stats = {}, tokens }: Chunk): void {
    Object.assign(this.stats, Object.fromEntries(Object.entries(stats).filter(([, value]) => value !== undefined)));
    this.isWhole ||= finish !== undefined;
    if (this.finish) return;

    const { start, maxTokens } = this.ask;
    if (text) this.weigh(tokens, text);
    if (text) this.pieces++;
    this.written += text;
    if (!this.written.startsWith(start)) {
      this.hasStrayed = !start.startsWith(this.written) || finish !== undefined;
      if (this.hasStrayed) this.finish = 'stop';
      return;
    }

    const output = this.written.slice(start.length);
    const end = controlAt(output, this.request.marks);
    const before = this.text;
    this.text = unescape(end < 0 ? output : output.slice(0, end));
    const hasGrown = this.text !== before;
    if (end >= 0 || finish === 'stop') this.finish = 'stop';
    else if (hasGrown && this.request.isComplete?.(this.text)) this.finish = 'complete';
    else if (hasGrown && this.isUnsure) this.finish = 'unsure';
    else if (finish || output.length > maxTokens * MOST_CHARACTERS_A_TOKEN) this.finish = 'length';
    else if (hasGrown) this.request.onText?.(this.text);
  }
}
