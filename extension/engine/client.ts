import { type ChildProcess, fork } from 'node:child_process';
import { homedir } from 'node:os';
import {
  CancellationTokenSource,
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type NotificationType,
  type RequestType,
} from 'vscode-jsonrpc/node';
import { Alive } from './protocol';

export interface Launch {
  /** The engine's bundle. */
  entry: string;
  env?: NodeJS.ProcessEnv;
  /** How long the engine may be silent while it owes an answer. Loading a large model blocks it for many seconds. */
  hangMs?: number;
  log?: (message: string) => void;
}

/** The process ended, or was ended, before it answered. */
export class EngineGone extends Error {}

const HANG_MS = 90_000;
const CHECKS = 10;
const FAREWELL_MS = 2000;

/** How Foredraft's own processes start. They run in the home folder, so that no workspace can shadow a model's name. */
export function forkOptions(env?: NodeJS.ProcessEnv): { cwd: string; env: NodeJS.ProcessEnv; execArgv: string[] } {
  return {
    cwd: homedir(),
    env: { ...process.env, ...env, ORT_DISABLE_TELEMETRY: '1', ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
  };
}

function causeOf(code: number | null, signal: string | null, errorOutput: string): string {
  if (/out of memory|bad_alloc|allocation failed/i.test(errorOutput)) return 'it ran out of memory';
  if (signal === 'SIGKILL') return 'it was killed, most likely for lack of memory';
  const reason = /^\w*Error\b.*/m.exec(errorOutput)?.[0];
  return `it ${signal ? `crashed with ${signal}` : `exited with status ${code}`}${reason ? ` (${reason})` : ''}`;
}

/** One engine process. */
export class EngineClient {
  /** Resolves once the process has ended: with the cause, or with undefined if `stop` ended it. */
  readonly ended: Promise<string | undefined>;
  private readonly child: ChildProcess;
  private readonly connection: MessageConnection;
  private isStopped = false;
  private isHung = false;
  private hasEnded = false;
  private pending = 0;
  private silentChecks = 0;
  private watchdog: NodeJS.Timeout | undefined;

  constructor(private readonly launch: Launch) {
    this.child = fork(launch.entry, { ...forkOptions(launch.env), stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    this.connection = createMessageConnection(new IPCMessageReader(this.child), new IPCMessageWriter(this.child));
    this.connection.onNotification(Alive, () => void (this.silentChecks = 0));
    this.connection.listen();
    let errorOutput = '';
    this.child.stderr!.on('data', (chunk: Buffer) => {
      errorOutput = (errorOutput + chunk.toString()).slice(-8192);
      launch.log?.(`engine: ${chunk.toString().trimEnd()}`);
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.on(
        'error',
        (error) => this.child.pid === undefined && resolve(`it could not be started (${error.message})`),
      );
      // Its last words may still be in the pipe.
      this.child.on('exit', (code, signal) =>
        setTimeout(() => resolve(this.isHung ? 'it stopped responding' : causeOf(code, signal, errorOutput)), 20),
      );
    }).then((cause) => {
      this.hasEnded = true;
      this.connection.dispose();
      return this.isStopped ? undefined : cause;
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  async request<P, R>(type: RequestType<P, R, void>, params: P, signal?: AbortSignal): Promise<R> {
    const source = new CancellationTokenSource();
    const cancel = (): void => source.cancel();
    signal?.addEventListener('abort', cancel);
    if (this.pending++ === 0) this.watch();
    try {
      const answer = this.connection.sendRequest(type, params, source.token);
      if (signal?.aborted) cancel();
      return await answer;
    } catch (error) {
      if (this.child.connected && !this.hasEnded) throw error;
      throw new EngineGone(`The engine stopped: ${(await this.ended) ?? 'it was told to'}.`);
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.silentChecks = 0;
      if (--this.pending === 0) clearInterval(this.watchdog);
    }
  }

  notify<P>(type: NotificationType<P>, params: P): void {
    if (this.child.connected && !this.hasEnded) this.connection.sendNotification(type, params).catch(() => undefined);
  }

  listen<P>(type: NotificationType<P>, listener: (params: P) => void): void {
    this.connection.onNotification(type, listener);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    if (this.child.connected) this.child.disconnect();
    const killing = setTimeout(() => this.child.kill('SIGKILL'), FAREWELL_MS);
    await this.ended;
    clearTimeout(killing);
  }

  /** It counts checks rather than time, so that a machine waking from sleep does not look like a hang. */
  private watch(): void {
    this.watchdog = setInterval(
      () => {
        if (++this.silentChecks < CHECKS) return;
        this.isHung = true;
        this.child.kill('SIGKILL');
      },
      (this.launch.hangMs ?? HANG_MS) / CHECKS,
    );
  }
}

/** Runs a job in a process of its own, so that suggestions go on beside it and its memory comes back afterwards. */
export async function withEngine<T>(launch: Launch, job: (client: EngineClient) => Promise<T>): Promise<T> {
  const client = new EngineClient(launch);
  try {
    return await job(client);
  } finally {
    await client.stop();
  }
}
