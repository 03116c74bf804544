import { execFile } from 'node:child_process';
import { once } from 'node:events';
import * as vscode from 'vscode';
import { forkOptions } from '../../client/launch';
import { flagNameOf } from '../../protocol/setting';
import { SETTING_LIST } from '../../protocol/settings';
import type { Session } from '../session';

interface RunOptions {
  signal?: AbortSignal;
  /** Hears the last line of progress. */
  onProgress?: (line: string) => void;
  /** The command exits with 1 where it has found a problem, and its output is then the report of that. */
  reportsFailure?: boolean;
}

/** Runs our own command line, and gives its output. */
export function runCommandLine(
  session: Session,
  args: string[],
  { signal, onProgress, reportsFailure }: RunOptions,
): Promise<string> {
  const { cwd, env } = forkOptions(session.launch.env);
  const lastLine = (text: string): string => text.trim().split('\n').at(-1)!;
  return new Promise((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [session.context.asAbsolutePath('dist/cli.js'), ...args],
      { cwd, env, signal, maxBuffer: 64 << 20 },
      (error, output, log) => {
        if (!error || (reportsFailure && error.code === 1 && output)) return resolve(output);
        session.log.error(log.slice(-2000));
        reject(new Error(lastLine(log).replace(/^foredraft: /, '') || error.message));
      },
    );
    child.stderr!.on('data', (text: string) => onProgress?.(lastLine(text)));
  });
}

/** The flags that name the models which are running. They are installed, so the command line downloads nothing unasked. */
export async function modelFlags({ supervisor, settings: { enabled, options } }: Session): Promise<string[]> {
  if (options.server) throw new Error('This is for the local model. Empty foredraft.server first.');
  if (enabled) supervisor.wake();
  while (supervisor.state.kind === 'loading') await once(supervisor, 'state');
  const { state } = supervisor;
  if (state.kind !== 'ready' || state.missing.length > 0)
    throw new Error('This needs Foredraft turned on, with its models installed. The status bar says what is missing.');
  const values: Record<string, unknown> = { ...options, model: state.name };
  return SETTING_LIST.flatMap(([key, { flag }]) =>
    flag?.commands === 'install' || flag?.commands === 'corpus'
      ? [values[key]].flat().map((value) => `--${flagNameOf(key, flag)}=${String(value)}`)
      : [],
  );
}

/** Runs a long command with a progress notification. Gives undefined if the user cancels it. */
export async function runWithProgress(session: Session, title: string, args: string[]): Promise<string | undefined> {
  const control = new AbortController();
  try {
    return await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => control.abort());
        return runCommandLine(session, args, {
          signal: control.signal,
          onProgress: (message) => progress.report({ message }),
        });
      },
    );
  } catch (error) {
    if (control.signal.aborted) return undefined;
    throw error;
  }
}
