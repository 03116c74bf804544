import * as vscode from 'vscode';
import type { DaemonConnection } from '../../client/connection';
import { describeProgress } from '../../client/progress';
import type { EngineState } from '../../client/supervisor';
import { messageOf } from '../../errors';
import { formatBytes } from '../../install/catalog';
import {
  Describe,
  type DownloadFacts,
  Install,
  ListLocalModels,
  type ModelSpec,
  Progress,
  Reconsider,
  RemoveDamaged,
} from '../../protocol/messages';
import type { Options } from '../../protocol/options';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import { drawbacksOf } from './pickers';

/** Sources that the user answered "Not Now" for. */
const DECLINED = 'declinedDownloads';
/** Set once a model has been running. Until then the engine starts with the window, to ask for one. */
const SET_UP = 'isSetUp';
/** By then the first file has been read, and the machine can be measured. */
const RECONSIDER_AFTER_MS = 60_000;

function question(facts: readonly DownloadFacts[], isOffer: boolean): string {
  const bytes = facts.reduce((sum, fact) => sum + fact.bytes, 0);
  const licences = new Set(facts.map(({ licence }) => licence ?? 'not stated; see the model card'));
  const names = facts
    .map(({ source }) => source)
    .reverse()
    .join(' and ');
  const lead = isOffer ? 'A better model suits this machine. Foredraft can' : 'Foredraft needs to';
  return `${lead} download ${names} from Hugging Face: ${formatBytes(bytes)}, licence ${[...licences].join(', ')}. After that it runs on this machine alone.`;
}

/** Installs missing models with the user's consent, and offers the cure when the engine fails. */
export class Installer {
  private turn = 0;
  /** The user asked for a model, so an earlier "Not Now" does not count. */
  private isRequested = false;
  /** The user chose Repair, which is consent to download the same model again. */
  private isRepairing = false;
  private hasReconsidered = false;
  private hasOfferedLocal = false;
  /** The last settings whose models were all installed, and whether the user has picked other models since. */
  private usable: Options | undefined;
  private hasChosen = false;
  /** Sources that the user has been asked about and that are still missing. They are not raised again unasked. */
  private readonly raised = new Set<string>();

  constructor(private readonly session: Session) {
    const { supervisor, context } = session;
    if (context.globalState.get(SET_UP)) this.usable = session.settings.options;
    supervisor.on('state', (state) => void this.hear(state));
    const timer = setInterval(() => void this.offerBetterModel(), RECONSIDER_AFTER_MS);
    context.subscriptions.push({ dispose: () => clearInterval(timer) });
    // Starting a process takes long enough to keep out of activation.
    if (!context.globalState.get(SET_UP)) setTimeout(() => session.settings.enabled && supervisor.wake(), 0);
  }

  /** The same as `request`, for models that the user has just picked. If they are not installed, the last ones come back. */
  requestChoice(): void {
    this.hasChosen = true;
    this.request();
  }

  /** Loads the models, and asks about any that are missing. */
  request(): void {
    this.isRequested = true;
    if (this.session.settings.enabled) this.session.supervisor.reload();
  }

  private async hear(state: EngineState): Promise<void> {
    const { session, raised } = this;
    if (state.kind === 'failed') return this.offerCure(state.message, state.isDamaged);
    if (state.kind === 'ready') void session.context.globalState.update(SET_UP, true);
    if (!('missing' in state) || session.installing) return;
    if (state.missing.length === 0) [this.usable, this.hasChosen] = [session.settings.options, false];
    const { isRequested, isRepairing } = this;
    this.isRequested = this.isRepairing = false;
    const sources = state.missing.map(({ source }) => source);
    if (sources.length === 0 || (!isRequested && sources.every((source) => raised.has(source)))) return;
    for (const source of sources) raised.add(source);
    // A question may stay unanswered for ever, so nothing waits for it, and only the latest one counts.
    const turn = ++this.turn;
    try {
      const isAgreed = isRepairing || (await this.mayDownload(state.missing, isRequested));
      if (turn !== this.turn) return;
      if (isAgreed && (await this.install(state.missing))) for (const source of sources) raised.delete(source);
      else if ((await this.undoChoice()) || !isAgreed) return;
    } catch (error) {
      void this.offerCure(messageOf(error), false);
    }
    if (session.settings.enabled && turn === this.turn) session.supervisor.reload();
  }

