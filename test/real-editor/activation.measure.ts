// Reads activation times from the editor's own list: npm run bench:editor -- activation
import { expect, test } from 'vitest';
import { standInExtension } from './editor';
import { openMeasured } from './measured';

const [INSTALLS, WINDOWS] = [4, 3];

/**
 * The editor starts the clocks of all extensions that wait for its start-up at once, and then loads them in turn. So a
 * time includes those ahead in the queue. Two empty extensions, whose ids sort around ours, show how much that is.
 */
const emptyExtension = (publisher, displayName) =>
  standInExtension(`${publisher}.empty`, "require('vscode'); exports.activate = () => {};", {
    displayName,
    activationEvents: ['onStartupFinished'],
  });
const extensions = { ...emptyExtension('a', 'Ahead'), ...emptyExtension('z', 'Behind') };

async function readTimes(editor) {
  await editor.page.waitForTimeout(3000);
  await editor.page.setViewportSize({ width: 1100, height: 1400 }); // the list draws only the rows in view
  await editor.command('Developer: Show Running Extensions');
  const times = {};
  for (const name of ['Ahead', 'Foredraft', 'Behind']) {
    const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: name });
    times[name] = Number(/Activation: (\d+)/.exec(await row.innerText())?.[1]);
  }
  await editor.command('View: Close All Editors');
  expect(times.Foredraft).toBeGreaterThan(0);
  return times;
}

test('activation, in the first window after installing and in later ones', { timeout: 600_000 }, async () => {
  const rows = [];
  for (let install = 0; install < INSTALLS; install++) {
    const editor = await openMeasured({ files: { 'a.py': 'x = 1\n' }, extensions });
    try {
      await editor.expectStatus(/ready/, 90_000);
      for (let window = 1; window <= WINDOWS; window++) {
        if (window > 1) await editor.page.reload().then(() => editor.status.waitFor({ timeout: 60_000 }));
        rows.push({ window, ...(await readTimes(editor)) });
      }
    } finally {
      await editor.close();
    }
  }
  console.table(rows);
});
