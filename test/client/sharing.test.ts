import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { Supervisor } from '../../extension/client/supervisor';
import { foredraft } from '../support/command-line';
import { editorPlace } from '../support/documents';
import { folderWith } from '../support/files';
import { checkpoint, installed, options } from '../support/models';
import { seeded } from '../support/random';

const ENTRY = resolve('dist/engine.js');
const tiny = (changes = {}) => options({ model: checkpoint(), threads: 1, ...changes });
const windows = [];
beforeAll(() => Promise.all(['qwen2-tied', 'llama-float32'].map((name) => installed(name, 'int8'))));
afterEach(() => Promise.all(windows.splice(0).map((window) => window.unload())));

const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 10 });
const isReady = (window) => eventually(() => expect(window.state.kind).toBe('ready'));
const isGone = (pid) => eventually(() => expect(() => process.kill(pid, 0)).toThrow());
const records = () =>
  readdirSync(join(process.env.FOREDRAFT_HOME, 'engines')).map((name) =>
    join(process.env.FOREDRAFT_HOME, 'engines', name),
  );

async function open(settings = tiny(), entry = ENTRY) {
  const window = new Supervisor(() => ({ entry }), settings, [10, 20]);
  windows.push(window);
  window.wake();
  await isReady(window);
  return window;
}

function complete(window, place = editorPlace('x = ▌')) {
  return window.complete({ place, trigger: 'invoke', delayMs: 0 }, new AbortController().signal);
}

test('windows that open together share one engine, which outlasts any of them and leaves with the last', async () => {
  const all = await Promise.all([open(), open(tiny({ maxLines: 1 })), open()]);
  const { pid } = all[0].connection;
  expect(all.map(({ connection }) => connection.pid)).toEqual([pid, pid, pid]);
  const { address } = JSON.parse(readFileSync(records()[0], 'utf8'));
  for (const window of all) {
    const outcomes = await Promise.all(
      all
        .filter(({ connection }) => connection)
        .map((open) => complete(open, editorPlace(`y${all.indexOf(window)} = ▌`))),
    );
    for (const { stats } of outcomes) expect(stats.passes).toBeGreaterThan(0);
    expect(all.at(-1).connection.pid).toBe(pid);
    await window.unload();
  }
  await isGone(pid);
  expect([records(), existsSync(dirname(address))]).toEqual([[], process.platform === 'win32']);
});

/** A window in a process of its own, and its engine's pid. */
async function openApart() {
  const script = join(folderWith(), 'window.js');
  const contents = `import { Supervisor } from './extension/client/supervisor';
    const window = new Supervisor(() => ({ entry: ${JSON.stringify(ENTRY)} }), ${JSON.stringify(tiny())});
    window.on('started', ({ pid }) => process.stdout.write(String(pid))).wake();`;
  buildSync({ stdin: { contents, resolveDir: process.cwd() }, bundle: true, platform: 'node', outfile: script });
  const child = spawn(process.execPath, [script], { detached: true });
  return { child, pid: Number(await once(child.stdout, 'data')) };
}

test('an engine does not outlive its only window, when that is killed', async () => {
  const { child, pid } = await openApart();
  expect(() => process.kill(pid, 0)).not.toThrow();
  child.kill('SIGKILL');
  await isGone(pid);
});

test('the engine survives the killing of the window that started it', async () => {
  const { child: first, pid } = await openApart();
  const second = await open();
  process.kill(process.platform === 'win32' ? first.pid : -first.pid, 'SIGKILL');
  await once(first, 'exit');
  expect((await complete(second)).stats.passes).toBeGreaterThan(0);
  expect(second.connection.pid).toBe(pid);
  await second.unload();
  await isGone(pid);
});