  /** Gives whether there was a choice to undo. */
  private async undoChoice(): Promise<boolean> {
    const { usable, hasChosen, session } = this;
    this.hasChosen = false;
    const changed = (['model', 'draftModel'] as const).filter((key) => usable?.[key] !== session.settings.options[key]);
    if (!usable || !hasChosen || changed.length === 0) return false;
    for (const key of changed) await writeSetting(key, usable[key]);
    return true;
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
      if (models.length === 0 || !(await this.mayDownload(models, false, true)) || session.installing) return;
      await this.install(models);
      if (session.settings.enabled) session.supervisor.reload();
    } catch (error) {
      void this.offerCure(messageOf(error), false);
    }
  }

  private async mayDownload(models: ModelSpec[], isRequested: boolean, isOffer = false): Promise<boolean> {
    const { globalState } = this.session.context;
    const declined = globalState.get<string[]>(DECLINED, []);
    if (!isRequested && models.every(({ source }) => declined.includes(source))) return false;
    if (!isOffer && (await this.takesLocalModel(models))) return false;
    const facts = await this.session.withDaemon((connection) => connection.request(Describe, { models }));
    if (facts.length === 0) return true;
    const answer = await vscode.window.showInformationMessage(
      question(facts, isOffer),
      'Download',
      'Choose Model',
      'Not Now',
    );
    const sources = models.map(({ source }) => source);
    const others = declined.filter((source) => !sources.includes(source));
    await globalState.update(DECLINED, answer === 'Not Now' ? [...others, ...sources] : others);
    if (answer === 'Choose Model') void vscode.commands.executeCommand('foredraft.chooseModel');
    return answer === 'Download';
  }

  /** On the first run, offers a model that is on this machine already. Gives false if the download is to be asked about. */
  private async takesLocalModel(models: readonly ModelSpec[]): Promise<boolean> {
    const { session } = this;
    const { globalState } = session.context;
    const { options } = session.settings;
    if (options.model !== 'auto' || globalState.get(SET_UP) || this.hasOfferedLocal) return false;
    const [best] = await session.withDaemon((connection) => connection.request(ListLocalModels, options));
    if (!best) return false;
    const use = `Use ${best.name}`;
    const answer = await vscode.window.showInformationMessage(
      [`Foredraft can use ${best.name} from ${best.owner}, with no download.`, ...drawbacksOf(best)].join(' '),
      use,
      'Download Another',
      'Not Now',
    );
    this.hasOfferedLocal = answer === 'Download Another';
    if (answer === use) await writeSetting('model', best.source);
    if (answer === 'Not Now')
      await globalState.update(
        DECLINED,
        models.map(({ source }) => source),
      );
    return !this.hasOfferedLocal;
  }

  /** Gives false if it was cancelled. */
  private async install(models: readonly ModelSpec[]): Promise<boolean> {
    const { session } = this;
    const control = new AbortController();
    session.installing = { stage: 'downloading', share: 0 };
    session.supervisor.allowsStandIn = true;
    session.changed();
    try {
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: 'Foredraft', cancellable: true },
        (progress, token) => {
          token.onCancellationRequested(() => control.abort());
          return session.withDaemon((connection) => this.installEach(connection, models, progress, control.signal));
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

  private async installEach(
    connection: DaemonConnection,
    models: readonly ModelSpec[],
    progress: vscode.Progress<{ message: string; increment: number }>,
    signal: AbortSignal,
  ): Promise<void> {
    const { session } = this;
    let shown = 0;
    connection.listen(Progress, (step) => {
      const { message, percent } = describeProgress(step, models);
      progress.report({ message, increment: Math.max(0, percent - shown) });
      shown = Math.max(shown, percent);
      session.installing &&= step;
      session.changed();
    });
    for (const model of models) {
      // The small model of a pair suggests while the large one downloads.
      if (model === models.at(-1) && session.supervisor.state.kind === 'missing') session.supervisor.reload();
      const { notice } = await connection.request(Install, { model, options: session.settings.options }, signal);
      if (notice) return void vscode.window.showInformationMessage(notice);
    }
  }

  private async offerCure(message: string, isDamaged: boolean): Promise<void> {
    const { session } = this;
    session.log.error(message);
    const cure = isDamaged ? 'Repair' : 'Try Again';
    const answer = await vscode.window.showErrorMessage(`Foredraft: ${message}`, cure, 'Choose Model', 'Show Log');
    if (answer === 'Show Log') session.log.show();
    if (answer === 'Choose Model') await vscode.commands.executeCommand('foredraft.chooseModel');
    if (answer === 'Repair')
      await session.withDaemon((connection) => connection.request(RemoveDamaged, session.settings.options));
    this.isRepairing = answer === 'Repair';
    if (answer === cure) this.request();
    if (answer === undefined) await this.undoChoice();
  }
}
