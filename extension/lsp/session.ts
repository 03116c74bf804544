import { once } from 'node:events';
import { join } from 'node:path';
import { type Connection, MessageType, ShowMessageNotification } from 'vscode-languageserver';
import { type DaemonConnection, withDaemon } from '../client/connection';
import { History } from '../client/history';
import type { Launch } from '../client/launch';
import { describeProgress } from '../client/progress';
import { parseSettings, type Settings } from '../client/settings';
import type { Attempt, ClientState } from '../client/state';
import { type EngineState, Supervisor } from '../client/supervisor';
import { messageOf } from '../errors';
import { Install, type ModelSpec, Progress, type TypedOutcome } from '../protocol/messages';
import { loadingKey } from '../protocol/options';
import { readJson, writeAtomically } from '../store/files';
import { storeHome } from '../store/home';

const RETRY_MS = 60_000;

export interface Setup {
  /** The settings that the command line gives. The editor's outrank them. */
  flags: Record<string, unknown>;
  /** This folder takes the place of the editor's folders. */
  folder?: string;
  /** The daemon's bundle. */
  daemon: string;
  serverKey?: string;
}

/** These decide where code goes, and an editor's settings may come from a project. */
const ONLY_BY_FLAG = {
  server: 'Name a server with --server.',
  serverCloudHost: 'Allow a host with --server-cloud-host.',
};

/** Why an install is stopped when other models are wanted. */
const OUTDATED = new Error('The settings have changed.');

/** What VS Code keeps in its global state. Stats are not worth an error, so a file that fails is passed over. */
function storedHistory(): History {
  const pathOf = (key: string): string => join(storeHome(), 'lsp', `${key}.json`);
  const quietly = <T>(work: () => T): T | undefined => {
    try {
      return work();
    } catch {
      return undefined;
    }
  };
  return new History({
    get: (key) => quietly(() => readJson(pathOf(key))),
    update: (key, value) => Promise.resolve(quietly(() => writeAtomically(pathOf(key), JSON.stringify(value)))),
  });
}

/** What the parts of the language server share: the settings, the engine, and what has happened. */
export class LanguageSession implements ClientState {
  readonly supervisor: Supervisor;
  readonly history = storedHistory();
  readonly log: { info(message: string): void };
  settings: Settings;
  working = 0;
  lastAttempt: Attempt | undefined;
  lastWritten: TypedOutcome | undefined;
  private readonly launch: Launch;
  private readonly said = new Set<string>();
  private configuring = Promise.resolve();
  /** When the engine's state last changed. */
  private changedAtMs = 0;
  private installing: AbortController | undefined;
  /** An install has failed or was cancelled. It is tried again after a change of settings, or on request. */
  private hasGivenUp = false;

  constructor(
    private readonly connection: Connection,
    private readonly setup: Setup,
  ) {
    this.log = connection.console;
    this.launch = { entry: setup.daemon, log: (message) => connection.console.warn(message) };
    this.settings = parseSettings((key) => setup.flags[key]);
    this.supervisor = new Supervisor(() => this.launch, this.settings.options);
    this.supervisor.keyFor = (): Promise<string | undefined> => Promise.resolve(setup.serverKey);
    this.supervisor.on('state', (state) => this.onState(state));
  }

  /** Nothing is loaded or asked for until the editor's settings have come. */
  awaitSettings(coming: Promise<Record<string, unknown>>): void {
    this.configuring = this.configuring.then(async () => this.takeSettings(await coming));
  }

  /** Loads the model ahead of the first request. */
  async prepareFor(languageId: string): Promise<void> {
    await this.configuring;
    if (this.wants(languageId)) this.supervisor.wake();
  }

  private wants(languageId: string, isInvoked = false): boolean {
    return !this.whyOff(languageId) && (isInvoked || this.settings.trigger === 'automatic');
  }

