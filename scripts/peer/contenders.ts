// The programs that are compared, each in a process of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../../extension/bench/report';
import type { Stats } from '../../extension/speculation/request';

export interface Answer {
  text: string;
  promptTokens: number;
  generatedTokens: number;
}

export interface Contender {
  /** Greedy. With a `count` of 0 it only reads the prompt. */
  generate(prompt: string, count: number): Promise<Answer>;
  process: ChildProcess;
}

/** Of a process and those that it started, mapped files included. It needs Linux. */
export function peakMB(pid: number): number {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  const children = read(`task/${pid}/children`).match(/\d+/g) ?? [];
  return (Number(/VmHWM:\s*(\d+)/.exec(read('status'))![1]) * 1024) / 1e6 + sum([...children], (id) => peakMB(+id));
}

export async function stop({ process: child }: Contender): Promise<void> {
  if (child.stdin) child.stdin.end();
  else child.kill();
  await once(child, 'exit');
}

/** `foredraft generate` of any release, with `home` as its store. */
export function startForedraft(cli: string, home: string, flags: readonly string[]): Contender {
  const child = spawn(process.execPath, [cli, 'generate', '--stdin', ...flags], {
    env: { ...process.env, FOREDRAFT_HOME: home },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    process: child,
    async generate(prompt, maxTokens) {
      child.stdin.write(`${JSON.stringify({ prompt, maxTokens })}\n`);
      const { text, stats } = JSON.parse(String((await lines.next()).value)) as { text: string; stats: Stats };
      return { text, ...stats };
    },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function startLlamaServer(program: string, flags: readonly string[]): Promise<Contender> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(program, ['--port', String(port), '--parallel', '1', ...flags], { stdio: 'ignore' });
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`llama-server does not start with ${flags.join(' ')}.`);
    await sleep(200);
  }
  return {
    process: child,
    async generate(prompt, count) {
      const body = JSON.stringify({ prompt, n_predict: count, temperature: 0, top_k: 1, cache_prompt: true });
      const response = await fetch(`${url}/completion`, { method: 'POST', body });
      const found = (await response.json()) as { content: string; tokens_evaluated: number; tokens_predicted: number };
      return { text: found.content, promptTokens: found.tokens_evaluated, generatedTokens: found.tokens_predicted };
    },
  };
}
