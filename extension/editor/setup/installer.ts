import * as vscode from 'vscode';
import type { DaemonConnection } from '../../client/connection';
import { describeProgress } from '../../client/progress';
import type { EngineState } from '../../client/supervisor';
import { messageOf } from '../../errors';
import { Install, type ModelSpec, PlanModels, Progress, Reconsider, RemoveDamaged } from '../../protocol/messages';
import { withShortPaths } from '../notifications';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import { isDeclined, mayDownload, offerLocalModel } from './consent';

/** Set once a model has been running. Until then the engine starts with the window, to ask for one. */
const SET_UP = 'isSetUp';
/** By then the first file has been read, and the machine can be measured. */
const RECONSIDER_AFTER_MS = 60_000;

/** Installs missing models with the user's consent, and offers the cure when the engine fails. */
export class Installer {
  /** A question may stay unanswered for ever, so nothing waits for it, and only the latest one counts. */
  private turn = 0;
  /** The user asked for a model, so an earlier "Not Now" does not count. */
  private isRequested = false;
  /** The user chose Repair, which is consent to download the same model again. */
  private isRepairing = false;
  private hasReconsidered = false;
  private hasRefusedLocal = false;
  /** Sources that the user has been asked about and that are still missing. They are not raised again unasked. */
  private readonly raised = new Set<string>();

  constructor(private readonly session: Session) {
    const { supervisor, context } = session;
    supervisor.on('state', (state) => void this.onState(state));
    const timer = setInterval(() => void this.offerBetterModel(), RECONSIDER_AFTER_MS);
    context.subscriptions.push({ dispose: () => clearInterval(timer) });
    // Starting a process takes long enough to keep out of activation.
    if (!context.globalState.get(SET_UP)) setTimeout(() => session.settings.enabled && supervisor.wake(), 0);
  }

  /** Loads the models, and asks about any that are missing. */
  request(): void {
    this.isRequested = true;
    if (this.session.settings.enabled) this.session.supervisor.reload();
  }

  /** Installs what a model setting needs with this value, and only then sets it. Until then the present model suggests. */
  async choose(key: 'model' | 'draftModel' | 'editModel', value: string): Promise<void> {
    const { session } = this;
    if (session.installing) throw new Error('Another model is being installed. Wait for that, or cancel it.');
    const isLatest = this.nextTurn();
    const options = { ...session.settings.options, [key]: value };
    try {
      // What `auto` stands for changes where the hub refuses its first choice.
      for (;;) {
        const { missing } = await session.withDaemon((connection) => connection.request(PlanModels, options));
        if (missing.length === 0) break;
        if (!(await mayDownload(session, missing, isLatest)) || !isLatest() || !(await this.install(missing, options)))
          return;
      }
      if (session.settings.options[key] === value) this.request();
      else await writeSetting(key, value);
    } catch (error) {
      if (await this.showFailure(messageOf(error), 'Try Again')) await this.choose(key, value);
    }
  }

  /** Gives whether the turn is still the latest. */
  private nextTurn(): () => boolean {
    const turn = ++this.turn;
    return () => turn === this.turn;
  }

  private async onState(state: EngineState): Promise<void> {
    const { session, raised } = this;
    if (state.kind === 'failed') return this.offerCure(state.message, state.isDamaged);
    if (state.kind === 'ready') void session.context.globalState.update(SET_UP, true);
    if (!('missing' in state) || session.installing) return;
    const { isRequested, isRepairing } = this;
    this.isRequested = this.isRepairing = false;
    const sources = state.missing.map(({ source }) => source);
    if (sources.length === 0 || (!isRequested && sources.every((source) => raised.has(source)))) return;
    for (const source of sources) raised.add(source);
    const isLatest = this.nextTurn();
    try {
      const isAgreed = isRepairing || (await this.agreesTo(state.missing, isRequested, isLatest));
      if (!isAgreed || !isLatest()) return;
      if (await this.install(state.missing)) for (const source of sources) raised.delete(source);
    } catch (error) {
      void this.offerCure(messageOf(error), false);
    }
    if (session.settings.enabled && isLatest()) session.supervisor.reload();
  }

