import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { withDaemon } from '../../extension/client/connection';
import { Supervisor } from '../../extension/client/supervisor';
import { install } from '../../extension/install/install';
import * as protocol from '../../extension/protocol/messages';
import { editorPlace } from '../support/documents';
import { checkpoint, checkpointCopy, installed, options } from '../support/models';
import { seeded } from '../support/random';

const entry = resolve('dist/engine.js');
const tiny = (changes = {}) => options({ model: checkpoint(), threads: 1, ...changes });
const params = { place: editorPlace('x = ▌'), trigger: 'invoke', delayMs: 0 };
let supervisor;
beforeAll(() => installed('qwen2-tied', 'int8'));
afterEach(() => supervisor?.unload());

const reaches = (kind) => vi.waitFor(() => expect(supervisor.state.kind).toBe(kind), { timeout: 60_000, interval: 10 });
const complete = (signal = new AbortController().signal) => supervisor.complete(params, signal);
const isGone = (pid) => vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), { timeout: 20_000 });

async function start(kind, launch = {}, settings = tiny()) {
  supervisor = new Supervisor(() => ({ entry, ...launch }), settings, [10, 20]);
  supervisor.wake();
  await reaches(kind);
}

test('a killed engine answers nothing, restarts, and after repeated deaths fails once with the cause', async () => {
  await start('ready');
  const failures = [];
  supervisor.on('state', (state) => state.kind === 'failed' && failures.push(state.message));
  for (let death = 0; death < 3; death++) {
    await reaches('ready');
    expect((await complete()).stats.passes).toBeGreaterThan(0);
    const { connection } = supervisor;
    process.kill(connection.pid, 'SIGKILL');
    expect(await complete()).toBeUndefined();
    await connection.ended;
  }
  await reaches('failed');
  expect(failures).toEqual([expect.stringMatching(/^The engine keeps stopping: it (was killed|exited)/)]);
});

test.skipIf(process.platform === 'win32')('a hung engine is replaced', async () => {
  await start('ready', { hangMs: 4000 });
  const { pid, ended } = supervisor.connection;
  process.kill(pid, 'SIGSTOP');
  expect(await complete()).toBeUndefined();
  expect(await ended).toBe('it stopped responding');
  await reaches('ready');
});

test('an engine that runs out of memory says so', async () => {
  await start('failed', { env: { NODE_OPTIONS: '--max-old-space-size=5' } });
  expect(supervisor.state.message).toContain('ran out of memory');
});

test("a job's own daemon does not outlive its parent", async () => {
  const script = `const child = require('node:child_process').fork(${JSON.stringify(entry)}, { execArgv: [] });
    child.send({ jsonrpc: '2.0', id: 1, method: 'listModels', params: {} });
    child.on('message', () => console.log(child.pid));`;
  const editor = spawn(process.execPath, ['-e', script]);
  const pid = parseInt((await once(editor.stdout, 'data')).toString().replace(/\D\[\d+m/g, ''));
  const closed = once(editor.stdout, 'close'); // the engine holds the pipe too
  editor.kill('SIGKILL');
  await closed;
  expect(pid).toBeGreaterThan(0);
});

test('drafters change in the running engine, and another model replaces it', async () => {
  await start('ready');
  const { pid } = supervisor.connection;
  supervisor.setOptions(tiny({ drafters: 'auto', draftLength: 0 }));
  await reaches('ready');
  const second = supervisor.connection.pid;
  supervisor.setOptions(tiny({ drafters: ['recycle'] }));
  expect(Object.keys((await complete()).stats.byDrafter)).toEqual(['recycle']);
  expect(supervisor.connection.pid).toBe(second);
  supervisor.setOptions(tiny({ model: checkpoint('llama-float32') }));
  await reaches('missing');
  expect(supervisor.state.missing).toEqual([{ source: checkpoint('llama-float32'), weights: 'auto' }]);
  await Promise.all([pid, second].map(isGone));
});

test('the draft model suggests while its target is being installed', async () => {
  await start('missing', {}, tiny({ model: checkpoint('qwen2-sharded'), draftModel: checkpoint() }));
  supervisor.allowsStandIn = true;
  supervisor.reload();
  await reaches('ready');
  expect(supervisor.state).toMatchObject({ running: checkpoint(), missing: [{ source: checkpoint('qwen2-sharded') }] });
  expect((await complete()).stats.passes).toBeGreaterThan(0);
});

test('a cancelled request ends as cancelled', async () => {
  await start('ready');
  expect(await complete(AbortSignal.abort())).toEqual({ outcome: 'cancelled' });
});

test('a damaged model is told from other failures, and can be removed for repair', async () => {
  const source = checkpointCopy();
  const path = join(await install({ source, weights: 'auto' }, { threads: 1 }), 'tiles.bin');
  writeFileSync(path, readFileSync(path).reverse());
  await start('failed', {}, tiny({ model: source }));
  expect(supervisor.state.isDamaged).toBe(true);
  await withDaemon({ entry }, (connection) => connection.request(protocol.RemoveDamaged, tiny({ model: source })));
  supervisor.reload();
  await reaches('missing');
});

test('the engine outlasts malformed messages', async () => {
  await start('ready');
  const { connection } = supervisor;
  const random = seeded(1);
  const junk = (depth = 0) =>
    depth < 2 && random.next() < 0.6
      ? Object.fromEntries(
          ['place', 'document', 'id', 'version', 'changes', 'path', 'paths', 'text', 'excluded', 'trigger']
            .filter(() => random.next() < 0.6)
            .map((key) => [key, junk(depth + 1)]),
        )
      : random.pick([null, -1, 1e99, '', 'x\ud800', [], [null], true]);
  for (let round = 0; round < 300; round++) {
    await connection.request(random.pick([protocol.Complete, protocol.Idle]), { ...junk() }).catch(() => {});
    connection.notify(
      random.pick([
        protocol.OpenDocument,
        protocol.EditDocument,
        protocol.DocumentPiece,
        protocol.SetRemoteFile,
        protocol.FilesChanged,
        protocol.SetFolders,
      ]),
      { ...junk() },
    );
  }
  await connection.request(protocol.Configure, tiny());
  expect((await complete()).stats.passes).toBeGreaterThan(0);
  expect(supervisor.connection).toBe(connection);
});

test('after a restart the documents are sent again, with the edits that were made meanwhile', async () => {
  await start('ready');
  const place = editorPlace('x = ▌');
  const promptTokens = async () =>
    (await supervisor.complete({ ...params, place }, new AbortController().signal)).stats.promptTokens;
  const before = await promptTokens();
  const { connection } = supervisor;
  process.kill(connection.pid, 'SIGKILL');
  connection.documents.edit(place.document, place.document.change(0, 0, 'first = compute(1)\n'));
  place.position.line++;
  await connection.ended;
  await reaches('ready');
  expect(await promptTokens()).toBeGreaterThan(before + 5);
});

test('a request for a version that the daemon lacks is answered all the same, by the same daemon', async () => {
  await start('ready');
  const { connection } = supervisor;
  await complete();
  connection.notify(protocol.CloseDocument, { id: 1 });
  expect((await complete()).stats.passes).toBeGreaterThan(0);
  expect(supervisor.connection).toBe(connection);
});

test('an excluded file is refused in the client, from when the setting changes', async () => {
  await start('ready');
  const notify = vi.spyOn(supervisor.connection, 'notify');
  supervisor.setOptions(tiny({ exclude: ['*.py'] }));
  expect(await complete()).toEqual({ outcome: 'excluded', reason: 'the file matches foredraft.exclude' });
  expect(notify).not.toHaveBeenCalled();
});
