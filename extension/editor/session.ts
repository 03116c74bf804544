import * as vscode from 'vscode';
import type { DaemonConnection } from '../client/connection';
import { History } from '../client/history';
import type { Launch } from '../client/launch';
import { SECTION, type Settings } from '../client/settings';
import type { Attempt, ClientState, EditAttempt } from '../client/state';
import { Supervisor } from '../client/supervisor';
import type { InstallProgress, TypedOutcome } from '../protocol/messages';
import { areInlineSuggestionsOn, openQuestions, proxyEnvironment, readSettings } from './settings';
import { secretNameOf } from './setup/server';

/** In the editor's global state: when a snooze ends, in milliseconds since 1970. */
const SNOOZED_UNTIL = 'snoozedUntilMs';

/** What the parts of the editor share: the settings, the engine, and what has happened. */
export class Session implements ClientState, vscode.Disposable {
  readonly supervisor: Supervisor;
  readonly history: History;
  settings: Settings;
  /** A second engine would take the cores that the benchmark is measuring. */
  isBenchmarking = false;
  /** Present while a model is being installed. The share is of the stage. */
  installing: Partial<InstallProgress> | undefined;
  working = 0;
  lastAttempt: Attempt | undefined;
  lastWritten: TypedOutcome | undefined;
  lastEdit: EditAttempt | undefined;

  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly watching: vscode.Disposable;
  private readonly asked = new Set<string>();
  private channel: vscode.LogOutputChannel | undefined;
  private snoozing: NodeJS.Timeout | undefined;
  /** The shared state as `catchUp` last found it. */
  private seen = { snoozedUntilMs: 0, resetAtMs: 0 };
  /** Reading a setting for a document takes a millisecond or two, and every keystroke asks for this one. */
  private inlineSwitch: { scope: string; isOn: boolean } | undefined;

