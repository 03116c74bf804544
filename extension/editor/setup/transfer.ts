// Carrying models to a machine without a network.
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { formatBytes, PRESETS } from '../../install/catalog';
import { runWithProgress } from '../commands/command-line';
import type { Session } from '../session';
import { installedModels } from './pickers';
import { chooseOnEnginesDisk } from './dialogs';

const filters = { 'Exported models': ['tar'] };

export async function exportModel(session: Session): Promise<void> {
  const title = 'Foredraft: Export Model';
  const items = (await installedModels(session))
    .filter(({ problem }) => !problem)
    .map(({ source, weights, bytes }) => ({
      label: PRESETS.find(({ target }) => target === source)?.name ?? source,
      description: `${weights}, ${formatBytes(bytes)}`,
      weights,
    }));
  if (items.length === 0) return void vscode.window.showInformationMessage('Foredraft has no model installed.');
  const picked = await vscode.window.showQuickPick(items, { title });
  if (!picked) return;
  const defaultUri = vscode.Uri.file(join(homedir(), `${basename(picked.label).replace(/[^\w.-]/g, '-')}.tar`));
  const file = await vscode.window.showSaveDialog({ title, defaultUri, filters });
  const args = ['models', 'export', `--weights=${picked.weights}`, '--', picked.label];
  const report = file && (await runWithProgress(session, title, [...args, file.fsPath]));
  if (report) void vscode.window.showInformationMessage(report);
}

/** Gives whether a model was imported. */
export async function importModel(session: Session): Promise<boolean> {
  const title = 'Foredraft: Import Model';
  const [file] = (await chooseOnEnginesDisk({ title, filters })) ?? [];
  const report = file && (await runWithProgress(session, title, ['models', 'import', file.fsPath]));
  if (!report) return false;
  const names = report.match(/^.*(?= is installed in )/gm)!.join(' and ');
  void vscode.window
    .showInformationMessage(`Imported ${names}.`, 'Choose Model')
    .then((answer) => answer && vscode.commands.executeCommand('foredraft.chooseModel'));
  return true;
}
