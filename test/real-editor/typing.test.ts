import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor, standInExtension } from './editor';

const MATH = 'def add(a, b):\n    return a + b\n\n\ndef multiply(a, b):\n    return a * b\n\n\n';
const cell = (source) => ({ cell_type: 'code', source, metadata: {}, outputs: [], execution_count: null });
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 2,
  metadata: { language_info: { name: 'python' } },
  cells: [cell('zebra_crossing_total = 4\nprint(zebra_crossing_total)'), cell('')],
};
/** Takes the id of another provider, and answers one word. */
const OTHER_PROVIDER = standInExtension(
  'continue.continue',
  `const vscode = require('vscode');
    exports.activate = () => vscode.languages.registerInlineCompletionItemProvider('*', {
      provideInlineCompletionItems: (document, { line }) => (document.lineAt(line).text === 'standin' ? [{ insertText: 'standin_was_here' }] : []) });`,
  { displayName: 'Stand-in' },
);

let editor;
let page;
beforeAll(async () => {
  editor = await openEditor({
    files: {
      'math.py': MATH,
      'crlf.py': MATH.replaceAll('\n', '\r\n'),
      'calls.py': 'first = len(rows)\nprint(first)\nsecond = len(columns)\n',
      'widget.py': '# Needs numpy.\nimport pandas as pd\n',
      'off.py': MATH,
      'gap.py':
        ['first', 'second'].map((name) => `${name} = scale(${name}_size, ${name}_unit, exact=True)\n`).join('') +
        'third = scale(third_size,, exact=False)\n',
      'long.py': '# filler\n'.repeat(150_000) + MATH,
      'manual.py': MATH,
      'words.py': '', // filled by its test, so that it is no context for those before
      'snippet.py': MATH,
      '.vscode/own.code-snippets': JSON.stringify({ subtraction: { body: ['def subtract(a, b):', '    $1', '# $0'] } }),
      '.vscode/settings.json': '{}',
      '.env': 'HUNTER2_TOKEN=1\n',
      'book.ipynb': JSON.stringify(NOTEBOOK),
    },
    settings: {
      'foredraft.model': SMOLLM2,
      'foredraft.draftModel': SMOLLM2,
      'foredraft.draftWeights': 'int4',
      'foredraft.relatedCode': false,
      // Whole lines, since so small a model's pieces vary with its calibration.
      'foredraft.minConfidence': 0,
    },
    userSettings: { 'foredraft.draftLength': 3 },
    env: { FOREDRAFT_HOME: REAL_HOME },
    extensions: OTHER_PROVIDER,
  });
  page = editor.page;
  await editor.expectStatus(/ready/, 90_000);
});
afterEach(
  async ({ task }) => task.result.state === 'fail' && (await page.screenshot({ path: `.cache/failed-${task.id}.png` })),
);
afterAll(() => editor?.close());

async function explanation() {
  await editor.command('Foredraft: Explain Last Suggestion');
  const dialog = page.locator('.monaco-dialog-box');
  const text = await dialog.textContent();
  if (text.includes('was offered')) await page.screenshot({ path: '.cache/explanation.png' });
  await dialog.getByRole('button', { name: 'OK' }).click();
  return text;
}

const expectExplanation = (words) => eventually(async () => expect(await explanation()).toContain(words));

test.skipIf(process.platform !== 'linux')("the engine runs on the VSIX's own addon, with the weights mapped", () => {
  const mapped = execSync('grep -hs -e foredraft.node -e tiles.bin /proc/[0-9]*/maps || true', { encoding: 'utf8' });
  expect(mapped).toMatch(/foredraft\.foredraft-.*\/dist\/native\/foredraft\.node/);
  expect(mapped).toContain(REAL_HOME);
});

test('typing brings ghost text from the model, Tab accepts it, and the status bar gives the stats', async () => {
  await editor.open('math.py');
  await editor.type('def subtract(a, b):\n');
  await editor.expectGhost('return a - b');
  await page.keyboard.press('Tab');
  await editor.expectSaved('math.py', /def subtract\(a, b\):\n {4}return a - b$/);
  await editor.expectStatus(/Foredraft \d+% · \d\.\d\/pass/);
  expect(await editor.tooltip()).toMatch(
    /SmolLM2-135M[^]*share of draft tokens[^]*tokens a pass[^]*context\s+\d+\sof\s\d+[^]*model/,
  );
});

test('a while after Tab, Explain describes the suggestion that was accepted', async () => {
  await editor.leaveStatusBar();
  await page.waitForTimeout(2000);
  expect(await explanation()).toMatch(/A suggestion was offered[^]*The model wrote \d+ tokens/);
});