  constructor(readonly context: vscode.ExtensionContext) {
    this.settings = readSettings(context.globalState);
    this.history = new History(context.globalState);
    this.supervisor = new Supervisor(() => this.launch, this.settings.options);
    this.supervisor.keyFor = (server): Thenable<string | undefined> => context.secrets.get(secretNameOf(server));
    this.supervisor.on('state', (state) => {
      this.log.info(
        `Engine ${state.kind}${'message' in state ? `: ${state.message}` : 'name' in state ? `: ${state.name}` : ''}`,
      );
      this.changed();
    });
    this.watching = vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration(
        (event) =>
          [SECTION, 'editor.inlineSuggest'].some((key) => event.affectsConfiguration(key)) && this.takeSettings(),
      ),
      vscode.window.onDidChangeWindowState(() => this.catchUp()),
      vscode.window.onDidChangeTextEditorSelection(() => this.catchUp()),
      context.secrets.onDidChange(({ key }) => {
        const { enabled, options } = this.settings;
        if (enabled && options.server && key === secretNameOf(options.server)) this.supervisor.reload();
      }),
    );
    this.reportProblems([]);
    this.askAboutRemoteSettings();
    this.catchUp();
  }

  /** A log channel opens a file, so it is made when there is something to say. */
  get log(): vscode.LogOutputChannel {
    return (this.channel ??= vscode.window.createOutputChannel('Foredraft', { log: true }));
  }

  get launch(): Launch {
    return {
      entry: this.context.asAbsolutePath('dist/engine.js'),
      env: proxyEnvironment(this.context.extension.extensionKind === vscode.ExtensionKind.Workspace),
      log: (message) => this.log.warn(message),
    };
  }

  /** Runs a job in a daemon of its own. */
  async withDaemon<T>(job: (connection: DaemonConnection) => Promise<T>): Promise<T> {
    const { withDaemon } = await import('../client/connection');
    return withDaemon(this.launch, job);
  }

  /** Whether suggestions should come while typing, and the editor's own setting keeps them from the active document. */
  get isBlocked(): boolean {
    const document = vscode.window.activeTextEditor?.document;
    const scope = `${document?.languageId} ${document?.uri.toString()}`;
    if (this.inlineSwitch?.scope !== scope) this.inlineSwitch = { scope, isOn: areInlineSuggestionsOn(document) };
    return this.settings.trigger === 'automatic' && !this.inlineSwitch.isOn;
  }

  /** While the editor asks no provider, the last request says nothing about what the user sees. */
  get attemptToExplain(): Attempt | undefined {
    return this.isBlocked ? { skipped: 'the editor setting editor.inlineSuggest.enabled is off' } : this.lastAttempt;
  }

  whyOff(languageId?: string): string | undefined {
    if (!this.settings.enabled) return 'Foredraft is turned off';
    if (this.isBenchmarking) return 'Foredraft is running its benchmark';
    if (this.snoozedUntilMs > Date.now())
      return `Foredraft is snoozed until ${new Date(this.snoozedUntilMs).toLocaleTimeString(vscode.env.language, { timeStyle: 'short' })}`;
    return languageId && this.settings.disabledLanguages.includes(languageId)
      ? `Foredraft is turned off for ${languageId}`
      : undefined;
  }

  whyNoEdits(languageId?: string): string | undefined {
    if (!this.settings.nextEdit) return 'foredraft.nextEdit is off';
    return this.settings.trigger === 'manual' ? 'foredraft.trigger is "manual"' : this.whyOff(languageId);
  }

  /** 0 ends a snooze. It holds for every window, and outlasts a reload. */
  snooze(minutes: number): void {
    void this.context.globalState.update(SNOOZED_UNTIL, Date.now() + minutes * 60_000);
    this.catchUp();
  }

  /** Takes up a snooze or a reset. The editor shares the global state among its windows, and tells of no change to it. */
  catchUp(): void {
    const { seen, snoozedUntilMs } = this;
    const { resetAtMs } = this.history;
    if (seen.snoozedUntilMs === snoozedUntilMs && seen.resetAtMs === resetAtMs) return;
    this.seen = { snoozedUntilMs, resetAtMs };
    if (seen.resetAtMs !== resetAtMs) this.lastAttempt = this.lastWritten = this.lastEdit = undefined;
    clearTimeout(this.snoozing);
    // A timer may fire a moment before its time by the clock.
    if (snoozedUntilMs > Date.now())
      this.snoozing = setTimeout(() => this.changed(), snoozedUntilMs - Date.now() + 100);
    this.changed();
  }

  changed(): void {
    this.changes.fire();
  }

  dispose(): void {
    clearTimeout(this.snoozing);
    this.supervisor.removeAllListeners();
    vscode.Disposable.from(this.watching, this.changes).dispose();
    this.channel?.dispose();
  }

  private get snoozedUntilMs(): number {
    return this.context.globalState.get(SNOOZED_UNTIL, 0);
  }

  private takeSettings(): void {
    const old = this.settings;
    this.settings = readSettings(this.context.globalState);
    this.inlineSwitch = undefined;
    this.reportProblems(old.problems);
    this.askAboutRemoteSettings();
    if (JSON.stringify(old.options) !== JSON.stringify(this.settings.options)) this.history.beginRecent();
    if (!this.settings.enabled) void this.supervisor.unload();
    this.supervisor.setOptions(this.settings.options);
    if (this.settings.enabled && !old.enabled) this.supervisor.wake();
    this.changed();
  }

  /** Until the answer, the user's own value holds. A modal dialog shows plain text, where a notification would make links of it. */
  private askAboutRemoteSettings(): void {
    const { globalState } = this.context;
    for (const { question, answerKey } of openQuestions(globalState)) {
      if (this.asked.has(answerKey)) continue;
      this.asked.add(answerKey);
      void vscode.window.showWarningMessage(question, { modal: true }, 'Keep Mine', 'Allow').then(async (answer) => {
        if (answer) await globalState.update(answerKey, answer === 'Allow');
        this.takeSettings();
      });
    }
  }

  private reportProblems(known: readonly string[]): void {
    for (const problem of this.settings.problems)
      if (!known.includes(problem)) void vscode.window.showWarningMessage(problem);
  }
}
