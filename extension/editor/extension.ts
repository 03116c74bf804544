import * as vscode from 'vscode';
import { Advice } from './advice';
import { registerCommands } from './commands';
import { isSource, SOURCE_SCHEMES } from './documents';
import { IdleWork } from './idle';
import { Installer } from './installer';
import { Provider } from './provider';
import { Session } from './session';
import { showStatusBar } from './status-bar';
import { syncWorkspace } from './workspace-sync';

let active: Session | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { window, workspace } = vscode;
  const session = (active = new Session(context));
  const provider = new Provider(session);
  const idle = new IdleWork(session);
  const advice = new Advice(session);
  const restartIdle = (): void => idle.restart();
  session.supervisor.on('state', ({ kind }) => kind === 'ready' && provider.retryMissed());
  context.subscriptions.push(
    session,
    idle,
    showStatusBar(session),
    syncWorkspace(session, restartIdle),
    registerCommands(session, new Installer(session)),
    vscode.languages.registerInlineCompletionItemProvider(
      SOURCE_SCHEMES.map((scheme) => ({ scheme })),
      provider,
    ),
    session.onDidChange(() => advice.consider()),
    workspace.onDidChangeTextDocument((event) => {
      if (event.document !== window.activeTextEditor?.document || !isSource(event.document)) return;
      if (event.contentChanges.length > 0) provider.hearEdit(event);
      restartIdle();
    }),
    window.onDidChangeTextEditorSelection(({ textEditor }) => isSource(textEditor.document) && restartIdle()),
    window.onDidChangeActiveTextEditor(restartIdle),
    window.onDidChangeWindowState(restartIdle),
  );
}

export async function deactivate(): Promise<void> {
  await Promise.all([active?.supervisor.unload(), active?.history.save()]);
}
