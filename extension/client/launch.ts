import { type ChildProcess, fork } from 'node:child_process';
import { homedir } from 'node:os';
import { VISUAL_CPP_CURE } from '../errors';
import { allocatorEnvironment } from '../protocol/allocator';
import { flagsForAddressLimit } from '../protocol/node-flags';

export interface Launch {
  /** The daemon's bundle. */
  entry: string;
  env?: NodeJS.ProcessEnv;
  /** How long the daemon may be silent while it owes an answer. Loading a large model blocks it for many seconds. */
  hangMs?: number;
  log?: (message: string) => void;
}

/** How Foredraft's own processes start. They run in the home folder, so that no workspace can shadow a model's name. */
export function forkOptions(env?: NodeJS.ProcessEnv): { cwd: string; env: NodeJS.ProcessEnv; execArgv: string[] } {
  return {
    cwd: homedir(),
    env: { ...process.env, ...allocatorEnvironment(), ...env, ORT_DISABLE_TELEMETRY: '1', ELECTRON_RUN_AS_NODE: '1' },
    execArgv: flagsForAddressLimit(),
  };
}

/** 0xC0000005 on Windows. ONNX Runtime ends so as it loads, where the Visual C++ runtime is too old. */
const ACCESS_VIOLATION = 3221225477;

export function causeOf(code: number | null, signal: string | null, errorOutput: string): string {
  if (errorOutput.includes('The engine is stuck.')) return 'it stopped responding';
  if (code === ACCESS_VIOLATION)
    return `it crashed with status ${code}. If that happens as a model loads: ${VISUAL_CPP_CURE}`;
  if (/out of memory|bad_alloc|allocation failed/i.test(errorOutput)) return 'it ran out of memory';
  if (signal === 'SIGKILL') return 'it was killed, most likely for lack of memory';
  const reason = /^\w*Error\b.*/m.exec(errorOutput)?.[0];
  return `it ${signal ? `crashed with ${signal}` : `exited with status ${code}`}${reason ? ` (${reason})` : ''}`;
}

/** Starts a daemon. With `record` it listens for clients, and can outlive this one. */
export function startProcess(launch: Launch, record?: string): { child: ChildProcess; exited: Promise<string> } {
  const child = fork(launch.entry, record ? [record] : [], {
    ...forkOptions(launch.env),
    detached: record !== undefined,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let errorOutput = '';
  child.stderr!.on('data', (chunk: Buffer) => {
    errorOutput = (errorOutput + chunk.toString()).slice(-8192);
    launch.log?.(`engine: ${chunk.toString().trimEnd()}`);
  });
  const exited = new Promise<string>((resolve) => {
    child.on('error', (error) => child.pid === undefined && resolve(`it could not be started (${error.message})`));
    // Its last words may still be in the pipe.
    child.on('exit', (code, signal) => setTimeout(() => resolve(causeOf(code, signal, errorOutput)), 20));
  });
  return { child, exited };
}
