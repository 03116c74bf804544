// Measures what the extension costs the editor, and records the README's pictures: npm run bench:editor
// It needs Linux, ImageMagick, and smollm2-360m in the store that FOREDRAFT_MEASURE_HOME names (~/.foredraft by default).
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { folderWith } from '../support/files';
import { openEditor } from './editor';

const ORDERS = `from dataclasses import dataclass


@dataclass
class Order:
    customer: str
    amount: float


def total_for_customer(orders, customer):
    return sum(order.amount for order in orders if order.customer == customer)


`;
const delays = join(folderWith(), 'delays');
/** Shares the extension host, and writes down the longest that it was held between two of its commands. */
const WATCHER = {
  'test.watcher-1.0.0/package.json': JSON.stringify({
    ...{ name: 'watcher', publisher: 'test', version: '1.0.0', engines: { vscode: '^1.100.0' }, main: 'main.js' },
    contributes: { commands: [{ command: 'watcher.mark', title: 'Mark Delay' }] },
  }),
  'test.watcher-1.0.0/main.js': `const delay = require('perf_hooks').monitorEventLoopDelay({ resolution: 1 });
    exports.activate = () => require('vscode').commands.registerCommand('watcher.mark', () => {
      require('fs').writeFileSync(${JSON.stringify(delays)}, String(delay.max / 1e6));
      delay.reset();
      delay.enable();
    });`,
};

let editor;
beforeAll(async () => {
  editor = await openEditor({
    files: {
      'orders.py': ORDERS,
      'tall.txt': 'total = compute(first, second)\n'.repeat(600_000),
      'wide.txt': 'a=f(b);'.repeat(150_000),
    },
    userSettings: { 'workbench.editorLargeFileConfirmation': 100 },
    settings: { 'foredraft.model': 'smollm2-360m', 'foredraft.relatedCode': false },
    env: { FOREDRAFT_HOME: process.env.FOREDRAFT_MEASURE_HOME ?? join(homedir(), '.foredraft') },
    extensions: WATCHER,
  });
  await editor.expectStatus(/ready/, 90_000);
});
afterAll(() => editor?.close());

test('activation, in the first window and in later ones', async () => {
  for (let start = 0; start < 4; start++) {
    await editor.command('Developer: Show Running Extensions');
    const row = await editor.page
      .locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Foredraft' })
      .innerText();
    expect(row).toMatch(/Activation: \d+/);
    console.log(/Activation: \d+ ?ms/.exec(row)[0]);
    await editor.page.reload();
    await editor.status.waitFor({ timeout: 60_000 });
    await editor.page.waitForTimeout(3000);
  }
  await editor.open('orders.py');
  await editor.command('Foredraft: Restart Engine');
  await editor.expectStatus(/ready/, 90_000);
});

test('the recording', async () => {
  const folder = folderWith();
  const frames = [];
  const snap = async (centiseconds) => {
    frames.push('-delay', String(centiseconds), join(folder, `${frames.length}.png`));
    await editor.page.screenshot({ path: frames.at(-1) });
  };
  await editor.open('orders.py');
  await editor.command('View: Toggle Primary Side Bar Visibility');
  for (const name of ['count', 'largest']) {
    for (const part of `def ${name}_for_customer(`.match(/.{1,3}/g)) await editor.type(part).then(() => snap(20));
    await editor.expectGhost('customer');
    await snap(110);
    for (const key of ['Tab', 'End', 'Enter']) await editor.page.keyboard.press(key);
    await editor.expectGhost('return');
    await snap(170);
    if (name === 'largest') break;
    for (const key of ['Tab', 'Enter', 'Enter', 'Enter', 'Backspace']) await editor.page.keyboard.press(key);
    await snap(50);
  }
  await editor.tooltip();
  await snap(400);
  writeFileSync('media/screenshot.png', readFileSync(frames.at(-1)));
  execFileSync('convert', [...frames, '-layers', 'Optimize', 'media/recording.gif']);
});

test('CPU time of an idle engine', async () => {
  const pid = execFileSync('pgrep', ['-nf', 'foredraft.*dist/engine.js'], { encoding: 'utf8' }).trim();
  const ticks = () =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, value) => sum + Number(value), 0);
  await editor.page.waitForTimeout(12_000);
  const before = ticks();
  await editor.page.waitForTimeout(10_000);
  expect(before).toBeGreaterThan(0);
  console.log(`idle engine: ${(ticks() - before) * 10} ms of CPU in 10 s`);
});

test.each(['tall.txt', 'wide.txt'])('the longest hold on the extension host while typing in %s', async (name) => {
  await editor.open(name);
  await editor.page.waitForTimeout(3000);
  for (const state of ['on', 'off']) {
    await editor.type('x');
    await editor.page.waitForTimeout(1000);
    await editor.command('Mark Delay');
    await editor.type('total = compute(first, second', 160);
    await editor.command('Mark Delay');
    await editor.page.waitForTimeout(500);
    const ms = Number(readFileSync(delays, 'utf8'));
    expect(ms).toBeGreaterThan(0);
    console.log(`${name}, Foredraft ${state}: ${ms.toFixed(1)} ms`);
    await editor.command('Foredraft: Turn On or Off for This Language');
  }
});
