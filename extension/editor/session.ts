import * as vscode from 'vscode';
import type { Launch } from '../engine/channel';
import type { TypedOutcome } from '../engine/protocol';
import { Supervisor } from '../engine/supervisor';
import { History } from './history';
import { secretNameOf } from './server';
import { proxyEnvironment, readSettings, SECTION, type Settings } from './settings';

/** How the last request ended: in the engine, or in the editor with the reason why the engine was not asked. */
export type Attempt = { outcome: TypedOutcome; latencyMs: number } | { skipped: string };

/** What the parts of the editor share: the settings, the engine, and what has happened. */
export class Session implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel('Foredraft', { log: true });
  readonly supervisor: Supervisor;
  readonly history: History;
  settings: Settings = readSettings();
  isSnoozed = false;
  isInstalling = false;
  /** Requests that the engine is working on. */
  working = 0;
  lastAttempt: Attempt | undefined;
  /** The last outcome for which the model wrote something. */
  lastWritten: TypedOutcome | undefined;

  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly watching: vscode.Disposable;
  private snoozing: NodeJS.Timeout | undefined;

  constructor(readonly context: vscode.ExtensionContext) {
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
      context.secrets.onDidChange(({ key }) => {
        const { enabled, options } = this.settings;
        if (enabled && options.server && key === secretNameOf(options.server)) this.supervisor.reload();
      }),
    );
    this.reportProblems([]);
  }

  get launch(): Launch {
    return {
      entry: this.context.asAbsolutePath('dist/engine.js'),
      env: proxyEnvironment(),
      log: (message) => this.log.warn(message),
    };
  }

  /** Why there are no suggestions in this language, if there are none. */
  whyOff(languageId?: string): string | undefined {
    if (!this.settings.enabled) return 'Foredraft is turned off';
    if (this.isSnoozed) return 'Foredraft is snoozed';
    return languageId && this.settings.disabledLanguages.includes(languageId)
      ? `Foredraft is turned off for ${languageId}`
      : undefined;
  }

  /** 0 ends a snooze. */
  snooze(minutes: number): void {
    clearTimeout(this.snoozing);
    this.isSnoozed = minutes > 0;
    if (this.isSnoozed) this.snoozing = setTimeout(() => this.snooze(0), minutes * 60_000);
    this.changed();
  }

  changed(): void {
    this.changes.fire();
  }

  dispose(): void {
    clearTimeout(this.snoozing);
    this.supervisor.removeAllListeners();
    vscode.Disposable.from(this.watching, this.changes, this.log).dispose();
  }

  private takeSettings(): void {
    const old = this.settings;
    this.settings = readSettings();
    this.reportProblems(old.problems);
    if (JSON.stringify(old.options) !== JSON.stringify(this.settings.options)) this.history.beginRecent();
    if (!this.settings.enabled) void this.supervisor.unload();
    this.supervisor.setOptions(this.settings.options);
    if (this.settings.enabled && !old.enabled) this.supervisor.wake();
    this.changed();
  }

  private reportProblems(known: readonly string[]): void {
    for (const problem of this.settings.problems)
      if (!known.includes(problem)) void vscode.window.showWarningMessage(problem);
  }
}
