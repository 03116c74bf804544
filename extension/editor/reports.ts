import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { forkOptions } from '../engine/client';
import { openPage } from './dashboard';
import { escapeHtml } from './dashboard-page';
import type { Session } from './session';

/** Runs our own command line, and gives its output. Its last line of progress goes to `onProgress`. */
function runCommandLine(
  session: Session,
  args: string[],
  signal?: AbortSignal,
  onProgress?: (line: string) => void,
): Promise<string> {
  const { cwd, env } = forkOptions(session.launch.env);
  const lastLine = (text: string): string => text.trim().split('\n').at(-1)!;
  return new Promise((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [session.context.asAbsolutePath('dist/cli.js'), ...args],
      { cwd, env, signal },
      (error, output, log) => (error && !output ? reject(new Error(lastLine(log) || error.message)) : resolve(output)),
    );
    child.stderr!.on('data', (text: string) => onProgress?.(lastLine(text)));
  });
}

export async function diagnose(session: Session): Promise<void> {
  const { settings, supervisor } = session;
  const content = [
    await runCommandLine(session, ['doctor']),
    `editor: ${vscode.env.appName} ${vscode.version}, remote: ${vscode.env.remoteName ?? 'no'}, trusted: ${vscode.workspace.isTrusted}`,
    `engine: ${JSON.stringify(supervisor.state, null, 2)}`,
    `settings: ${JSON.stringify(settings, null, 2)}`,
  ].join('\n');
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

export async function runBenchmark(session: Session): Promise<void> {
  const { state } = session.supervisor;
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri.fsPath;
  if (!folder || !vscode.workspace.isTrusted)
    throw new Error('The benchmark measures on your own code. Open a trusted folder on this machine first.');
  if (state.kind !== 'ready' || state.missing.length > 0)
    throw new Error('The benchmark needs the models installed and loaded. Type in a source file first.');
  const { draftModel, weights, draftWeights, threads, device, exclude } = session.settings.options;
  const chart = vscode.Uri.joinPath(session.context.globalStorageUri, 'benchmark.svg').fsPath;
  const flags = {
    model: state.name,
    'draft-model': draftModel,
    weights,
    'draft-weights': draftWeights,
    threads,
    device,
    chart,
    cursors: 4,
  };
  const args = [
    'bench',
    folder,
    ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    ...exclude.map((glob) => `--exclude=${glob}`),
  ];
  const control = new AbortController();
  session.snooze(24 * 60); // a second engine would take the cores that are being measured
  await session.supervisor.unload();
  try {
    const table = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: 'Foredraft benchmark', cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => control.abort());
        return runCommandLine(session, args, control.signal, (message) => progress.report({ message }));
      },
    );
    openPage(session, 'Foredraft Benchmark').show(
      `${await readFile(chart, 'utf8')}<pre tabindex="0">${escapeHtml(table)}</pre>`,
    );
  } catch (error) {
    if (!control.signal.aborted) throw error;
  } finally {
    session.snooze(0);
  }
}