  /** On the first run, a model that is on this machine already is offered first. */
  private async agreesTo(models: ModelSpec[], isRequested: boolean, isLatest: () => boolean): Promise<boolean> {
    const { session } = this;
    if (!isRequested && isDeclined(session, models)) return false;
    const isOpen = (): boolean => {
      const { state } = session.supervisor;
      const isSettled = state.kind === 'ready' && state.missing.length === 0;
      return isLatest() && session.settings.enabled && !isSettled;
    };
    const isFirstRun = session.settings.options.model === 'auto' && !session.context.globalState.get(SET_UP);
    const wish = isFirstRun && !this.hasRefusedLocal ? await offerLocalModel(session, models, isOpen) : 'download';
    if (typeof wish === 'object') void this.choose('model', wish.source);
    if (wish !== 'download') return false;
    this.hasRefusedLocal = true;
    return mayDownload(session, models, isOpen);
  }

  /** The model in use goes on suggesting, whatever the answer. The engine looks for another once a week. */
  private async offerBetterModel(): Promise<void> {
    const { session } = this;
    const { options } = session.settings;
    const isRunning = ['ready', 'missing'].includes(session.supervisor.state.kind);
    if (this.hasReconsidered || !isRunning || session.installing || options.model !== 'auto' || options.server) return;
    this.hasReconsidered = true;
    try {
      const models = await session.withDaemon((connection) => connection.request(Reconsider, options));
      if (isDeclined(session, models) || !(await mayDownload(session, models)) || session.installing) return;
      await this.install(models);
      if (session.settings.enabled) session.supervisor.reload();
    } catch (error) {
      void this.offerCure(messageOf(error), false);
    }
  }

  /** Gives false if it was cancelled. */
  private async install(models: readonly ModelSpec[], options = this.session.settings.options): Promise<boolean> {
    const { session } = this;
    const control = new AbortController();
    const installEach = async (connection: DaemonConnection): Promise<void> => {
      for (const model of models) {
        // The small model of a pair suggests while the large one downloads.
        const mayStandIn = model === models.at(-1) && session.supervisor.state.kind === 'missing';
        if (mayStandIn && options === session.settings.options) session.supervisor.reload();
        const { notice } = await connection.request(Install, { model, options }, control.signal);
        if (notice) return void vscode.window.showInformationMessage(notice);
      }
    };
    session.installing = {};
    session.supervisor.allowsStandIn = true;
    session.changed();
    try {
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: 'Foredraft', cancellable: true },
        (progress, token) => {
          token.onCancellationRequested(() => control.abort());
          return session.withDaemon((connection) => {
            this.showProgress(connection, models, progress);
            return installEach(connection);
          });
        },
      );
      return true;
    } catch (error) {
      if (control.signal.aborted) return false;
      throw error;
    } finally {
      session.installing = undefined;
      session.supervisor.allowsStandIn = false;
      session.changed();
    }
  }

  private showProgress(
    connection: DaemonConnection,
    models: readonly ModelSpec[],
    progress: vscode.Progress<{ message: string; increment: number }>,
  ): void {
    const { session } = this;
    let shown = 0;
    connection.listen(Progress, (step) => {
      const { message, percent } = describeProgress(step, models);
      progress.report({ message: withShortPaths(message), increment: Math.max(0, percent - shown) });
      shown = Math.max(shown, percent);
      session.installing &&= step;
      session.changed();
    });
  }

  private async offerCure(message: string, isDamaged: boolean): Promise<void> {
    const { session } = this;
    if (!(await this.showFailure(message, isDamaged ? 'Repair' : 'Try Again'))) return;
    if (isDamaged)
      await session.withDaemon((connection) => connection.request(RemoveDamaged, session.settings.options));
    this.isRepairing = isDamaged;
    this.request();
  }

  /** Gives whether the user chose the `cure`. */
  private async showFailure(message: string, cure: string): Promise<boolean> {
    const { session } = this;
    session.log.error(message);
    const isOffline = message.includes('cannot be reached');
    const hint = isOffline ? ' Without a network, Import Model takes a model that another machine has exported.' : '';
    const alternative = isOffline ? 'Import Model' : 'Choose Model';
    const answer = await vscode.window.showErrorMessage(
      `Foredraft: ${withShortPaths(message)}${hint}`,
      cure,
      alternative,
      'Show Log',
    );
    if (answer === 'Show Log') session.log.show();
    if (answer === alternative)
      await vscode.commands.executeCommand(isOffline ? 'foredraft.importModel' : 'foredraft.chooseModel');
    return answer === cure;
  }
}
