import { noStats, type TextRequest, type TextResult } from '../completion/generator';
import { connectToServer } from '../engine/server-completion';
import type { Options } from '../protocol/options';
import { ServerError } from '../remote/errors';
import { estimateTokens, type RemoteGenerator } from '../remote/generator';

const PAUSE_MS = 15_000;

/** The server's model that `editModel` names. Where it fails it writes nothing for a while, and suggestions go on. */
export class ServerEditModel {
  readonly countTokens = estimateTokens;
  private connecting: Promise<RemoteGenerator> | undefined;
  private pausedUntilMs = 0;

  constructor(
    private readonly options: Options,
    private readonly key: string | undefined,
    private readonly onProblem: (problem: string | undefined) => void,
  ) {}

  async generate(request: TextRequest, signal?: AbortSignal): Promise<TextResult> {
    const nothing: TextResult = { text: '', tokens: [], trace: [], finish: 'cancelled', stats: noStats() };
    if (Date.now() < this.pausedUntilMs) return nothing;
    const { options, key } = this;
    try {
      const generator = await (this.connecting ??= connectToServer(
        { ...options, serverModel: options.editModel },
        key,
      ));
      const result = await generator.generate(request, signal);
      const lacks = `The edit model ${options.editModel} is of no use, since the server gives no probabilities.`;
      this.onProblem(generator.givesProbabilities ? undefined : lacks);
      return result;
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      this.onProblem(`The edit model ${options.editModel} gave no answer. ${error.message}`);
      this.pausedUntilMs = Date.now() + PAUSE_MS;
      await this.close();
      return nothing;
    }
  }

  async close(): Promise<void> {
    const { connecting } = this;
    this.connecting = undefined;
    await (await connecting?.catch(() => undefined))?.close();
  }
}
