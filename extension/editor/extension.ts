import * as vscode from 'vscode';
import { GpuOffer } from '../client/gpu-offer';
import { IdleWork } from '../client/idle';
import { Suggester } from '../client/suggester';
import { registerCommands } from './commands/register';
import { activePlace, otherPlaces, documentOf, isSource, SOURCE_SCHEMES } from './documents';
import { NextEdits } from './next-edit/next-edits';
import { answersAtCursor } from './language-features';
import { providerFor } from './provider';
import { Session } from './session';
import { Installer } from './setup/installer';
import { Advice } from './status/advice';
import { showStatusBar } from './status/status-bar';
import { syncWorkspace } from './workspace-sync';

let active: Session | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { window, workspace } = vscode;
  const session = (active = new Session(context));
  const suggester = new Suggester(session);
  const idle = new IdleWork(
    session,
    () => (window.state.focused ? activePlace() : undefined),
    answersAtCursor,
    otherPlaces,
  );
  const installer = new Installer(session);
  const advice = new Advice(session, installer);
  const gpuOffer = new GpuOffer(session, window.showInformationMessage);
  const restartIdle = (): void => [idle, gpuOffer].forEach((work) => work.restart());
  const edits = new NextEdits(session, restartIdle);
  const askAgain = (): void => void vscode.commands.executeCommand('editor.action.inlineSuggest.trigger');
  session.supervisor.on('state', ({ kind }) => {
    const place = kind === 'ready' && activePlace();
    if (place && suggester.wasMissedAt(place)) askAgain();
  });
  context.subscriptions.push(
    session,
    idle,
    gpuOffer,
    edits,
    showStatusBar(session),
    syncWorkspace(session, restartIdle),
    registerCommands(session, installer, suggester, edits),
    vscode.languages.registerInlineCompletionItemProvider(
      SOURCE_SCHEMES.map((scheme) => ({ scheme })),
      providerFor(suggester, edits),
    ),
    session.onDidChange(() => advice.consider()),
    workspace.onDidChangeTextDocument((event) => {
      if (event.document !== window.activeTextEditor?.document || !isSource(event.document)) return;
      const isUndo = event.reason === vscode.TextDocumentChangeReason.Undo;
      if (event.contentChanges.length > 0) suggester.onEdit(documentOf(event.document), isUndo);
      restartIdle();
    }),
    window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) => {
      if (!isSource(document)) return;
      const isCursor = document === window.activeTextEditor?.document && selection.isEmpty;
      const place = { document: documentOf(document), position: selection.active };
      if (isCursor && suggester.onMove(place, document.lineAt(selection.active).text)) askAgain();
      restartIdle();
    }),
    window.onDidChangeActiveTextEditor(restartIdle),
    window.onDidChangeWindowState(restartIdle),
  );
}

export async function deactivate(): Promise<void> {
  await Promise.all([active?.supervisor.unload(), active?.history.save()]);
}
