import * as vscode from 'vscode';
import { SETTLE_MS } from '../engine/debounce';
import { isSource, textAround } from './documents';
import type { Session } from './session';

const SAVE_AFTER_MS = 5000;

/** Gives the engine its idle work when the editor is quiet, and unloads it after a long silence. No timer repeats. */
export class IdleWork implements vscode.Disposable {
  private control = new AbortController();
  private settling: NodeJS.Timeout | undefined;
  private saving: NodeJS.Timeout | undefined;
  private unloading: NodeJS.Timeout | undefined;

  constructor(private readonly session: Session) {}

  /** Something happened: idle work stops, and starts again once it is quiet. */
  restart(): void {
    this.dispose();
    const { session } = this;
    const minutes = session.settings.unloadAfterMinutes;
    this.settling = setTimeout(() => this.run(), SETTLE_MS);
    this.saving = setTimeout(() => void session.history.save(), SAVE_AFTER_MS);
    if (minutes > 0)
      this.unloading = setTimeout(
        () => session.supervisor.state.kind === 'ready' && void session.supervisor.unload(),
        minutes * 60_000,
      );
  }

  dispose(): void {
    this.control.abort();
    for (const timer of [this.settling, this.saving, this.unloading]) clearTimeout(timer);
  }

  private run(): void {
    const { session } = this;
    const editor = vscode.window.activeTextEditor;
    if (session.working > 0) return void this.settling?.refresh();
    if (!editor || !isSource(editor.document) || session.whyOff(editor.document.languageId)) return;
    if (
      !vscode.window.state.focused ||
      session.settings.trigger === 'manual' ||
      session.supervisor.state.kind !== 'ready'
    )
      return;
    const request = {
      ...textAround(editor.document, editor.selection.active, vscode.workspace.notebookDocuments),
      trigger: 'idle' as const,
    };
    this.control = new AbortController();
    void session.supervisor
      .idle({ request, readAhead: session.settings.readAhead }, this.control.signal)
      .then(() => session.changed());
  }
}
