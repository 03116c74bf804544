import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { writeFiles } from '../support/files';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor } from './editor';

const LIMITS = 'limit = 10\n\n\ndef clamp(value):\n    return min(value, limit)\n';
const REPORT = 'from limits import limit\n\n\ndef describe():\n    return str(limit)\n';
const SUM = 'def add_up(rows):\n    count = 0\n    for row in rows:\n        count += row\n    return count\n';
/** Only a type checker knows whose the last `size` is. */
const SHAPES = 'class Box {\n  size = 1;\n}\nconst all = [new Box()];\nall.map((box) => box.size);\n';
const NOTICED = ['notice1.py', 'notice2.py', 'notice3.py'];
const NOTICE = '# Copyright The Example Project 2024\n\nimport os\n';
let editor;
let page;
beforeAll(async () => {
  editor = await openEditor({
    files: {
      'limits.py': LIMITS,
      'report.py': REPORT,
      'far.py': `speed = 1\n${'# filler\n'.repeat(200)}print(speed)\n`,
      'import.py': `import os\n${'# filler\n'.repeat(200)}`,
      'shapes.js': SHAPES,
      'ghost.py': SUM,
      'fresh.py': '',
      ...Object.fromEntries(NOTICED.map((name) => [name, NOTICE])),
      'list.js': 'let size = 1;\nlet widest;\nconsole.log(size);\n',
      ...Object.fromEntries(['dismiss', 'follow', 'disk', 'off', 'indent'].map((name) => [`${name}.py`, SUM])),
    },
    settings: { 'foredraft.model': SMOLLM2 },
    env: { FOREDRAFT_HOME: REAL_HOME },
  });
  page = editor.page;
  await editor.expectStatus(/ready/, 90_000);
});
afterEach(
  async ({ task }) => task.result.state === 'fail' && (await page.screenshot({ path: `.cache/failed-${task.id}.png` })),
);
afterAll(() => editor?.close());

const drawn = () => editor.drawn();
const expectDrawn = (pattern) => editor.expectDrawn(pattern);
const lines = async () => {
  const shown = await page
    .locator('.editor-instance .view-line')
    .evaluateAll((all) => all.map((line) => [line.offsetTop, line.textContent]));
  return shown
    .sort(([a], [b]) => a - b)
    .map(([, text]) => text.replaceAll('\u00a0', ' '))
    .join('\n');
};
const expectText = (text) => eventually(async () => expect(await lines()).toBe(text));
const press = (...keys) => editor.press(...keys);
async function expectNothing() {
  await page.waitForTimeout(1500);
  expect(await drawn()).toBe('');
}

/** Types over the first word of a line. */
async function rename(file, line, name) {
  await editor.open(file);
  await press('Control+Home', ...Array(line).fill('ArrowDown'), 'End', 'Home', 'Control+Shift+ArrowRight');
  await editor.type(name);
}

test('a variable is renamed once, finished by Tab in two files, undone step by step, and then Tab indents', async () => {
  await rename('limits.py', 0, 'ceiling');
  await expectDrawn(/ceiling.*Tab to apply/);
  await page.screenshot({ path: '.cache/edit.png' });
  await press('Tab');
  await expectText(LIMITS.replace(/limit\b/g, 'ceiling'));
  await expectDrawn(/report\.py, line 1/);
  await page.screenshot({ path: '.cache/edit-hint.png' });
  await press('Tab');
  await expectText(REPORT);
  const steps = [REPORT.replace('import limit', 'import ceiling'), REPORT.replace(/limit\b/g, 'ceiling')];
  for (const text of steps) {
    await expectDrawn(/ceiling.*Tab to apply/);
    await press('Tab');
    await expectText(text);
  }
  await expectNothing();

  await editor.command('Foredraft: Explain Last Suggestion');
  const dialog = page.locator('.monaco-dialog-box');
  expect(await dialog.textContent()).toMatch(/next edit was offered.*line 5 of report\.py/);
  await dialog.getByRole('button', { name: 'OK' }).click();
  await eventually(async () => expect(await editor.tooltip()).toMatch(/3\sof\s3\snext\sedits/));
  await editor.leaveStatusBar();

  for (const text of [steps[0], REPORT]) {
    await press('Control+Z');
    await expectText(text);
  }
  await expectNothing();
  await press('Control+Home', 'Tab');
  await expectText(`    ${REPORT}`);
  await editor.open('limits.py');
  await press('Control+Z');
  await expectText(LIMITS.replace('limit', 'ceiling'));
});

test('a rename within lines that were just typed is followed', async () => {
  await editor.open('fresh.py');
  await editor.type('count = 1\nsize = count + 2\n');
  await press('Escape');
  await rename('fresh.py', 0, 'total');
  await expectDrawn(/total.*Tab to apply/);
  await press('Tab');
  await expectText('total = 1\nsize = total + 2\n');
});

