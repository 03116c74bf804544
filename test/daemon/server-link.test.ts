// A client's session against Foredraft's own server.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { withDaemon } from '../../extension/client/connection';
import { ClientSession } from '../../extension/daemon/session';
import { Engine } from '../../extension/engine/engine';
import * as protocol from '../../extension/protocol/messages';
import { CompletionServer } from '../../extension/server/server';
import { editorPlace, openedPlace } from '../support/documents';
import { checkpoint, installed, options, SMOLLM2 } from '../support/models';

const MATH = 'def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    ';
let engine;
let server;
let session;
beforeAll(async () => {
  engine = await Engine.open({ targetFolder: await installed(SMOLLM2, 'int8') }, options({ draftLength: 3 }), {
    clients: 2,
  });
});
afterEach(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  await Promise.all([session?.close(), server?.close()]);
  session = server = undefined;
});
afterAll(() => engine.close());

const listen = async (more = {}) =>
  (server = await CompletionServer.listen(engine, { host: '127.0.0.1', port: 0, mostRequests: 4, ...more }));
const load = (changes = {}, serverKey?) =>
  (session = new ClientSession()).load({
    options: options({ server: server.url, ...changes }),
    standIn: false,
    serverKey,
  });
const paramsAt = (prefix, path?) => ({
  place: openedPlace(session.documents, `${prefix}▌`, path),
  trigger: 'automatic',
  delayMs: 0,
});
const complete = (prefix, path?) => session.complete(paramsAt(prefix, path), new AbortController().signal);
const later = () => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 100_000 });

test("suggestions come with no local model, through the same filters, and with the request's own stats", async () => {
  await listen({ key: 'sesame' });
  expect(await load({}, 'sesame')).toMatchObject({
    missing: [],
    drafters: [],
    server: { engine: 'foredraft', model: SMOLLM2 },
  });
  const outcome = await complete(MATH);
  expect(outcome).toMatchObject({ outcome: 'suggested', insertText: 'return a - b' });
  expect([outcome.stats.byDrafter.context.accepted > 0, outcome.stats.draftCounts, outcome.confidence < 1]).toEqual([
    true,
    undefined,
    true,
  ]);
  expect(await complete(`${MATH}ret`)).toMatchObject({ insertText: 'urn a - b', reused: true });
  expect(await complete('import os\nimport sys\nimport colle')).toMatchObject({ insertText: 'ctions' });
});

test('secret and excluded files are never sent', async () => {
  await listen();
  await load({ exclude: ['*.sql'] });
  const generate = vi.spyOn(engine.generator, 'generate');
  for (const path of ['.env', 'dump.sql']) {
    expect((await complete('TOKEN=', path)).outcome).toBe('excluded');
    await session.idle({ ...paramsAt('TOKEN=', path), readAhead: true }, new AbortController().signal);
  }
  expect(generate).not.toHaveBeenCalled();
});

test('a wrong key and a full queue are named, and the server is then left alone for a while', async () => {
  await listen({ key: 'sesame', mostRequests: 0 });
  expect((await load({}, 'wrong')).server).toMatchObject({ needsKey: true, problem: expect.stringMatching(/key/) });
  await session.close();
  await load({}, 'sesame');
  vi.useFakeTimers({ toFake: ['Date'] });
  for (const prefix of ['a = ', 'b = ', 'c = '])
    expect(await complete(prefix)).toEqual({ outcome: 'unavailable', reason: expect.stringMatching(/busy|429/) });
  const metrics = await fetch(`${server.url}/metrics`, { headers: { authorization: 'Bearer sesame' } });
  expect(await metrics.text()).toContain('status="429"} 1\n');
});

test.each([false, true])(
  'with the fall back %s, a dead server is handled, and taken up again when it is back',
  async (serverFallback) => {
    await installed('qwen2-tied', 'int8');
    const { port } = new URL((await listen()).url);
    await load({ serverFallback, model: checkpoint(), threads: 1 });
    expect(session.status.server.hasFallenBack).toBe(false);
    await server.close();
    const { outcome, stats } = await complete('x = ');
    expect([outcome === 'unavailable', stats?.passes > 0]).toEqual([!serverFallback, serverFallback]);
    expect(session.status.server).toMatchObject({
      problem: expect.stringContaining('127.0.0.1'),
      hasFallenBack: serverFallback,
    });
    await listen({ port: Number(port) });
    later();
    expect((await complete(MATH)).insertText).toBe('return a - b');
    expect(session.status).toMatchObject({ drafters: [], server: { problem: undefined, hasFallenBack: false } });
  },
);

test("typing through the local model's requested suggestion does not ask a server that is back", async () => {
  const { port } = new URL((await listen()).url);
  await installed('qwen2-tied', 'int8');
  await load({ serverFallback: true, model: checkpoint(), threads: 1 });
  await server.close();
  const ask = (trigger) => session.complete({ ...paramsAt('x = '), trigger }, new AbortController().signal);
  const { stats } = await ask('invoke');
  await listen({ port: Number(port) });
  later();
  expect(await ask('typing-through')).toMatchObject({ reused: true, stats });
});

test('a server that was still loading when the window connected is taken up later', async () => {
  const loading = createServer((_, response) => response.writeHead(503).end('{}'));
  await once(loading.listen(0, '127.0.0.1'), 'listening');
  const { port } = loading.address();
  session = new ClientSession();
  const loaded = await session.load({ options: options({ server: `http://127.0.0.1:${port}` }), standIn: false });
  expect(loaded.server.problem).toContain('503');
  loading.close().closeAllConnections();
  await listen({ port });
  later();
  expect((await complete(MATH)).insertText).toBe('return a - b');
});

test('a malformed address is an error that names the cause', async () => {
  await expect(
    new ClientSession().load({ options: options({ server: 'gpu-box:8000' }), standIn: false }),
  ).rejects.toThrow('must start with http');
});

test.skipIf(process.platform !== 'linux')('an engine that uses a server never loads ONNX Runtime', async () => {
  await listen();
  await withDaemon({ entry: `${process.cwd()}/dist/engine.js` }, async (connection) => {
    await connection.request(protocol.Load, { options: options({ server: server.url }), standIn: false });
    const { outcome } = await connection.documents.ask(editorPlace(`${MATH}▌`), (place) =>
      connection.request(protocol.Complete, { place, trigger: 'automatic', delayMs: 0 }),
    );
    expect(outcome.insertText).toBe('return a - b');
    expect(readFileSync(`/proc/${connection.pid}/maps`, 'utf8')).not.toContain('onnxruntime');
  });
});
