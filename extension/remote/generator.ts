import {
  noStats,
  probabilityUpTo,
  type Prompt,
  type Score,
  type TextGenerator,
  type TextRequest,
  type TextResult,
  type Work,
} from '../completion/generator';
import { INFILL_TEMPLATES, type InfillTemplate, type TemplateName, templateOf, tokensOf } from '../model/infilling';
import type { Stats } from '../speculation/request';
import { Connection, type ConnectionOptions } from './connection';
import { type Ask, type Dialect, DIALECTS } from './dialects';
import { discover, type Served, type Wanted } from './discovery';
import { ServerError } from './errors';
import { healedEnds } from './healing';
import { KeepLoaded } from './keep-loaded';
import { ServerCounts } from './metrics';
import { Reply } from './reply';
import { spell } from './spelling';

export interface ServerOptions extends ConnectionOptions, Wanted {
  /** `auto` goes by what the server says, or else by the model's name. */
  infill: 'auto' | TemplateName | 'none';
}

type DraftStats = Pick<Stats, 'drafted' | 'accepted' | 'byDrafter' | 'draftCounts'>;

/** Short runs of letters or of punctuation, a line's indentation, and any other character by itself. */
const TOKEN = / ?[A-Za-z][a-z]{0,7}(?:(?<![a-z])[A-Z]{1,2}(?![a-z]))?| ?[!-/:-@[-`{-~]{1,2}|\s{1,16}|[^]/g;

export function estimateTokens(text: string): number {
  return text.match(TOKEN)?.length ?? 0;
}

/** Writes text on another engine's server. */
export class RemoteGenerator implements TextGenerator {
  readonly engine: string;
  readonly model: string;
  readonly cloudHost: string | undefined;
  readonly infilling: InfillTemplate | undefined;
  readonly contextLength: number;
  /** The server's cache cannot be seen from here, so every prompt counts as cached and gets the full context size. */
  readonly prefillTokenMs = 0;
  /** False from when the server is seen to draft, to leave probabilities out, or to refuse a request for them. */
  givesProbabilities: boolean;
  private readonly dialect: Dialect;
  private readonly keepLoaded: KeepLoaded | undefined;
  private readonly serverCounts: ServerCounts | undefined;
  /** llama.cpp leaves its counters out until a request has drafted something. */
  private hasCountedDrafts = false;

  /** Fails with a ServerError, with an InputError for a malformed address or key, or with the signal's reason. */
  static async connect(options: ServerOptions, signal?: AbortSignal): Promise<RemoteGenerator> {
    const connection = new Connection(options);
    try {
      return new RemoteGenerator(connection, await discover(connection, options, signal), options);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  private constructor(
    private readonly connection: Connection,
    private readonly served: Served,
    options: ServerOptions,
  ) {
    const { infill } = options;
    if (served.engine === 'ollama') this.keepLoaded = new KeepLoaded(options, served.model);
    ({ engine: this.engine, model: this.model, cloudHost: this.cloudHost, contextLength: this.contextLength } = served);
    this.infilling =
      infill === 'auto'
        ? templateOf((spelling) => served.controlTokens.includes(spelling))
        : INFILL_TEMPLATES.find(({ name }) => name === infill);
    this.dialect = DIALECTS[served.engine];
    this.givesProbabilities = this.dialect.probabilities !== undefined;
    this.serverCounts = this.dialect.metrics && new ServerCounts(connection, this.dialect.metrics);
  }

  /** Resolves once a server that loads models on demand has this one. */
  async awaitModel(): Promise<void> {
    await this.keepLoaded?.ask();
  }

  countTokens(text: string): number {
    return estimateTokens(text);
  }

  uncachedTokens(): number {
    return 0;
  }

  /** Only Foredraft's own server can be asked to prefill without writing. */
  async prefill(prompt: Prompt, signal?: AbortSignal): Promise<Work> {
    void this.awaitModel();
    if (this.served.engine !== 'foredraft') return { finish: 'length', stats: noStats() };
    return this.ask({ prompt, maxTokens: 0, sampling: { temperature: 0 } }, false, signal);
  }

  /** A server cannot be told what to write. It writes freely, and a text that it does not write has no chance. */
  async score(prompt: string, text: string, signal?: AbortSignal): Promise<Score> {
    const request = {
      prompt: { segments: [prompt], heal: false },
      maxTokens: text.length,
      sampling: { temperature: 0 },
      isComplete: (written: string) => written === text || !text.startsWith(written),
    };
    const result = await this.generate(request, signal);
    return { ...result, probability: result.text.startsWith(text) ? probabilityUpTo(result.tokens, text.length) : 0 };
  }

  async generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult> {
    void this.awaitModel();
    try {
      return await this.ask(request, this.givesProbabilities, signal);
    } catch (error) {
      // Some ways of drafting cannot give probabilities, and the engine then rejects the request.
      const mayRefuseThem = this.givesProbabilities && this.dialect.probabilities === 'without drafts';
      if (!(mayRefuseThem && error instanceof ServerError && error.status === 400)) throw error;
      const result = await this.ask(request, false, signal);
      this.givesProbabilities = false;
      return result;
    }
  }

  private async ask(request: TextRequest, wantsProbabilities: boolean, signal?: AbortSignal): Promise<TextResult> {
    const startMs = performance.now();
    const { segments, heal } = request.prompt;
    const isOwn = this.served.engine === 'foredraft';
    // Several engines refuse an empty prompt.
    const prompt = spell(segments, [...this.served.controlTokens, ...tokensOf(this.infilling)], this.infilling) || '\n';
    const promptTokens = this.countTokens(prompt);
    const askFor = (start: string): Ask => ({
      ...request.sampling,
      model: this.model,
      prompt: prompt.slice(0, prompt.length - start.length),
      maxTokens: Math.min(request.maxTokens, Math.max(1, this.contextLength - promptTokens)),
      heal,
      wantsProbabilities,
      start,
      isOneLine: !start.includes('\n') && ['\n', 'x\n'].every((text) => request.isComplete?.(text)),
    });
    const ends = heal && !isOwn ? healedEnds(prompt, this.infilling?.spellings.middle) : [];
    let reply = new Reply(askFor(''), request);
    for (const start of [...ends, '']) {
      reply = await new Reply(askFor(start), request).read(this.connection, this.dialect, signal);
      if (!reply.hasStrayed) break;
    }
    const stats = this.statsOf(reply, promptTokens, startMs);
    const hasDrafted = this.dialect.probabilities === 'without drafts' && stats.drafted > 0;
    if (wantsProbabilities && (reply.lacksProbabilities || hasDrafted)) this.givesProbabilities = false;
    const tokens = wantsProbabilities && this.givesProbabilities ? reply.tokens : [];
    return { text: reply.text, tokens, finish: reply.finish!, stats, trace: [] };
  }

  /** Ends its connections, and the requests on them. */
  close(): Promise<void> {
    return this.connection.close();
  }

  /** The server's stats, and for the rest what can be seen from here. */
  private statsOf(reply: Reply, promptTokens: number, startMs: number): Stats {
    const endMs = performance.now();
    const { stats, pieces, firstEventMs = endMs } = reply;
    const drafts = this.draftsOf(reply);
    const generatedTokens = stats.generatedTokens ?? pieces;
    // Each pass gives one token that was no draft. Without such counts, each event is taken for a pass.
    const passes = drafts.draftCounts ? pieces : generatedTokens - drafts.accepted;
    return {
      promptTokens,
      reusedTokens: 0,
      generatedTokens,
      prefillMs: firstEventMs - startMs,
      decodeMs: endMs - firstEventMs,
      passes: reply.firstEventMs === undefined ? 0 : Math.max(1, passes),
      ...drafts,
      ...stats,
    };
  }

  private draftsOf({ stats: { drafted, accepted = 0 }, firstEventMs }: Reply): DraftStats {
    if (drafted !== undefined) {
      this.hasCountedDrafts = true;
      return { drafted, accepted, byDrafter: { server: { drafted, accepted } } };
    }
    const none = { drafted: 0, accepted: 0, byDrafter: {} };
    if (this.hasCountedDrafts && this.dialect.countsAsItGoes) return none;
    const shared = firstEventMs === undefined ? undefined : this.serverCounts?.take();
    return shared
      ? { ...shared, byDrafter: { server: shared }, draftCounts: 'server-wide' }
      : { ...none, draftCounts: 'absent' };
  }
}