test('another provider is mentioned once', async () => {
  await editor.leaveStatusBar();
  await editor.command('Notifications: Show Notifications');
  await editor.notification('Stand-in also suggests code').getByRole('button', { name: 'Keep Both' }).click();
  expect(readFileSync(join(editor.data, 'User/settings.json'), 'utf8')).not.toContain('foredraft.trigger');
});

test('a closer that the editor typed is not doubled', async () => {
  await editor.open('calls.py');
  await editor.type('print(');
  await editor.expectGhost('second');
  await page.keyboard.press('Tab');
  await editor.expectSaved('calls.py', /\nprint\(second\)$/);
  await editor.type(')'); // types over the editor's own
  await editor.expectSaved('calls.py', /\nprint\(second\)$/);
});

test("the dashboard shows the last suggestion, and counts our accepts but not another provider's", async () => {
  await editor.command('Foredraft: Turn On or Off for This Language');
  await editor.expectStatus(/off/);
  await page.keyboard.press('End');
  await editor.type('\nstandin');
  await editor.expectGhost('_was_here');
  await page.keyboard.press('Tab');
  await editor.command('Foredraft: Turn On or Off for This Language');
  await editor.command('Foredraft: Show Dashboard');
  const dashboard = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  await eventually(async () =>
    expect(await dashboard.locator('main').innerText()).toMatch(/Suggestions you accepted\s+\d+%\s+2 of an estimated/),
  );
  expect(await dashboard.locator('.trace .token').count()).toBeGreaterThan(0);
  await page.screenshot({ path: '.cache/dashboard.png' });
  await dashboard.getByRole('link', { name: 'Reset them' }).press('Enter');
  await dashboard.getByText('No stats yet').waitFor();
  await page.locator('.tab', { hasText: 'Foredraft Dashboard' }).locator('.codicon-close').click();
});

test('in the middle of a line, a gap is filled before the code that follows', async () => {
  await editor.open('gap.py');
  for (const key of ['ArrowUp', 'Home']) await page.keyboard.press(key);
  for (let column = 0; column < 'third = scale(third_size,'.length; column++) await page.keyboard.press('ArrowRight');
  await editor.type(' ');
  await editor.expectGhost('third_unit');
  await page.screenshot({ path: '.cache/gap.png' });
  await page.keyboard.press('Tab');
  await editor.expectSaved('gap.py', /\nthird = scale\(third_size, third_unit, exact=False\)\n$/);
});

test('a CRLF file gets CRLF', async () => {
  await editor.open('crlf.py');
  await editor.type('def subtract(a, b):');
  await editor.expectGhost('return a - b');
  await page.keyboard.press('Tab');
  await editor.expectSaved('crlf.py', /def subtract\(a, b\):\r\n {4}return a - b$/);
});

test('at the end of a file of 1 MB, suggestions follow an edit at several cursors, its undo and a restart', async () => {
  await editor.open('long.py');
  await editor.type('def subtract(a, b):\n');
  await editor.expectGhost('return a - b');
  await page.keyboard.press('Escape');
  for (const key of ['ArrowUp', 'Home', 'ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowRight'])
    await page.keyboard.press(key);
  await page.keyboard.press('Control+Alt+ArrowUp');
  await page.keyboard.insertText('#');
  for (const key of ['Control+Z', 'Escape', 'Control+End']) await page.keyboard.press(key);
  await editor.type('ret');
  await editor.expectGhost('urn a - b');
  await editor.command('Foredraft: Restart Engine');
  await editor.expectStatus(/loading/);
  await editor.expectStatus(/ready|pass/);
  await editor.type('urn ');
  await editor.expectGhost('a - b');
  await page.keyboard.press('Escape');
});

test("beside the suggest widget the ghost text extends the widget's entry, which keeps its Tab", async () => {
  await editor.open('widget.py');
  await editor.type('import nu');
  await page.keyboard.press('Control+Space');
  await page.locator('.suggest-widget.visible', { hasText: 'numpy' }).waitFor();
  await editor.expectGhost('as np');
  await page.keyboard.press('Tab');
  await editor.expectSaved('widget.py', /\nimport numpy$/);
});

test('accepting word by word steps over the closer, and gives the line that was shown', async () => {
  writeFileSync(join(editor.folder, 'words.py'), MATH.replaceAll('(a, b)', '(a: int, b: int) -> int'));
  await editor.open('words.py');
  await editor.type('def subtract(');
  await editor.expectGhost('-> int:');
  const line = page.locator('.view-line', { hasText: 'subtract' });
  for (let words = 0; words < 20 && (await line.locator('[class*=ghost-text]').count()) > 0; words++) {
    await page.keyboard.press('Control+ArrowRight');
    await page.waitForTimeout(250);
  }
  await page.keyboard.press('Escape');
  await editor.expectSaved('words.py', /\ndef subtract\(a: int, b: int\) -> int:$/);
});

