// Requests that are long, many or from editors with habits of their own.
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../extension/engine/engine';
import { CompletionServer } from '../../extension/server/server';
import { installed, options } from '../support/models';
import { seeded } from '../support/random';

const SOURCE = readFileSync('models/calibration.txt', 'utf8');

async function serve(changes = {}) {
  const targetFolder = await installed('qwen2-tied', 'int8');
  const engine = await Engine.open({ targetFolder }, options({ threads: 1, ...changes }), { clients: 8 });
  const log = vi.fn();
  const server = await CompletionServer.listen(engine, { host: '127.0.0.1', port: 0, mostRequests: 16, log });
  onTestFinished(() => server.close().then(() => engine.close()));
  const post = async (path, body) =>
    (await fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) })).json();
  const infill = (input_prefix, input_suffix = '') => post('/infill', { input_prefix, input_suffix, n_predict: 0 });
  return { engine, url: server.url, log, infill, complete: (body) => post('/v1/completions', body) };
}

test('under a memory limit, long prompts take turns and evict each other, and one that cannot fit is refused', async () => {
  const { engine, complete } = await serve({ memoryLimitMB: 252, contextTokens: 256, drafters: [] });
  const { pool } = engine.models.model.backend;
  const { mostTokens } = engine.models.scheduler.target.cache;
  const { capacity } = pool;
  const random = seeded(1);
  const promptOf = (share) => Array.from({ length: Math.floor(mostTokens * share) }, () => random.below(10)).join('');
  const answers = await Promise.all(
    [0.6, 0.6, 0.3, 0.6].map((share) => complete({ prompt: promptOf(share), max_tokens: 2 })),
  );
  expect(answers.map(({ error }) => error)).toEqual(new Array(4).fill(undefined));
  expect([pool.capacity, 16 * pool.users.length <= mostTokens + 64]).toEqual([capacity, true]);
  expect((await complete({ prompt: promptOf(1) })).error.message).toContain('the memory limit leaves room for');
});

test.each([
  ['x = 1 + '.repeat(1000), ''],
  [`# ${'合并'.repeat(350)}`, ''],
  ['x = ', '合并'.repeat(4000)],
])('a long line is cut to the context size, and that is said', async (prefix, suffix) => {
  const { infill, complete } = await serve({ contextTokens: 256 });
  expect(await infill(prefix, suffix)).toMatchObject({
    truncated: true,
    tokens_evaluated: expect.toSatisfy((count) => count <= 256),
  });
  expect((await complete({ prompt: prefix, suffix: `${suffix}\n`, max_tokens: 0 })).usage.prompt_tokens).toBeLessThan(
    256,
  );
  expect((await infill('a = 1\nx = ', '\nb = 2\n')).truncated).toBe(false);
});

test.each([1024, 8192])('a window of lines that slides keeps most of a prompt of %i cached', async (contextTokens) => {
  const { infill } = await serve({ contextTokens });
  const lines = Array.from({ length: 320 }, (_, line) => `value_${line} = f(${line})\n`);
  const shares = [];
  for (let end = 256; end < lines.length; end++) {
    const { timings, tokens_evaluated } = await infill(lines.slice(end - 256, end).join(''), '\nend\n');
    shares.push(timings.prompt_n / tokens_evaluated);
  }
  expect(shares.reduce((sum, share) => sum + share) / shares.length).toBeLessThan(0.2);
});

test.each([SOURCE, ''])(
  "an editor's request with a suffix is cut, and gets more than 16 tokens: %#",
  async (suffix) => {
    const { complete, engine } = await serve();
    const generate = vi.spyOn(engine.generator, 'generate');
    const { usage } = await complete({ prompt: SOURCE.repeat(3), suffix, stop: ' ' });
    expect([usage.prompt_tokens < 1100, generate.mock.lastCall[0].maxTokens]).toEqual([true, 256]);
  },
);

test.each(['auto', 'stock'])(
  'with the kernels %s, new connections are answered between two passes',
  async (kernels) => {
    const { engine, complete, url } = await serve({ kernels });
    const { session } = engine.models.model;
    const run = session.run.bind(session);
    let [passes, healthy] = [0, undefined];
    const health = () =>
      new Promise((resolve) =>
        get(`${url}/health`, { agent: false }, (response) => resolve((response.resume(), passes))),
      );
    session.run = async (...args) => {
      if (++passes === 1) healthy = Promise.all(Array.from({ length: 12 }, health));
      await (kernels === 'auto' && healthy); // our operators leave the thread free during a pass
      return run(...args);
    };
    await complete({ prompt: SOURCE, max_tokens: 0 });
    expect([passes > 12, Math.max(...(await healthy)) <= 3]).toEqual([true, true]);
  },
);

test('a sampling field that is ignored is logged once, and the limits of stop strings are named', async () => {
  const { complete, log } = await serve();
  for (let time = 0; time < 2; time++) await complete({ prompt: 'a', max_tokens: 1, top_p: 0.5, logit_bias: {} });
  expect(log.mock.calls.flat()).toEqual(['The field logit_bias is ignored.', 'The field top_p is ignored.']);
  expect((await complete({ prompt: 'a', stop: new Array(65).fill('x') })).error.message).toContain('at most 64');
  expect((await complete({ prompt: 'a', stop: 'x'.repeat(257) })).error.message).toContain('at most 256');
});
