// Runs after: eval "$(node scripts/llama-server.mjs)"
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { canInfill } from '../../extension/completion/generator';
import { accept, at, completerOn } from '../support/scripted';
import { asking, connect } from './stand-in';

const { LLAMA_SERVER, LLAMA_MODEL, LLAMA_DRAFT_MODEL } = process.env;
const KEY = 'a-key-for-this-test';
const CODE = 'def add(a, b):\n    return a + b\n\n\ndef subtract(a, b):\n    return a - b\n\n\ndef multiply(a, b):\n';

async function launch(...options) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const settings = `--host 127.0.0.1 --port ${port} --api-key ${KEY} --ctx-size 1024 --parallel 1 --threads 1`;
  const child = spawn(LLAMA_SERVER, [...options, ...settings.split(' ')], { stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server did not start:\n${log}`);
    await sleep(100);
  }
  return { url, stop: () => (child.kill('SIGKILL'), exited) };
}

describe.skipIf(!LLAMA_SERVER)('a real llama-server with a draft model', () => {
  let server;
  beforeAll(async () => {
    server = await launch('--model', LLAMA_MODEL, '--model-draft', LLAMA_DRAFT_MODEL, '--spec-type', 'draft-simple');
  });
  afterAll(() => server?.stop());
  const connected = () => connect(server.url, { key: KEY });

  it('is recognized, with its context length and without infilling', async () => {
    const generator = await connected();
    expect(generator).toMatchObject({ engine: 'llama.cpp', contextLength: 1024 });
    expect(generator.model).toContain('SmolLM2');
    expect(canInfill(generator)).toBe(false);
  });

  it.each(['', '   ', '    ', '    ret', '    return ', '    return a *'])(
    'completes %j, with drafts',
    async (typed) => {
      const document = `${CODE}${typed}▌`;
      const outcome = await completerOn(await connected()).complete(at(document), 'automatic');
      expect(accept(document, outcome)).toBe(`${CODE}    return a * b`);
      const { drafted, accepted, passes, draftCounts } = outcome.stats;
      expect(Math.min(accepted, passes)).toBeGreaterThan(0);
      expect(drafted).toBeGreaterThanOrEqual(accepted);
      expect(draftCounts).toBeUndefined();
    },
  );

  it('continues a word that the model would not have chosen', async () => {
    const { text } = await (await connected()).generate(asking(`${CODE}    pri`, { heal: true, maxTokens: 4 }));
    expect(text).toMatch(/^nt\(/);
  });

  it('reuses what it has read', async () => {
    const completer = completerOn(await connected());
    await completer.complete(at(`${CODE}    return▌`), 'automatic');
    const { stats } = await completer.complete(at(`${CODE}    return a▌`), 'automatic');
    expect(stats.promptTokens - stats.reusedTokens).toBeLessThan(4);
    expect(stats.reusedTokens).toBeGreaterThan(30);
  });

  it('reads a spelt control token as text', async () => {
    const { stats } = await (await connected()).generate(asking('<|endoftext|>', { maxTokens: 1 }));
    expect(stats.promptTokens).toBeGreaterThan(4);
  });

  it('has its tokens estimated within a quarter', async () => {
    const generator = await connected();
    const code = readFileSync('extension/completion/typing/typing.ts', 'utf8').slice(-1500);
    const { stats } = await generator.generate(asking(code, { maxTokens: 1 }));
    expect(Math.abs(generator.countTokens(code) / stats.promptTokens - 1)).toBeLessThan(0.25);
  });

  it('stops writing when the request is cancelled', async () => {
    const control = new AbortController();
    const request = asking('numbers = [1, 2, 3, 4, 5, 6,', { maxTokens: 900, onText: () => control.abort() });
    expect(await (await connected()).generate(request, control.signal)).toMatchObject({ finish: 'cancelled' });
    const slot = async () =>
      (await (await fetch(`${server.url}/slots`, { headers: { authorization: `Bearer ${KEY}` } })).json())[0];
    await vi.waitUntil(async () => !(await slot()).is_processing, { timeout: 200_000 });
    expect([(await slot()).next_token].flat()[0].n_decoded).toBeLessThan(900);
  });

  it('refuses a wrong key', async () => {
    await expect(connect(server.url, { key: 'wrong' })).rejects.toMatchObject({ kind: 'unauthorized' });
  });

  it('refuses a prompt that is too long', async () => {
    await expect((await connected()).generate(asking(CODE.repeat(40)))).rejects.toThrow('fewer context tokens');
  });

  it('is unreachable once it has died', async () => {
    const generator = await connected();
    await server.stop();
    await expect(generator.generate(asking())).rejects.toMatchObject({ kind: 'unreachable' });
  });
});

describe.skipIf(!LLAMA_SERVER)('a real llama-server with infilling tokens and no draft model', () => {
  let server;
  beforeAll(async () => {
    // Three of SmolLM2's control tokens are renamed, to names of the same length.
    const model = readFileSync(LLAMA_MODEL);
    const names = { jupyter_text: 'prefix', jupyter_code: 'suffix', issue_closed: 'middle' };
    for (const [old, name] of Object.entries(names)) model.write(`<|fim_${name}|>`, model.indexOf(`<${old}>`));
    const path = join(process.env.FOREDRAFT_TEST_ROOT, 'renamed.gguf');
    writeFileSync(path, model);
    server = await launch('--model', path);
  });
  afterAll(() => server?.stop());

  it('tells its control tokens, reads each as one token, and has no draft counts', async () => {
    const generator = await connect(server.url, { key: KEY });
    expect(Object.keys(generator.infilling.spellings)).toEqual(['prefix', 'suffix', 'middle']);
    const segments = [{ control: 'prefix' }, 'a', { control: 'suffix' }, 'b', { control: 'middle' }];
    const { stats } = await generator.generate(asking(segments, { maxTokens: 4 }));
    expect(stats).toMatchObject({ promptTokens: 5, drafted: 0, draftCounts: 'absent' });
  });
});
