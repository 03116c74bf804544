import { once } from 'node:events';
import { request } from 'node:http';
import OpenAI from 'openai';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { Engine } from '../../extension/engine/engine';
import { MOST_BODY_BYTES } from '../../extension/server/http';
import { CompletionServer } from '../../extension/server/server';
import { atStop } from '../../extension/server/writing';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, installed, options, SMOLLM2 } from '../support/models';

const MATH = 'def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    return';
const servers = [];
let real;
let tiny;
const load = async (name, changes) =>
  Engine.open({ targetFolder: await installed(name, 'float32') }, options(changes), { clients: 8 });
beforeAll(
  async () => ([real, tiny] = [await load(SMOLLM2, { draftLength: 3 }), await load('qwen2-tied', { threads: 1 })]),
);
afterEach(async () => {
  vi.restoreAllMocks();
  for (const server of servers.splice(0)) await server.close();
});
afterAll(() => real.close());

async function serve(engine, more = {}) {
  const server = await CompletionServer.listen(engine, { host: '127.0.0.1', port: 0, mostRequests: 16, ...more });
  servers.push(server);
  const { url } = server;
  const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: more.key ?? 'none', maxRetries: 0 });
  return {
    url,
    client,
    complete: (body, rest?) => client.completions.create({ model: 'any', ...body }, rest),
    post: (path, body) => fetch(url + path, { method: 'POST', body: JSON.stringify(body) }),
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
  };
}

async function statusOf(url, headers, path = '/v1/models') {
  const [response] = await once(request(url + path, { headers }).end(), 'response');
  return response.resume().statusCode;
}

/** The prompt that reached the decode loop, with its control tokens in brackets. */
async function promptOf(send) {
  const generate = vi.spyOn(tiny.models.scheduler, 'generate');
  await send();
  const names = new Map([...tiny.models.tokenizer.controlIds].map(([name, id]) => [id, `[${name.slice(2, -2)}]`]));
  return generate.mock.lastCall[0].prompt
    .map((token) => names.get(token) ?? tiny.models.tokenizer.pieces[token])
    .join('');
}

