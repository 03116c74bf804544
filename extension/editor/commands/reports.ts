import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { Session } from '../session';
import { newPanel, pageIn } from '../status/dashboard';
import { escapeHtml } from '../status/dashboard-page';
import { explain, explainEdit } from '../status/explanation';
import { modelFlags, runWithProgress } from './command-line';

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
  const report = await runWithProgress(session, 'Foredraft is checking this machine and its models', ['doctor'], {
    reportsFailure: true,
  });
  if (report === undefined) return;
  const content = [
    report,
    `editor: ${vscode.env.appName} ${vscode.version}, remote: ${vscode.env.remoteName ?? 'no'}, trusted: ${vscode.workspace.isTrusted}`,
    `engine: ${JSON.stringify(supervisor.state, null, 2)}`,
    `settings: ${JSON.stringify(settings, null, 2)}`,
  ].join('\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

function requireNoBenchmark({ isBenchmarking }: Session): void {
  if (isBenchmarking) throw new Error('The benchmark is running already.');
}

export async function runBenchmark(session: Session): Promise<void> {
  requireNoBenchmark(session);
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
    '--take-turns',
  ];
  requireNoBenchmark(session); // the command may have come twice while the model loaded
  session.isBenchmarking = true;
  await session.supervisor.unload();
  try {
    const table = await runWithProgress(session, 'Foredraft benchmark', ['bench', folder, ...flags]);
    if (!table) return;
    const [verdict, ...rest] = table.split('\n\n').map(escapeHtml);
    const page = `<p>${verdict}</p>${await readFile(chart, 'utf8')}<pre tabindex="0">${rest.join('\n\n')}</pre>`;
    pageIn(session, newPanel('foredraft.page', 'Foredraft Benchmark'))(page);
  } finally {
    session.isBenchmarking = false;
    session.changed();
  }
}