test('a line that was changed in two files is offered in the next that has it', async () => {
  for (const name of NOTICED.slice(0, 2)) {
    await editor.open(name);
    await press('Control+Home', 'End', 'Backspace');
    await editor.type('5');
  }
  await expectDrawn(/notice3\.py, line 1/);
  await page.screenshot({ path: '.cache/edit-next-file.png' });
  await press('Tab');
  await expectDrawn(/2025.*Tab to apply/);
  await press('Tab');
  await editor.expectSaved(NOTICED[2], /Project 2025\n/);
});

test('a place off the screen is gone to by the first Tab, and changed by the second', async () => {
  await rename('far.py', 0, 'pace');
  await expectDrawn(/next edit: line 202/);
  await press('Tab');
  await expectDrawn(/pace.*Tab to apply/);
  await press('Tab');
  await editor.expectSaved('far.py', /^pace = 1\n[^]*print\(pace\)\n$/);
});

test('Esc dismisses an edit, which does not come back, and gives Tab back', async () => {
  await rename('dismiss.py', 1, 'total');
  await expectDrawn(/Tab to apply/);
  await press('Escape');
  await expectNothing();
  await editor.type('s');
  await press('Backspace');
  await expectDrawn(/"total".*Tab to apply/);
  await press('Tab');
  await expectText(SUM.replace('count', 'total').replace('return count', 'return total'));
});

test('an edit follows typing above it, and ends when its own line changes', async () => {
  await rename('follow.py', 1, 'total');
  await expectDrawn(/Tab to apply/);
  await press('Control+Home', 'Enter', 'Enter', 'End', 'ArrowLeft');
  await expectDrawn(/Tab to apply/);
  await press('Tab');
  await expectText(`\n\n${SUM.replace('count', 'total').replace('count', 'total')}`);
  await expectDrawn(/Tab to apply/);
  await press('ArrowDown', 'End', 'Backspace');
  await eventually(async () => expect(await drawn()).not.toContain('"total"'));
});

test("in a line's indentation there is no hint, and Tab indents", async () => {
  await rename('indent.py', 1, 'total');
  await expectDrawn(/Tab to apply/);
  await press('Control+Home');
  await eventually(async () => expect(await drawn()).not.toContain('Tab to'));
  await press('Tab');
  await expectText(`    ${SUM.replace('count', 'total')}`);
});

test('an import is added from where the user is, who types on there', async () => {
  await editor.open('import.py');
  await press('Control+End');
  await editor.type('x = json.dumps(1) ');
  await editor.expectHint(/Tab to add import json/);
  await page.screenshot({ path: '.cache/edit-import.png' });
  await press('Tab');
  await expectNothing();
  await editor.type('# end');
  await editor.expectSaved('import.py', /^import os\nimport json\n[^]*\nx = json.dumps\(1\) # end$/);
});

test("a rename reaches a member that only the language's server can place", async () => {
  await eventually(async () => {
    await editor.open('shapes.js');
    await editor.command('File: Revert File');
    await press('Control+Home', 'ArrowDown', 'End', 'Home', 'Control+Shift+ArrowRight');
    await page.waitForTimeout(2000);
    await editor.type('width');
    await page.waitForTimeout(1500);
    expect(await drawn()).toContain('width');
  }, 60_000);
  await expectDrawn(/Tab to apply/);
  await press('Tab');
  await expectText(SHAPES.replaceAll('size', 'width'));
});

test('no hint says that Tab applies while ghost text has that key', async () => {
  await rename('ghost.py', 1, 'total');
  await expectDrawn(/Tab to apply/);
  await press('Control+End');
  await editor.type('def ');
  await editor.command('Foredraft: Trigger Suggestion');
  await eventually(async () => expect(await editor.ghost()).not.toBe(''));
  await expectDrawn(/"total"/);
  expect(await drawn()).not.toContain('Tab to');
  await press('Escape');
  await expectDrawn(/Tab to apply/);
  expect(await editor.ghost()).toBe('');
});

test('no hint says that Tab applies while IntelliSense has that key', async () => {
  await editor.open('list.js');
  await press('Control+Home', 'ArrowDown', 'ArrowUp', ...Array(4).fill('ArrowRight'), 'Control+Shift+ArrowRight');
  await editor.type('wid');
  await expectDrawn(/"wid"/);
  await press('Control+Space');
  await page.locator('.suggest-widget.visible').waitFor();
  await eventually(async () => expect(await drawn()).not.toContain('Tab to'));
  await page.screenshot({ path: '.cache/edit-list.png' });
  await press('Escape');
  await expectDrawn(/Tab to apply/);
  await press('Tab');
  await expectText('let wid = 1;\nlet widest;\nconsole.log(wid);\n');
});

test('a change from the disk leads to no edit', async () => {
  await editor.open('disk.py');
  await press('Control+Home', 'ArrowDown');
  writeFiles(editor.folder, { 'disk.py': SUM.replace('count', 'total') });
  await expectText(readFileSync(join(editor.folder, 'disk.py'), 'utf8'));
  await expectNothing();
});

test('the command turns it off', async () => {
  await editor.command('Foredraft: Turn the Next Edit On or Off');
  await eventually(() =>
    expect(readFileSync(join(editor.data, 'User/settings.json'), 'utf8')).toContain('"foredraft.nextEdit": false'),
  );
  await rename('off.py', 1, 'total');
  await expectNothing();
});