describe('through the openai client', () => {
  test('a completion has its text, reason and usage, and the model is listed', async () => {
    const { client, complete } = await serve(real);
    const { choices, usage, model } = await complete({ prompt: MATH, stop: '\n' });
    expect(choices).toEqual([{ text: ' a - b', index: 0, logprobs: null, finish_reason: 'stop' }]);
    expect(usage).toMatchObject({ prompt_tokens: real.generator.countTokens(MATH), completion_tokens: 4 });
    expect((await client.models.list()).data).toMatchObject([{ id: model, owned_by: 'foredraft' }]);
    const again = await complete({ prompt: [MATH], max_tokens: 2 });
    expect(again.choices[0]).toMatchObject({ text: ' a -', finish_reason: 'length' });
    expect(again.usage.prompt_tokens_details.cached_tokens).toBe(usage.prompt_tokens - 1);
  });

  test.each([[null], [['\n\ndef mul']], [['zzz', ' b\n\nd']]])(
    'a stream that stops at %j adds up to the plain answer',
    async (stop) => {
      const { complete } = await serve(real);
      const asked = { prompt: MATH, max_tokens: 24, stop };
      const whole = await complete(asked);
      const chunks = [];
      for await (const chunk of await complete({ ...asked, stream: true, stream_options: { include_usage: true } }))
        chunks.push(chunk);
      expect(chunks.map(({ choices }) => choices[0]?.text ?? '').join('')).toBe(whole.choices[0].text);
      expect(chunks.at(-2).choices[0].finish_reason).toBe(stop ? 'stop' : 'length');
      expect(chunks.at(-1)).toMatchObject({ choices: [], usage: { completion_tokens: whole.usage.completion_tokens } });
    },
  );

  test('in float32, requests that share passes get the answers that they get alone', async () => {
    const { complete, metrics } = await serve(real);
    const asks = ['subtract', 'multiply', 'divide', 'power', 'largest', 'mean'].map((name, seed) => ({
      prompt: MATH.replace('subtract', name),
      max_tokens: 10 + 2 * seed,
      temperature: seed % 2,
      seed,
    }));
    const sharedPasses = vi.spyOn(real.models.model, 'passAll');
    const together = await Promise.all(asks.map((ask) => complete(ask)));
    expect(sharedPasses).toHaveBeenCalled();
    const accepted = together.reduce((sum, { stats }) => sum + stats.byDrafter.context.accepted, 0);
    expect(accepted).toBeGreaterThan(0);
    expect(await metrics()).toContain(`foredraft_accepted_draft_tokens_total{drafter="context"} ${accepted}\n`);
    for (const [index, ask] of asks.entries()) expect((await complete(ask)).choices).toEqual(together[index].choices);
  });

  test('a suffix makes an infilling prompt of text alone, and a bare prompt may spell control tokens', async () => {
    const { complete } = await serve(tiny);
    expect(await promptOf(() => complete({ prompt: 'a<|fim_middle|>', suffix: 'b' }))).toBe(
      '[fim_prefix]a<|fim_middle|>[fim_suffix]b[fim_middle]',
    );
    expect(await promptOf(() => complete({ prompt: '<|fim_prefix|>a<|odd|><|fim_middle|>' }))).toBe(
      '[fim_prefix]a<|odd|>[fim_middle]',
    );
  });

  test.each([
    ['spelt', (prefix, suffix) => ({ prompt: `<|fim_prefix|>${prefix}<|fim_suffix|>${suffix}<|fim_middle|>` })],
    ['with a suffix', (prompt, suffix) => ({ prompt, suffix })],
  ])('at a hole that is %s, a keystroke prefills only what was typed', async (form, bodyOf) => {
    const { complete } = await serve(tiny);
    const lines = (name) => Array.from({ length: 12 }, (_, line) => `${name}${line} = ${line}\n`).join('');
    const prefilled = async (typed) => {
      const { usage } = await complete({ ...bodyOf(lines(form) + typed, `\n${lines('below')}`), max_tokens: 1 });
      return usage.prompt_tokens - usage.prompt_tokens_details.cached_tokens;
    };
    expect(await prefilled('total = ')).toBeGreaterThan(100);
    expect(await prefilled('total = a')).toBeLessThan(5);
  });

  test.each([
    [{ prompt: [1, 2] }, '"prompt": expected a string'],
    [{ prompt: 'a', n: 2 }, '"n": only 1'],
    [{ prompt: 'a', logprobs: 3 }, '"logprobs"'],
    [{ prompt: 'a', max_tokens: -1 }, '"max_tokens"'],
    [{ prompt: 'a b '.repeat(40_000), stream: true }, "the model's context holds"],
  ])('a bad request is answered with 400 and its cause (%#)', async (body, words) => {
    await expect((await serve(tiny)).complete(body)).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining(words),
    });
  });

  test("no answer is longer than the server's limit", async () => {
    const { usage, choices } = await (
      await serve(real, { mostTokens: 3 })
    ).complete({ prompt: MATH, max_tokens: 4096 });
    expect([usage.completion_tokens, choices[0].finish_reason]).toEqual([3, 'length']);
  });

  test('a full queue gives 429, and a client that leaves frees its place', async () => {
    const { complete, metrics } = await serve(real, { mostRequests: 1 });
    const endless = await complete({ prompt: '1, 2, 3, 4, 5,', max_tokens: 7000, stream: true });
    const refusal = await complete({ prompt: 'a' }).catch((error) => error);
    expect([refusal.constructor, refusal.headers.get('retry-after')]).toEqual([OpenAI.RateLimitError, '1']);
    expect(await metrics()).toContain('foredraft_requests_running 1\n');
    endless.controller.abort();
    await vi.waitFor(async () => expect(await metrics()).toContain('status="499"} 1'), { timeout: 20_000 });
    expect((await complete({ prompt: MATH, max_tokens: 1 })).choices[0].text).toBe(' a');
  });
});

describe('/infill', () => {
  const asked = { input_prefix: MATH.slice(0, -10), prompt: '    ret', input_suffix: '\n', n_predict: 30 };

  test("it heals the prompt, ends where the indentation does, and gives llama.cpp's timings", async () => {
    const { post } = await serve(real);
    expect(await (await post('/infill', { ...asked, n_indent: 4 })).json()).toMatchObject({
      content: 'urn a - b\n\n',
      stop: true,
      timings: {
        draft_n: expect.any(Number),
        draft_n_accepted: expect.any(Number),
        predicted_per_second: expect.any(Number),
      },
    });
    const events = (await (await post('/infill', { ...asked, stop: [' b'], stream: true })).text())
      .trim()
      .split('\n\n');
    const chunks = events.map((event) => JSON.parse(event.slice('data: '.length)));
    expect(chunks.map(({ content }) => content).join('')).toBe('urn a -');
    expect(chunks.at(-1)).toMatchObject({ stop: true, stop_type: 'word', stopping_word: ' b' });
    expect(await (await post('/infill', { ...asked, n_predict: 0 })).json()).toMatchObject({
      content: '',
      tokens_predicted: 0,
    });
  });

  test('it gives the fields that are asked for, flat', async () => {
    const body = { ...asked, n_predict: 2, response_fields: ['stop', 'timings/predicted_n', 'no/such', 'constructor'] };
    expect(await (await (await serve(real)).post('/infill', body)).json()).toEqual({
      stop: true,
      'timings/predicted_n': 2,
    });
  });

  test.each([
    ['x = 1\nkey = "<KEY>"\ny = 2', 'stop', 'x = 1\n'],
    ['token = "ghp_' + 'a1B2c3D4e5'.repeat(4).slice(0, 36) + '"', 'stop', ''],
    ['1</fim_middle>', 'stop', '1'],
    ['total = first + sec', 'length', 'total = first + '],
    ['total = first + second', 'stop', 'total = first + second'],
  ])('of %j, ended by %s, it gives %j', async (text, finish, content) => {
    const { post } = await serve(tiny);
    const generate = tiny.generator.generate.bind(tiny.generator);
    vi.spyOn(tiny.generator, 'generate').mockImplementationOnce(async (request) => ({
      ...(await generate({ ...request, maxTokens: 1 })),
      text,
      finish,
    }));
    expect(await (await post('/infill', { input_prefix: '', input_suffix: '' })).json()).toMatchObject({ content });
  });

  test("without extra files it takes signatures from the workspace, where it finds the request's file", async () => {
    const text = 'from tools import measure_width\n\nlargest_width = 0\n';
    const folder = folderWith({ 'main.py': text, 'tools.py': 'def measure_width(box, unit):\n    return 1\n' });
    tiny.workspace.setFolders([folder], []);
    await tiny.indexWorkspace(folder);
    const { post } = await serve(tiny);
    const prompt = await promptOf(() => post('/infill', { input_prefix: text, input_suffix: '', n_predict: 1 }));
    tiny.workspace.setFolders([], []);
    expect(prompt).toContain('def measure_width(box, unit): ...');
  });

  test('extra files and the rest of the line reach an infilling model, and a long file is cut to the window', async () => {
    const { post } = await serve(tiny);
    const body = {
      input_prefix: 'x = 1\n'.repeat(9000),
      prompt: 'f(',
      input_suffix: ')\nend\n',
      input_extra: [{ filename: 'b.py', text: 'B\n' }],
      n_predict: 1,
    };
    const prompt = await promptOf(() => post('/infill', body));
    expect(prompt).toMatch(
      /\[file_sep\]b\.py\nB\n\[file_sep\]file\n\[fim_prefix\](x = 1\n)+f\(\[fim_suffix\]\)\nend\n\[fim_middle\]$/,
    );
    expect(prompt.length).toBeLessThan(4000);
  });
});

