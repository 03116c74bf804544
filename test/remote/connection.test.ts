import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect as connectSocket, createServer as createSocketServer } from 'node:net';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { InputError } from '../../extension/errors';
import { isLoopback } from '../../extension/remote/address';
import { ServerError } from '../../extension/remote/errors';
import { asking, connect, generatorOn, listen, models, piece, sse, stalling, standIn, writing } from './stand-in';

const KEY = 'sk-4f9a1c77e0b2d6f3a8';
const PROMPT = 'launch_code = "tango-foxtrot"\nnext_step =';
const ROUTES = { '/v1/models': models({ owned_by: 'sglang' }), '/v1/completions': writing(' 1') };

afterEach(() => vi.unstubAllEnvs());

const answering = (status, body, headers?) => (response) =>
  response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

async function failureOn(route, options = {}) {
  const { generator } = await generatorOn(route, { key: KEY, ...options });
  const error = await generator.generate(asking(PROMPT)).catch((error) => error);
  expect(error).toBeInstanceOf(ServerError);
  expect(error.message).not.toMatch(/4f9a|tango|launch_code/);
  return error;
}

describe('the address', () => {
  it.each(['/team/a', '/team/a/', '/team/a/v1', '/team/a/v1/', '/team/a/v1/completions'])(
    'may end in %s',
    async (path) => {
      const { url } = await standIn(ROUTES, '/team/a');
      expect((await (await connect(url + path)).generate(asking())).text).toBe(' 1');
    },
  );

  it.each(['', '127.0.0.1:1', 'ftp://127.0.0.1', 'http://me:hunter2@127.0.0.1', 'http://127.0.0.1/?key=hunter2'])(
    '%j is refused without being repeated',
    async (url) => {
      const error = await connect(url).catch((error) => error);
      expect(error).toBeInstanceOf(InputError);
      expect(error.message).not.toContain('hunter2');
    },
  );

  it('is told to be on this machine or not', () => {
    const here = ['localhost', 'LOCALHOST:80', '127.0.0.1', '127.8.9.1', '[::1]', '[::ffff:127.0.0.1]', '0.0.0.0'];
    const away = ['gpu.invalid', '127.0.0.1.invalid', 'localhost.invalid', '192.0.2.1'];
    expect([...here, ...away].filter((host) => isLoopback(`http://${host}`))).toEqual(here);
  });
});