test("a snippet's tab stop keeps its Tab", async () => {
  await editor.open('snippet.py');
  await editor.command('Snippets: Insert Snippet');
  await editor.pick('subtraction');
  await editor.type('return ');
  // Opening the palette cancels a request that is still under way, so it is made again.
  await eventually(async () => {
    await page.keyboard.press('Backspace');
    await editor.type(' ');
    await page.waitForTimeout(1000);
    expect(await explanation()).toContain('suggestion was offered');
  });
  await editor.type('a');
  await page.waitForTimeout(500);
  expect(await editor.ghost()).toBe('');
  await page.keyboard.press('Tab');
  await editor.type('end');
  await editor.expectSaved('snippet.py', /\n {4}return a\n# end$/);
});

test('in manual mode a suggestion comes only on request, and stays while it is typed', async () => {
  const settings = join(editor.folder, '.vscode/settings.json');
  writeFileSync(settings, JSON.stringify({ 'foredraft.trigger': 'manual' }));
  await editor.open('manual.py');
  await editor.type('def subtract(a, b):\n');
  await eventually(async () => {
    await editor.type(' ');
    await page.keyboard.press('Backspace');
    expect(await explanation()).toContain('"manual"');
  });
  await editor.command('Foredraft: Trigger Suggestion');
  await editor.expectGhost('return a - b');
  await editor.type('ret');
  await page.waitForTimeout(500);
  await editor.expectGhost('urn a - b');
  await page.keyboard.press('Tab');
  await editor.expectSaved('manual.py', /\n {4}return a - b$/);
  writeFileSync(settings, '{}');
  await editor.command('Notifications: Clear All Notifications');
});

test('a secret file gets nothing, and the explanation says why', async () => {
  await editor.open('.env');
  await editor.type('HUNTER2');
  await expectExplanation('hold secrets');
  expect(await editor.ghost()).toBe('');
});

test('the palette turns it off and on, sets the drafters and the length, and triggers a suggestion', async () => {
  await editor.open('off.py');
  await editor.menu('Turn Off');
  await editor.expectStatus(/off/);
  await page.locator('.editor-instance .view-lines').last().click();
  await page.keyboard.press('Control+End');
  await editor.type('def divide(a, b):\n');
  await expectExplanation('turned off');
  await editor.command('Foredraft: Choose Draft Length');
  await editor.pick('4');
  await editor.command('Foredraft: Choose Drafters');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: /auto\s*\(current\)/ }).waitFor();
  await editor.pick('none');
  await page.keyboard.press('F1');
  await page.locator('.quick-input-box input').fill('>Foredraft: Turn On');
  await page
    .locator('.quick-input-list .monaco-list-row')
    .filter({ hasText: 'Foredraft: Turn On', hasNotText: 'Language' })
    .first()
    .click();
  await editor.expectStatus(/ready|pass/);
  await editor.command('Foredraft: Trigger Suggestion');
  await editor.expectGhost('return a / b');
  await editor.expectStatus(/– · 1\.0\/pass/);
  expect(await editor.tooltip()).toContain('absent: it is switched off');
  await editor.leaveStatusBar();
  expect(JSON.parse(readFileSync(join(editor.data, 'User/settings.json'), 'utf8'))).toMatchObject({
    'foredraft.draftLength': 4,
    'foredraft.drafters': [],
  });
});

test('in a notebook, earlier cells are context', async () => {
  await page.keyboard.press('F1');
  await editor.pick('book.ipynb');
  await page.locator('.notebook-editor .code-cell-row .view-lines').nth(1).click();
  await editor.type('print(ze');
  await editor.expectGhost('bra_crossing_total');
});

test('the log holds no code and no file name', () => {
  const logs = readdirSync(join(editor.data, 'logs'), { recursive: true }).filter((name) =>
    name.endsWith('Foredraft.log'),
  );
  const text = logs.map((name) => readFileSync(join(editor.data, 'logs', name), 'utf8')).join('');
  expect(text).toMatch(/suggested in \d+ ms/);
  expect(text).not.toMatch(/subtract|HUNTER2|\.py/);
});

test('Diagnose opens a report', async () => {
  await editor.command('Foredraft: Diagnose');
  await page.locator('.view-line', { hasText: /KV.cache.updated.in.place/ }).waitFor();
});

test('there is a walkthrough', async () => {
  await editor.command('Welcome: Open Walkthrough');
  await editor.pick('Get Started with Foredraft');
  await page.getByText('Type, then press Tab').first().waitFor();
});

test("a notice says when the editor's own inline suggestions are off", async () => {
  writeFileSync(
    join(editor.folder, '.vscode/settings.json'),
    JSON.stringify({ 'editor.inlineSuggest.enabled': false }),
  );
  await editor.expectStatus(/blocked/);
  await editor.notification('editor.inlineSuggest.enabled is off').waitFor();
});
