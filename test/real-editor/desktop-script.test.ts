import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { SMOLLM2, storeWithSmolLm2 } from '../support/models';
import { openEditor, standInExtension } from './editor';

test("the desktop editor's test passes in this one", async () => {
  const start =
    'exports.activate = () => void exports.run().then(() => "passed", String).then((text) => window.showErrorMessage(`Desktop: ${text}`));';
  const editor = await openEditor({
    files: { 'a.py': '' },
    settings: { 'foredraft.model': SMOLLM2 },
    env: { FOREDRAFT_HOME: storeWithSmolLm2() },
    extensions: standInExtension('test.desktop', readFileSync('test/desktop/suggestion.cjs', 'utf8') + start),
  });
  onTestFinished(() => editor.page.screenshot({ path: '.cache/desktop.png' }).then(editor.close));
  expect(await editor.notification('Desktop:').innerText({ timeout: 70_000 })).toContain('passed');
});
