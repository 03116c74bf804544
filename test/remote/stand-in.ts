import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { RemoteGenerator } from '../../extension/remote/generator';

/** Listens on loopback until the test ends, and gives the address. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A server whose routes are JSON to answer with, or functions of the response and the request's body. */
export async function standIn(routes, prefix = '') {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const path = request.url.split('?')[0];
    const body = raw ? JSON.parse(raw) : undefined;
    requests.push({ path, body, headers: request.headers, closed: once(response, 'close') });
    const route = path.startsWith(prefix) ? routes[path.slice(prefix.length)] : undefined;
    if (typeof route === 'function') route(response, body);
    else response.writeHead(route ? 200 : 404).end(JSON.stringify(route ?? { detail: 'Not Found' }));
  });
  const url = await listen(server);
  return { url, server, routes, requests, to: (path) => requests.filter((request) => request.path === prefix + path) };
}

export const sse = (...events) =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

/** A chunk of OpenAI's completions. */
export const piece = (text, finish_reason = null, rest = {}) => ({
  object: 'text_completion',
  choices: [{ index: 0, text, finish_reason }],
  ...rest,
});

/** A route that streams these texts and stops. */
export const writing =
  (...texts) =>
  (response) =>
    response.end(sse(...texts.map((text) => piece(text)), piece('', 'stop'), '[DONE]'));

/** A route that streams these texts and then keeps the client waiting. */
export const stalling =
  (...texts) =>
  (response) =>
    response.write(sse(...texts.map((text) => piece(text))));

export const models = (entry) => ({ object: 'list', data: [{ id: 'coder', object: 'model', ...entry }] });

export async function connect(url, options = {}, signal?) {
  const defaults = { url, engine: 'auto', model: '', infill: 'auto', timeoutMs: 60_000 };
  const generator = await RemoteGenerator.connect({ ...defaults, ...options }, signal);
  onTestFinished(() => generator.close());
  return generator;
}

/** A generator on a stand-in for vLLM, whose completions come from `route`. */
export async function generatorOn(route, options = {}, routes = {}) {
  const server = await standIn({
    '/v1/models': models({ owned_by: 'vllm', max_model_len: 8192 }),
    '/v1/completions': route,
    ...routes,
  });
  const sent = () => server.to('/v1/completions').map(({ body }) => body);
  return { server, sent, generator: await connect(server.url, options) };
}

export const asking = (prompt = 'total =', { heal = false, ...changes } = {}) => ({
  prompt: { segments: [prompt].flat(), heal },
  maxTokens: 32,
  sampling: { temperature: 0 },
  ...changes,
});

export const toLineEnd = (text) => text.includes('\n');
