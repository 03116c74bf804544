import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Session } from '../session';
import { newPanel, pageIn } from '../status/dashboard';
import { escapeHtml } from '../status/dashboard-page';
import { explain, explainEdit } from '../status/explanation';
import { modelFlags, runCommandLine, runWithProgress } from './command-line';

/** In a dialog, since a notification is cut to one line. */
export function showExplanation(session: Session): void {
  const off = session.whyNoEdits(vscode.window.activeTextEditor?.document.languageId);
  const ofEdit = explainEdit(session.lastEdit, off);
  const ofSuggestion = explain(session.attemptToExplain);
  const isEditFirst = !off && session.lastEdit?.outcome.outcome === 'suggested';
  const [headline, ...details] = isEditFirst
    ? [...ofEdit, `At the cursor: ${ofSuggestion[0]}`]
    : [...ofSuggestion, ...ofEdit.slice(0, 1)];
  void vscode.window.showInformationMessage(headline, { modal: true, detail: details.join('\n\n') });
}

export async function diagnose(session: Session): Promise<void> {
  const { settings, supervisor } = session;
  const content = [
    await runCommandLine(session, ['doctor'], { reportsFailure: true }),
    `editor: ${vscode.env.appName} ${vscode.version}, remote: ${vscode.env.remoteName ?? 'no'}, trusted: ${vscode.workspace.isTrusted}`,
    `engine: ${JSON.stringify(supervisor.state, null, 2)}`,
    `settings: ${JSON.stringify(settings, null, 2)}`,
  ].join('\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

export async function runBenchmark(session: Session): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri.fsPath;
  if (!folder || !vscode.workspace.isTrusted)
    throw new Error('The benchmark measures on your own code. Open a trusted folder on this machine first.');
  const { device, datastore } = session.settings.options;
  const chart = vscode.Uri.joinPath(session.context.globalStorageUri, 'benchmark.svg').fsPath;
  const flags = [
    ...(await modelFlags(session)),
    `--device=${device}`,
    `--datastore=${datastore}`,
    `--chart=${chart}`,
    '--cursors=4',
  ];
  session.isBenchmarking = true;
  await session.supervisor.unload();
  try {
    const table = await runWithProgress(session, 'Foredraft benchmark', ['bench', folder, ...flags]);
    if (table)
      pageIn(
        session,
        newPanel('foredraft.page', 'Foredraft Benchmark'),
      )(`${await readFile(chart, 'utf8')}<pre tabindex="0">${escapeHtml(table)}</pre>`);
  } finally {
    session.isBenchmarking = false;
    session.changed();
  }
}
