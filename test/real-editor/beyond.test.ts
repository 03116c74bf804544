// Several windows, a server, and the Advanced menu.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { foredraft } from '../support/command-line';
import { folderWith, writeFiles } from '../support/files';
import { checkpoint, installed, REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor } from './editor';

const MATH = 'def add(a, b):\n    return a + b\n\n\ndef multiply(a, b):\n    return a * b\n\n\n';
const LONG = Array.from({ length: 40 }, (_, i) => `v${i} = f(${i})\n`).join('');
const HOME = process.env.FOREDRAFT_HOME;
let editor;
let server;
beforeAll(async () => {
  await installed('qwen2-tied', 'int8');
  editor = await openEditor({
    files: { 'math.py': MATH, 'long.py': LONG, '.vscode/settings.json': '{}' },
    settings: { 'foredraft.model': checkpoint(), 'foredraft.threads': 1, 'foredraft.contextTokens': 128 },
    userSettings: { 'files.simpleDialog.enable': true },
  });
  await editor.expectStatus(/ready/, 90_000);
});
afterEach(
  async ({ task }) =>
    task.result.state === 'fail' && (await editor.page.screenshot({ path: `.cache/failed-${task.id}.png` })),
);
afterAll(() => (server?.kill(), editor?.close()));

const engines = () =>
  readdirSync(join(HOME, 'engines')).map((name) => JSON.parse(readFileSync(join(HOME, 'engines', name), 'utf8')).pid);
const storedSettings = () =>
  ['User', 'Machine'].map((name) => readFileSync(join(editor.data, name, 'settings.json'), 'utf8')).join();

async function typeUntilStats(window, name) {
  await window.open(name);
  await window.type('x = ');
  await window.expectStatus(/\/pass/);
}

test('before the first suggestion the tooltip explains drafts, and lists no drafter that nobody set up', async () => {
  const tooltip = await editor.tooltip();
  expect(tooltip).toMatch(/drafters guess[^]*Type in a source file[^]*context/);
  expect(tooltip).not.toMatch(/– accepted|0\.0|medusa|datastore|self/);
  await editor.page.waitForTimeout(300);
  await editor.page.screenshot({ path: '.cache/tooltip.png' });
  await editor.leaveStatusBar();
});

test('a second window uses the same engine, and the first goes on without it', async () => {
  const before = engines();
  const second = await editor.anotherWindow({ 'other.py': MATH });
  await typeUntilStats(second, 'other.py');
  expect([before.length, engines()]).toEqual([1, before]);
  await second.page.close();
  await typeUntilStats(editor, 'long.py');
  expect(engines()).toEqual(before);
});

test('Advanced builds a datastore, which then drafts', async () => {
  await editor.command('Foredraft: Advanced');
  await editor.pick('Build a Datastore');
  await editor.page
    .locator('.quick-input-widget', { hasText: 'Code for the Datastore' })
    .getByRole('button', { name: 'OK' })
    .click();
  await editor.notification('tokens of 3 files').waitFor();
  await eventually(async () => expect(await editor.tooltip()).toMatch(/datastore[^\n]*active/));
  await editor.leaveStatusBar();
});

test('Advanced turns self-speculation on and off, and sets the memory limit', async () => {
  for (const [entry, state] of [
    ['Self-Speculation On', /self[^\n]*active/],
    ['Self-Speculation Off', /^(?![^]*self)[^]*datastore/],
  ]) {
    await editor.command('Foredraft: Advanced');
    await editor.pick(entry);
    await eventually(async () => expect(await editor.tooltip()).toMatch(state));
    await editor.leaveStatusBar();
  }
  await editor.command('Foredraft: Advanced');
  await editor.pick('Memory Limit');
  await editor.answer('In MB', '900');
  await eventually(() => expect(storedSettings()).toContain('"foredraft.memoryLimitMB": 900'));
  await editor.expectStatus(/ready|pass/);
});

