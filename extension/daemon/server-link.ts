import { RelatedCode } from '../completion/prompt/related';
import { Turns } from '../completion/typing/turns';
import { Typing } from '../completion/typing/typing';
import type { Workspace } from '../documents/workspace/workspace';
import { EditPredictor } from '../edits/predictor';
import type { EditModel } from '../edits/sources/model';
import type { Calibrations } from '../engine/calibrations';
import { connectToServer, serverCompleter } from '../engine/server-completion';
import { editFormatOf } from '../protocol/edit-formats';
import type { ServerState } from '../protocol/messages';
import type { Options } from '../protocol/options';
import { ServerError } from '../remote/errors';
import type { RemoteGenerator } from '../remote/generator';
import { CloudRefusal } from '../remote/ollama-models';
import { ServerEditModel } from './server-edit-model';

/** How long a server is left alone after each failure in a row, unless it names a time. */
const PAUSES_MS = [1000, 5000, 15_000, 60_000];

/** Completion on another engine's server. It connects when it is needed, and leaves a failing server alone for a while. */
export class ServerLink {
  state: ServerState = {};
  private connecting: Promise<RemoteGenerator> | undefined;
  private typing: Typing | undefined;
  private predictor: EditPredictor | undefined;
  private failures = 0;
  private pausedUntilMs = 0;
  private readonly turns = new Turns();
  private readonly related: RelatedCode;
  private readonly editModel: (EditModel & { generator: ServerEditModel }) | undefined;

  constructor(
    private options: Options,
    private readonly key: string | undefined,
    workspace: Workspace,
    private readonly calibrations: Calibrations,
  ) {
    this.related = new RelatedCode(workspace);
    const format = editFormatOf(options);
    const onProblem = (editProblem: string | undefined): void => void (this.state = { ...this.state, editProblem });
    this.editModel = format && { generator: new ServerEditModel(options, key, onProblem), format };
  }

  configure(options: Options): void {
    this.options = options;
    this.typing = undefined;
  }

  /** The result of `work`, or undefined if the server failed or is being left alone. `state` then says why. */
  async attempt<T>(work: (typing: Typing) => Promise<T> | T): Promise<T | undefined> {
    if (Date.now() < this.pausedUntilMs) return undefined;
    try {
      return await work(await this.connected());
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      // Several requests may have waited on the one that failed.
      if (Date.now() < this.pausedUntilMs) return undefined;
      const refusedHost = error instanceof CloudRefusal ? error.cloudHost : undefined;
      this.state = { ...this.state, problem: error.message, needsKey: error.kind === 'unauthorized', refusedHost };
      this.pausedUntilMs =
        Date.now() + (error.retryAfterMs ?? PAUSES_MS[Math.min(this.failures++, PAUSES_MS.length - 1)]);
      // What comes back may serve another model.
      if (error.kind !== 'busy' || !this.typing) await this.close();
      return undefined;
    }
  }

  /** Runs an edit's work on the server, in turn with its suggestions. Undefined as for `attempt`. */
  attemptEdit<T>(work: (predictor: EditPredictor, turns: Turns) => Promise<T>): Promise<T | undefined> {
    return this.attempt(async () =>
      work(
        (this.predictor ??= new EditPredictor(await this.connecting!, this.related.workspace, this.editModel)),
        this.turns,
      ),
    );
  }

  /** The server has written something. */
  onSuccess(): void {
    this.failures = 0;
    this.state = { ...this.state, problem: undefined, needsKey: undefined, refusedHost: undefined };
  }

  async close(): Promise<void> {
    const { connecting } = this;
    this.connecting = this.typing = this.predictor = undefined;
    this.turns.interrupt();
    await this.editModel?.generator.close();
    await (await connecting?.catch(() => undefined))?.close();
  }

  private async connected(): Promise<Typing> {
    const generator = await (this.connecting ??= connectToServer(this.options, this.key));
    this.state = { ...this.state, engine: generator.engine, model: generator.model, cloudHost: generator.cloudHost };
    const typing = {
      budgetMs: this.options.timeBudgetMs,
      reuse: true,
      calibration: this.calibrations.of(generator.model),
    };
    return (this.typing ??= new Typing(serverCompleter(generator, this.related, this.options), this.turns, typing));
  }
}
