import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

/** Runs the built command line. `input` may be a list of requests, which are sent as JSON Lines. */
export async function foredraft(args, { input = '', env = {}, cwd, entry = resolve('dist/cli.js'), onStart } = {}) {
  const child = spawn(process.execPath, [entry, ...args], { cwd, env: { ...process.env, ...env } });
  onStart?.(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin
    .on('error', () => {})
    .end(Array.isArray(input) ? input.map((line) => `${JSON.stringify(line)}\n`).join('') : input);
  const [status] = await once(child, 'close');
  return {
    status,
    ...output,
    get lines() {
      return output.stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}