describe('access', () => {
  test.each([
    [{}, 200],
    [{ host: 'localhost:1' }, 200],
    [{ host: '[::1]:1' }, 200],
    [{ 'sec-fetch-site': 'none' }, 200],
    [{ origin: 'https://page.example' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: 'http://localhost:3000' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ host: 'rebound.example:8012' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
  ])('with the headers %j the answer is %d', async (headers, status) => {
    expect(await statusOf((await serve(tiny)).url, headers)).toBe(status);
  });

  test('a key guards every route but /health, and admits the names of a proxy', async () => {
    const { url, complete } = await serve(tiny, { key: 'sesame', allowedHosts: ['Team.example'] });
    const paths = ['/v1/models', '/metrics', '/infill', '/nowhere', '/health'];
    expect(await Promise.all(paths.map((path) => statusOf(url, { authorization: 'Bearer wrong' }, path)))).toEqual([
      401, 401, 401, 401, 200,
    ]);
    const headers = { authorization: 'Bearer sesame', host: 'team.example' };
    expect(await Promise.all(paths.map((path) => statusOf(url, headers, path)))).toEqual([200, 200, 405, 404, 200]);
    expect((await complete({ prompt: 'a', max_tokens: 1 })).object).toBe('text_completion');
  });

  test.each([{ host: '0.0.0.0' }, { host: '::' }, { allowedHosts: ['team.example'] }])(
    '%j is refused without a key',
    async (more) => {
      await expect(serve(tiny, more)).rejects.toThrow('needs a key');
    },
  );

  test('a body that is too large gives 413, announced or not, and one that is no JSON 400', async () => {
    const { url } = await serve(tiny);
    const send = async (body) =>
      (await fetch(`${url}/v1/completions`, { method: 'POST', body, duplex: 'half' })).status;
    const large = JSON.stringify({ prompt: 'a'.repeat(MOST_BODY_BYTES) });
    const bodies = [
      large,
      new Blob([large]).stream(),
      '{"prompt": ',
      Buffer.from('{"prompt": "é"}', 'latin1'),
      '\uFEFF{"prompt": "a"}',
    ];
    expect(await Promise.all(bodies.map(send))).toEqual([413, 413, 400, 400, 200]);
  });
});

test('text that may be the start of a stop string is held back', () => {
  expect(['ab', 'ab<', 'ab<e', 'ab<ex'].map(atStop(['<end>', 'b!']).settled)).toEqual([1, 2, 2, 5]);
});

test.skipIf(process.platform === 'win32')(
  'foredraft serve says where it listens, refuses a port in use, and ends cleanly',
  async () => {
    const args = ['serve', '--model', checkpoint(), '--port'];
    let child;
    const running = foredraft([...args, '0'], { onStart: (started) => (child = started) });
    const [line] = await once(child.stdout, 'data');
    const url = new URL(/http:\S+/.exec(line)[0]);
    expect([url.hostname, await (await fetch(`${url}health`)).json()]).toEqual(['127.0.0.1', { status: 'ok' }]);
    expect(await foredraft([...args, url.port])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('the port is in use'),
    });
    child.kill('SIGTERM');
    expect((await running).status).toBe(0);
  },
);
