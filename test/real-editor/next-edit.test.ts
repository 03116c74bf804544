import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { writeFiles } from '../support/files';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor } from './editor';

const LIMITS = 'limit = 10\n\n\ndef clamp(value):\n    return min(value, limit)\n';
const REPORT = 'from limits import limit\n\n\ndef describe():\n    return str(limit)\n';
const SUM = 'def add_up(rows):\n    count = 0\n    for row in rows:\n        count += row\n    return count\n';
let editor;
let page;
beforeAll(async () => {
  editor = await openEditor({
    files: {
      'limits.py': LIMITS,
      'report.py': REPORT,
      'far.py': `speed = 1\n${'# filler\n'.repeat(200)}print(speed)\n`,
      ...Object.fromEntries(['dismiss', 'follow', 'disk', 'off'].map((name) => [`${name}.py`, SUM])),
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
  await press('Control+Home', 'Enter', 'Enter', 'End', 'ArrowLeft', 'Tab');
  await expectText(`\n\n${SUM.replace('count', 'total').replace('count', 'total')}`);
  await expectDrawn(/Tab to apply/);
  await press('ArrowDown', 'End', 'Backspace');
  await eventually(async () => expect(await drawn()).not.toContain('"total"'));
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