  private takeSettings(given: Record<string, unknown>): void {
    const { flags } = this.setup;
    const old = this.settings;
    // An editor's settings may come from a project, which must not choose where code is sent.
    this.settings = parseSettings((key) => (key in ONLY_BY_FLAG ? flags[key] : (given[key] ?? flags[key])));
    for (const [key, cure] of Object.entries(ONLY_BY_FLAG))
      if (given[key] && given[key] !== flags[key]) this.sayOnce(`the setting "${key}" is passed over. ${cure}`);
    if (!this.settings.enabled || loadingKey(old.options) !== loadingKey(this.settings.options))
      this.installing?.abort(OUTDATED);
    this.hasGivenUp = false;
    for (const problem of this.settings.problems) this.sayOnce(problem);
    if (!this.settings.enabled) void this.supervisor.unload();
    this.supervisor.setOptions(this.settings.options);
  }

  whyOff(languageId = ''): string | undefined {
    const { enabled, disabledLanguages } = this.settings;
    return !enabled || disabledLanguages.includes(languageId) ? 'Foredraft is turned off' : undefined;
  }

  changed(): void {
    const { state } = this.supervisor;
    if (state.kind !== 'ready') return;
    if (state.server?.problem) this.sayOnce(state.server.problem);
    if (state.server?.editProblem) this.sayOnce(state.server.editProblem);
    if (state.gpu?.isFailure) this.sayOnce(state.gpu.note);
  }

  withDaemon<T>(job: (connection: DaemonConnection) => Promise<T>): Promise<T> {
    return withDaemon(this.launch, job);
  }

  /** Waits while a model is being installed or loaded, since an editor cannot be made to ask again. */
  async settle(languageId: string, isInvoked: boolean, signal: AbortSignal): Promise<void> {
    const { supervisor } = this;
    await this.configuring;
    if (!this.wants(languageId, isInvoked)) return;
    // The model may have been repaired or pulled meanwhile, and some editors never invoke.
    const isStuck = ['missing', 'failed'].includes(supervisor.state.kind) && !this.installing;
    if (isStuck && (isInvoked || Date.now() - this.changedAtMs > RETRY_MS)) {
      this.hasGivenUp &&= !isInvoked;
      supervisor.reload();
    }
    supervisor.wake();
    const isComing = (): boolean =>
      supervisor.state.kind === 'loading' || (supervisor.state.kind === 'missing' && !!this.installing);
    while (isComing() && !signal.aborted) await once(supervisor, 'state', { signal }).catch(() => undefined);
  }

  async end(): Promise<void> {
    this.settings = { ...this.settings, enabled: false };
    this.installing?.abort();
    await Promise.all([this.supervisor.unload(), this.history.save()]);
  }

  say(message: string, type: MessageType): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type, message: `Foredraft: ${message}` });
  }

  private sayOnce(message: string, type: MessageType = MessageType.Warning): void {
    if (!this.said.has(message)) this.say(message, type);
    this.said.add(message);
  }

  private onState(state: EngineState): void {
    this.changedAtMs = Date.now();
    this.changed();
    if (state.kind === 'failed')
      this.sayOnce(
        state.message + (state.isDamaged ? ' "foredraft models pull" repairs the model.' : ''),
        MessageType.Error,
      );
    const missing = 'missing' in state ? state.missing : [];
    if (missing.length > 0 && !this.installing && !this.hasGivenUp) void this.install(missing);
  }

  private async install(models: readonly ModelSpec[]): Promise<void> {
    const control = (this.installing = new AbortController());
    const progress = await this.connection.window.createWorkDoneProgress().catch(() => undefined);
    progress?.token.onCancellationRequested(() => control.abort());
    progress?.begin('Foredraft', 0, 'installing a model', true);
    this.supervisor.allowsStandIn = true;
    try {
      await this.withDaemon(async (daemon) => {
        daemon.listen(Progress, (step) => {
          const { percent, message } = describeProgress(step, models);
          progress?.report(Math.floor(percent), message);
        });
        for (const model of models) {
          const { notice } = await daemon.request(Install, { model, options: this.settings.options }, control.signal);
          if (notice) return this.sayOnce(notice, MessageType.Info);
          // The small model of a pair suggests while the large one downloads.
          if (model !== models.at(-1)) this.supervisor.reload();
        }
      });
    } catch (error) {
      if (!control.signal.aborted) this.sayOnce(messageOf(error), MessageType.Error);
      this.hasGivenUp = control.signal.reason !== OUTDATED;
    }
    progress?.done();
    this.installing = undefined;
    this.supervisor.allowsStandIn = false;
    if (this.settings.enabled) this.supervisor.reload();
  }
}