test('after a crash the windows connect to one new engine', async () => {
  const all = [await open(), await open()];
  const { pid } = all[0].connection;
  const ended = all.map(({ connection }) => connection.ended);
  process.kill(pid, 'SIGKILL');
  await Promise.all(ended);
  await Promise.all(all.map(isReady));
  expect(all[0].connection.pid).not.toBe(pid);
  expect(all[1].connection.pid).toBe(all[0].connection.pid);
});

test('a restart from one window moves them all to a new engine, which finds a datastore that was built meanwhile', async () => {
  const all = [await open(tiny({ drafters: ['datastore'] })), await open(tiny({ drafters: ['datastore'] }))];
  const states = () => all.map(({ state }) => state.drafters?.find(({ name }) => name === 'datastore').state);
  expect(states()).toEqual(['absent', 'absent']);
  const { pid } = all[0].connection;
  await foredraft(['datastore', 'build', folderWith({ 'a.py': 'x = 1\n' }), '--model', checkpoint()]);
  await all[0].retire();
  all[0].reload();
  await eventually(() => expect(states()).toEqual(['active', 'active']));
  expect(all[1].connection.pid).toBe(all[0].connection.pid);
  await isGone(pid);
});

test('windows that open and close at random all take leave, and no engine is left', async () => {
  const random = seeded(1);
  await Promise.all(
    [0, 1, 2, 3, 4, 5].map(async () => {
      const window = new Supervisor(() => ({ entry: ENTRY }), tiny());
      for (let round = 0; round < 3; round++) {
        window.wake();
        await sleep(random.below(900));
        await window.unload();
      }
    }),
  );
  await eventually(() => expect(records()).toEqual([]));
});

test('another model, or another build, gets an engine of its own', async () => {
  const other = folderWith();
  writeFileSync(join(other, 'engine.js'), `${readFileSync(ENTRY, 'utf8')}\n// another build`);
  for (const name of ['native', 'grammars']) cpSync(resolve('dist', name), join(other, name), { recursive: true });
  const all = [
    await open(),
    await open(tiny({ model: checkpoint('llama-float32') })),
    await open(tiny(), join(other, 'engine.js')),
  ];
  expect(new Set(all.map(({ connection }) => connection.pid)).size).toBe(3);
  for (const window of all) expect((await complete(window)).stats.passes).toBeGreaterThan(0);
});

test("a window's prompt and drafts hold nothing of another's workspace", async () => {
  const folder = folderWith({
    'billing.py': 'def invoice_total(orders):\n    return sum(order.amount for order in orders)\n',
  });
  const place = editorPlace(
    'from billing import invoice_total\ntotal = invoice_total(orders)\n\n\nx = ▌',
    join(folder, 'main.py'),
  );
  place.document.isContext = false;
  const seen = async (window) => {
    await window.idle({ place, readAhead: true }, new AbortController().signal);
    const { stats } = await complete(window, place);
    return { tokens: stats.promptTokens, index: window.state.drafters.find(({ name }) => name === 'workspace').state };
  };
  const lonely = await open();
  const without = await seen(lonely);
  const [own, other] = [await open(), await open()];
  own.connection.documents.setFolders({ paths: [folder], excluded: [] });
  const within = await seen(own);
  expect([within.tokens > without.tokens, within.index]).toEqual([true, 'active']);
  expect(await seen(other)).toEqual({ tokens: without.tokens, index: 'absent' });
});

test.skipIf(process.platform === 'win32')(
  'only this user can open the socket or read its record, and a stranger is sent away',
  async () => {
    const window = await open();
    const [record] = records();
    const { address } = JSON.parse(readFileSync(record, 'utf8'));
    expect([statSync(record).mode & 0o777, statSync(dirname(address)).mode & 0o777]).toEqual([0o600, 0o700]);
    const stranger = connect(address);
    let heard = '';
    stranger
      .on('data', (bytes) => (heard += bytes))
      .on('error', () => {})
      .write('x'.repeat(48));
    await once(stranger, 'close');
    expect(heard).toBe('');
    expect((await complete(window)).stats.passes).toBeGreaterThan(0);
  },
);
