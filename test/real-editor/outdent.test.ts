import { afterAll, beforeAll, expect, test } from 'vitest';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { openEditor } from './editor';

const ROWS = [1, 2, 3, 4].map((at) => `if a${at}:\n    on(${at})\nelse:\n    off(${at})\n`).join('');
let editor;
beforeAll(async () => {
  editor = await openEditor({
    files: { 'rows.py': `${ROWS}if a5:\n    on(5)` },
    settings: { 'foredraft.model': SMOLLM2 },
    env: { FOREDRAFT_HOME: REAL_HOME },
  });
  await editor.expectStatus(/ready/, 90_000);
});
afterAll(() => editor?.close());

test("a line that has to outdent is shown after Enter, and Tab takes the editor's indentation away", async () => {
  await editor.open('rows.py');
  // Until a pause here, the prompt may hold the whole file as the lines below the place where it opened.
  await editor.page.waitForTimeout(4000);
  await editor.press('Enter');
  await editor.expectGhost('else:');
  await editor.page.screenshot({ path: '.cache/outdent.png' });
  await editor.press('Tab');
  await editor.expectSaved('rows.py', /on\(5\)\nelse:$/);
  expect(await editor.drawn()).toBe('');
});
