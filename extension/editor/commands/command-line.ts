import { fork } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import * as vscode from 'vscode';
import { forkOptions } from '../../client/launch';
import { flagNameOf } from '../../protocol/setting';
import { SETTING_LIST } from '../../protocol/settings';
import type { Session } from '../session';

interface RunOptions {
  signal?: AbortSignal;
  /** Is called with the last line of progress. */
  onProgress?: (line: string) => void;
  /** The command exits with 1 where it has found a problem, and its output is then the report of that. */
  reportsFailure?: boolean;
}

/** A cancelled command gets this long to remove its unfinished files. */
const FAREWELL_MS = 5000;

/** Runs our own command line, and gives its output. It ends when its channel closes: on `signal`, or with this window. */
export async function runCommandLine(
  session: Session,
  args: string[],
  { signal, onProgress, reportsFailure }: RunOptions,
): Promise<string> {
  const entry = session.context.asAbsolutePath('dist/cli.js');
  const child = fork(entry, args, {
    ...forkOptions(session.launch.env),
    execArgv: [],
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const lastLine = (lines: string): string => lines.trim().split('\n').at(-1)!;
  let log = '';
  child.stderr!.setEncoding('utf8').on('data', (lines: string) => {
    log = (log + lines).slice(-2000);
    onProgress?.(lastLine(lines));
  });
  signal?.addEventListener('abort', () => {
    if (child.connected) child.disconnect();
    setTimeout(() => child.kill('SIGKILL'), FAREWELL_MS).unref();
  });
  const [output] = await Promise.all([text(child.stdout!), once(child.stderr!, 'close'), once(child, 'exit')]);
  signal?.throwIfAborted();
  if (child.exitCode === 0 || (reportsFailure && child.exitCode === 1 && output)) return output;
  session.log.error(log);
  throw new Error(
    lastLine(log).replace(/^foredraft: /, '') || `The command ended with ${child.signalCode ?? child.exitCode}.`,
  );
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
export async function runWithProgress(
  session: Session,
  title: string,
  args: string[],
  { reportsFailure }: RunOptions = {},
): Promise<string | undefined> {
  const control = new AbortController();
  try {
    return await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      (progress, token) => {
        token.onCancellationRequested(() => control.abort());
        return runCommandLine(session, args, {
          signal: control.signal,
          reportsFailure,
          onProgress: (message) => progress.report({ message }),
        });
      },
    );
  } catch (error) {
    if (control.signal.aborted) return undefined;
    throw error;
  }
}