test('the benchmark opens its table and chart, and suggestions come back after it', async () => {
  await editor.command('Foredraft: Run Benchmark');
  const report = editor.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  const steps = [];
  await eventually(async () => {
    const text = (await editor.page.locator('.notification-list-item').allTextContents()).join();
    steps.push(...[...text.matchAll(/step (\d+) of/g)].map(([, step]) => Number(step)));
    expect(await editor.page.locator('.tab', { hasText: 'Foredraft Benchmark' }).count()).toBe(1);
  }, 60_000);
  expect(steps).not.toEqual([]);
  expect(steps).toEqual(steps.toSorted((a, b) => a - b));
  await report.getByText(/With drafts, the rest of a line came [\d.]+ times as fast/).waitFor();
  await report.getByText('tokens/pass: what one run').waitFor();
  expect(await report.locator('svg').count()).toBe(1);
  expect(await report.locator('pre').textContent()).toContain('cold: the first suggestion in a file not yet read');
  await editor.page.screenshot({ path: '.cache/benchmark.png' });
  await editor.page.locator('.tab', { hasText: 'Foredraft Benchmark' }).locator('.codicon-close').click();
  await typeUntilStats(editor, 'long.py');
});

test('a benchmark that fails after it has printed its progress is a failure, with its cause', async () => {
  const second = await editor.anotherWindow({ 'short.py': MATH });
  await second.command('Foredraft: Run Benchmark');
  await second.notification('no source file that is long enough').waitFor();
  expect(await second.page.locator('.tab', { hasText: 'Foredraft Benchmark' }).count()).toBe(0);
  await second.page.close();
});

test('a snooze holds through a benchmark and a reload, and ends when it is turned on', async () => {
  await editor.command('Foredraft: Snooze');
  await editor.pick('60 minutes');
  await editor.expectStatus(/off/);
  await editor.command('Foredraft: Run Benchmark');
  await editor.expectStatus(/benchmark/);
  await editor.notification('Foredraft benchmark').getByRole('button', { name: 'Cancel' }).click();
  await editor.expectStatus(/off/);
  await editor.reload();
  await editor.expectStatus(/off/);
  expect(await editor.tooltip()).toMatch(/snoozed\suntil\s\d/);
  await editor.menu('Turn On');
  await editor.expectStatus(/standby/);
  await typeUntilStats(editor, 'long.py');
});

const benchmarks = () => spawnSync('pgrep', ['-f', `cli.js bench ${editor.folder}`], { encoding: 'utf8' }).stdout;

test('one benchmark runs at a time, and it ends with its window', async () => {
  await editor.command('Foredraft: Run Benchmark');
  await editor.expectStatus(/benchmark/);
  await editor.command('Foredraft: Run Benchmark');
  await editor.notification('running already').waitFor();
  const [pid, ...others] = benchmarks().trim().split('\n').map(Number);
  expect(others).toEqual([]);
  process.kill(pid, 'SIGSTOP'); // so that it cannot end by finishing
  await editor.command('Developer: Reload Window');
  await editor.expectStatus(/standby/, 60_000);
  process.kill(pid, 'SIGCONT');
  await eventually(() => expect(benchmarks()).toBe(''), 5000);
  expect(await editor.page.locator('.tab', { hasText: 'Foredraft Benchmark' }).count()).toBe(0);
  await typeUntilStats(editor, 'long.py');
});

test('a snooze and a reset in one window hold in another', async () => {
  const second = await editor.anotherWindow({ 'long.py': LONG });
  onTestFinished(() => second.page.close());
  await typeUntilStats(second, 'long.py');
  await second.page.waitForTimeout(2000); // its last suggestion is written and counted
  await editor.command('Foredraft: Reset Figures');
  await editor.command('Foredraft: Snooze');
  await editor.pick('5 minutes');
  await eventually(async () => {
    await second.press('ArrowLeft', 'ArrowRight');
    expect(await second.status.textContent()).toMatch(/off/);
  });
  await second.command('Foredraft: Turn On');
  await second.expectStatus(/ready/);
  await typeUntilStats(editor, 'long.py');
});

test('Turn On says that this language is off, and offers it', async () => {
  await editor.command('Foredraft: Turn On or Off for This Language');
  await editor.expectStatus(/off/);
  await editor.page.keyboard.press('F1');
  await editor.page.locator('.quick-input-box input').fill('>Foredraft: Turn On');
  await editor.page
    .locator('.quick-input-list .monaco-list-row')
    .filter({ hasText: 'Foredraft: Turn On', hasNotText: 'Language' })
    .first()
    .click();
  await editor.notification('not for python').getByRole('button', { name: 'Turn On for python' }).click();
  await editor.expectStatus(/ready|pass/);
});

