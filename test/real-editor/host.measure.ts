// Measures what Foredraft costs the extension host, on Linux: npm run bench:editor -- host
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { keepOffHostCore, openMeasured } from './measured';
import { holdsIn, markProfile, PROFILER } from './profiler';

const LINE = 'total = compute(first, second)\n';
const TYPED = 'total = compute(first, second';
const enginePid = () => execFileSync('pgrep', ['-nf', 'foredraft.*dist/engine.js'], { encoding: 'utf8' }).trim();
let editor;
beforeAll(async () => {
  editor = await openMeasured({
    files: {
      'short.py': LINE.repeat(3),
      'long.py': LINE.repeat(16_000), // about the largest that serves as context
      'tall.txt': LINE.repeat(650_000),
      'wide.txt': 'a=f(b);'.repeat(150_000),
    },
    userSettings: { 'workbench.editorLargeFileConfirmation': 100 },
    extensions: PROFILER,
  });
  await editor.expectStatus(/ready/, 90_000);
});
afterAll(() => editor?.close());

async function typeIn(name) {
  await editor.open(name);
  await editor.type(TYPED, 160);
}

async function restart() {
  await editor.command('Foredraft: Restart Engine');
  await editor.expectStatus(/loading/);
  await editor.expectStatus(/ready|pass/, 90_000);
}

async function typeBesideDashboard() {
  await editor.open('short.py');
  await editor.command('Foredraft: Show Dashboard');
  await editor.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame').locator('main').waitFor();
  await editor.page.locator('.tab', { hasText: 'short.py' }).click();
  await editor.type(`\n${TYPED}`, 160);
}

test.each([
  ['typing in a short file', () => typeIn('short.py')],
  ['typing in a file of 500 KB', () => typeIn('long.py')],
  ['typing in a file of 20 MB', () => typeIn('tall.txt')],
  ['typing on a line of 1 MB', () => typeIn('wide.txt')],
  ['starting the engine with those open', restart],
  ['typing beside the dashboard', typeBesideDashboard],
])('the longest hold: %s', async (name, act) => {
  keepOffHostCore(enginePid());
  await markProfile(editor);
  await act();
  await editor.page.waitForTimeout(1000);
  const holds = holdsIn(await markProfile(editor));
  const longest = (msOf) => Math.max(...holds.map(msOf)).toFixed(1);
  expect(holds.length).toBeGreaterThan(0);
  console.log(
    `${name}: ${longest(({ ownMs }) => ownMs)} ms, with collections ${longest(({ ownMs, collectingMs }) => ownMs + collectingMs)} ms`,
  );
});

test('CPU time while nobody types', async () => {
  const pid = enginePid();
  const engineMs = () =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
  const spans = [];
  for (let span = 0; span < 6; span++) {
    if (span === 3) await markProfile(editor);
    const before = engineMs();
    await editor.page.waitForTimeout(10_000);
    spans.push(engineMs() - before);
  }
  expect(engineMs()).toBeGreaterThan(0);
  console.log(`engine, in spans of 10 s from the last keystroke: ${spans.join(', ')} ms`);
  console.log(`extension, in the last three: ${holdsIn(await markProfile(editor)).length} holds`);
});