describe('the key', () => {
  it('goes with every request as a Bearer token, and only if there is one', async () => {
    for (const key of [` ${KEY}\n`, undefined]) {
      const { generator, server } = await generatorOn(writing(), { key });
      await generator.generate(asking());
      const sent = new Set(server.requests.map(({ headers }) => headers.authorization));
      expect([...sent]).toEqual([key && `Bearer ${KEY}`]);
    }
  });

  it('is refused unquoted if a header cannot hold it', async () => {
    const { url } = await standIn(ROUTES);
    await expect(connect(url, { key: 'one\ntwo' })).rejects.toThrow(/^The server's key has characters that HTTP/);
  });

  it('does not follow a redirect', async () => {
    const elsewhere = await standIn(ROUTES);
    const error = await failureOn(answering(307, '', { location: `${elsewhere.url}/v1/completions` }));
    expect(error).toMatchObject({ kind: 'refused', message: expect.stringContaining('Give its final address') });
    expect(elsewhere.requests).toEqual([]);
  });
});

describe('a proxy', () => {
  /** It leads to the stand-in whichever host it is asked for. */
  async function proxyTo(url) {
    const asked = [];
    const proxy = createServer().on('connect', (request, socket) => {
      asked.push(request.url);
      const upstream = connectSocket(Number(new URL(url).port), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.on('error', () => upstream.destroy()).pipe(upstream);
      upstream.on('error', () => socket.destroy()).pipe(socket);
    });
    const address = await listen(proxy);
    for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, address);
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
    return asked;
  }

  it('is used for another machine', async () => {
    const asked = await proxyTo((await standIn(ROUTES)).url);
    expect((await (await connect('http://gpu.invalid:8000')).generate(asking())).text).toBe(' 1');
    expect(asked).toContain('gpu.invalid:8000');
  });

  it('is not used for this one', async () => {
    const { url } = await standIn(ROUTES);
    const asked = await proxyTo(url);
    expect((await (await connect(url)).generate(asking())).text).toBe(' 1');
    expect(asked).toEqual([]);
  });

  it('that never answers does not outlast the time-out', async () => {
    vi.stubEnv('http_proxy', await listen(createSocketServer()));
    vi.stubEnv('no_proxy', '');
    await expect(connect('http://gpu.invalid:8000', { timeoutMs: 200 })).rejects.toMatchObject({ kind: 'timeout' });
  });
});

describe('a failure', () => {
  it.each([
    [401, { error: { message: 'Incorrect key sk-4f9a***' } }, 'unauthorized', "Set the server's key"],
    [403, '<html>Forbidden</html>', 'unauthorized', 'denies access'],
    [429, { error: 'Model is overloaded', error_type: 'overloaded' }, 'busy', 'Model is overloaded'],
    [503, { error: { message: 'Loading model', code: 503 } }, 'busy', 'Loading model'],
    [500, { error: { message: 'CUDA out of memory' } }, 'refused', 'CUDA out of memory'],
    [502, '<html>Bad Gateway</html>', 'unreachable', 'cannot reach its engine'],
    [504, '', 'timeout', 'HTTP 504'],
    [404, { error: "model 'coder' not found" }, 'refused', "model 'coder' not found"],
    [413, '', 'refused', 'fewer context tokens'],
    [
      400,
      { object: 'error', message: 'The maximum context length is 8', code: 400 },
      'refused',
      'fewer context tokens',
    ],
    [422, { detail: 'Extra inputs' }, 'refused', 'Extra inputs'],
  ])('with status %i names its cause', async (status, body, kind, words) => {
    expect(await failureOn(answering(status, body))).toMatchObject({ kind, message: expect.stringContaining(words) });
  });

  it('says how long a busy server asks to wait', async () => {
    const waitFor = async (header) => (await failureOn(answering(429, '', { 'retry-after': header }))).retryAfterMs;
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') });
    const waits = [await waitFor('3'), await waitFor('Tue, 01 Jan 2030 00:01:00 GMT'), await waitFor('soon')];
    vi.useRealTimers();
    expect(waits).toEqual([3000, 60_000, undefined]);
  });

  it.each([`Bad input ${JSON.stringify({ prompt: PROMPT })}`, `Bad header Bearer ${KEY}`])(
    'leaves out a message that repeats the prompt or the key',
    async (message) => {
      expect((await failureOn(answering(400, { error: { message } }))).message).toContain('(HTTP 400).');
    },
  );

  it.each([
    [sse({ error: { message: 'engine died', type: 'InternalServerError', code: 500 } }, '[DONE]'), 'refused', 'died'],
    [sse({ error: { message: 'queue full', code: 503 } }), 'busy', 'queue full'],
    [sse({ object: 'error', message: 'bad seed', code: 400 }), 'refused', 'bad seed'],
    [sse({ error: 'Model is overloaded', error_type: 'overloaded' }), 'busy', 'overloaded'],
    [`event: error\n${sse({ error: { message: 'model unloaded' } })}`, 'refused', 'model unloaded'],
    ['{"error":"runner stopped"}\n', 'refused', 'runner stopped'],
    [sse(piece('', 'abort'), '[DONE]'), 'unreachable', 'broke off'],
    [sse('{"choices": oops}'), 'refused', 'other than'],
    ['', 'unreachable', 'broke off'],
    ['data: {"choices":[{"te', 'unreachable', 'broke off'],
  ])('inside a stream that goes on with %j is no suggestion', async (rest, kind, words) => {
    const error = await failureOn(answering(200, sse(piece(' 1')) + rest));
    expect(error).toMatchObject({ kind, message: expect.stringContaining(words) });
  });

  it.each(['<!doctype html>\n<title>Sign in</title>', 'OK', '{"hello": "world"}', 'null'])(
    'is an answer of %j',
    async (page) => {
      const expected = { kind: 'refused', message: expect.stringContaining('Check the address') };
      expect(await failureOn(answering(200, page))).toMatchObject(expected);
      const { url } = await standIn({ '/v1/models': answering(200, page) });
      await expect(connect(url)).rejects.toMatchObject(expected);
    },
  );

  it('is a line without end', async () => {
    expect((await failureOn((response) => response.write('x'.repeat(2 << 20)))).kind).toBe('refused');
  });

  it('is a connection that drops in the middle', async () => {
    const route = (response) => response.write(sse(piece(' 1')), () => response.destroy());
    expect(await failureOn(route)).toMatchObject({
      kind: 'unreachable',
      message: expect.stringContaining('broke off'),
    });
  });

  it('is not one connection that was closed before it was answered', async () => {
    const routes = [(response) => response.destroy(), writing(' 1')];
    const { generator } = await generatorOn((response) => routes.shift()(response));
    expect((await generator.generate(asking())).text).toBe(' 1');
  });

  it.each([
    ['sends no first byte', () => {}],
    ['stalls', stalling(' 1')],
    [
      'sends only keep-alive comments',
      (response) => {
        const timer = setInterval(() => response.write(':\n\n'), 20);
        response.on('close', () => clearInterval(timer));
      },
    ],
  ])('is a server that %s, and its connection is closed', async (_, route) => {
    const { generator, server } = await generatorOn(route, { timeoutMs: 2000 });
    await expect(generator.generate(asking())).rejects.toMatchObject({ kind: 'timeout' });
    await server.to('/v1/completions')[0].closed;
  });

  it('is a dead server, which is used again once it is back', async () => {
    const { generator, server } = await generatorOn(writing(' 1'));
    server.server.close().closeAllConnections();
    const expected = { kind: 'unreachable', message: expect.stringContaining('Check that it is running') };
    await expect(connect(server.url)).rejects.toMatchObject(expected);
    await expect(generator.generate(asking())).rejects.toMatchObject(expected);
    await once(server.server.listen(Number(new URL(server.url).port), '127.0.0.1'), 'listening');
    expect((await generator.generate(asking())).text).toBe(' 1');
  });

  it('is https to a server that speaks http', async () => {
    const { url } = await standIn(ROUTES);
    await expect(connect(url.replace('http', 'https'))).rejects.toThrow('Check that it speaks https');
  });

  it('is not a cancel while connecting', async () => {
    const control = new AbortController();
    const { url } = await standIn({ '/v1/models': () => control.abort() });
    await expect(connect(url, {}, control.signal)).rejects.toMatchObject({ name: 'AbortError' });
  });
});