// No later test may reload: the editor can bring back a dashboard that was closed, which then takes the focus from any menu.
test('the stats and the dashboard survive a reload, and the dashboard fits a narrow pane', async () => {
  await editor.command('Foredraft: Show Dashboard');
  const dashboard = editor.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  await dashboard.getByText(/These stats cover the last/).waitFor();
  await editor.reload(6500); // the editor stores its open tabs every 5 s
  await dashboard.getByText(/These stats cover the last/).waitFor();
  await editor.page.setViewportSize({ width: 860, height: 900 });
  const widths = () => dashboard.locator('html').evaluate((page) => [page.scrollWidth, page.clientWidth]);
  await eventually(async () => expect((await widths())[1]).toBeLessThan(300));
  await editor.page.screenshot({ path: '.cache/narrow.png' });
  expect(new Set(await widths()).size).toBe(1);
  await editor.page.setViewportSize({ width: 1100, height: 620 });
  await editor.page.locator('.tab', { hasText: 'Foredraft Dashboard' }).locator('.codicon-close').click();
  await editor.command('View: Join All Editor Groups');
  await editor.command('Foredraft: Restart Engine');
  await editor.expectStatus(/\/pass/);
});

test('the model that was running stays if another is chosen and not downloaded', async () => {
  await editor.command('Foredraft: Choose Model');
  await editor.pick('smollm2-360m');
  await editor.notification('needs to download').getByRole('button', { name: 'Not Now' }).click();
  await editor.expectStatus(/ready|pass/);
  expect(storedSettings()).not.toContain('smollm2-360m');
});

test('a named draft model that is missing is left out, with a notice', async () => {
  writeFiles(editor.folder, {
    '.vscode/settings.json': JSON.stringify({ 'foredraft.drafters': ['context', 'model'] }),
  });
  await editor.notification('without the model drafter: there is no draft model').waitFor();
  await typeUntilStats(editor, 'long.py');
  writeFiles(editor.folder, { '.vscode/settings.json': '{}' });
});

test('a server is named in the status bar, asks for its key, suggests, and is missed when it stops', async () => {
  const home = folderWith();
  symlinkSync(join(REAL_HOME, 'models'), join(home, 'models'));
  const env = { FOREDRAFT_HOME: home, FOREDRAFT_API_KEY: 'open-sesame' };
  const ended = foredraft(['serve', '--port', '0', '--model', SMOLLM2, '--draft-length', '3'], {
    env,
    onStart: (child) => (server = child),
  });
  const url = new URL(/http:\S+/.exec(await once(server.stdout, 'data'))[0]);
  await editor.command('Notifications: Clear All Notifications');
  await editor.command('Foredraft: Use a Server');
  await editor.answer('will be sent to this address', url.href);
  await editor.expectStatus(new RegExp(`needs key\\s+${url.host}`));
  await editor.leaveStatusBar();
  await editor.notification('key').getByRole('button', { name: 'Set Key' }).click();
  await editor.answer('secret storage', 'open-sesame');
  await editor.expectStatus(/ready/);
  await editor.open('math.py');
  await editor.type('def subtract(a, b):\n');
  await editor.expectGhost('return');
  await editor.expectStatus(new RegExp(`\\d+% · \\d\\.\\d/pass\\s+${url.host}`));
  expect(await editor.tooltip()).toMatch(/Code\sis\ssent\sto\s127[^]*SmolLM2-135M\son\sforedraft/);
  expect(storedSettings()).not.toContain('open-sesame');
  await editor.page.screenshot({ path: '.cache/server.png' });
  await editor.leaveStatusBar();
  server.kill();
  await ended;
  await editor.type('x = ');
  await editor.expectStatus(/no server/);
});

test('after a long silence the engine is unloaded', async () => {
  writeFiles(editor.folder, { '.vscode/settings.json': JSON.stringify({ 'foredraft.unloadAfterMinutes': 0.02 }) });
  await eventually(async () => {
    await editor.type('x');
    await editor.expectStatus(/standby/, 3000);
  });
  await eventually(() => expect(engines()).toEqual([]));
});
