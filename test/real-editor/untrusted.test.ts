import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkpoint } from '../support/models';
import { standInHub, standInProxy } from '../support/stand-in-hub';
import { eventually, openEditor } from './editor';

let editor;
let hub;
let proxy;
beforeAll(async () => {
  [hub, proxy] = [await standInHub({ 'o/tiny': checkpoint() }), await standInProxy()];
  editor = await openEditor({
    files: { 'a.py': 'x = 1\n', 'b.py': 'y = 2\n' },
    settings: { 'foredraft.model': 'o/tiny', 'foredraft.maxLines': 'many' },
    userSettings: { 'http.proxy': proxy.url },
    env: { HF_ENDPOINT: hub.url },
    isTrusted: false,
  });
});
afterAll(() => Promise.all([editor?.close(), hub.close(), proxy.close()]));

test('a wrong setting is named', async () => {
  await editor.notification(/foredraft\.maxLines is "many".*default is used/).waitFor();
  expect(await editor.status.textContent()).not.toContain('failed');
});

test("a download goes through the editor's proxy setting", async () => {
  await editor.notification('o/tiny').getByRole('button', { name: 'Download' }).click();
  await editor.expectStatus(/ready/);
  expect(proxy.tunnels.size).toBe(2);
});

test('an untrusted workspace gets suggestions, and is indexed only once it is trusted', async () => {
  await editor.open('a.py');
  await editor.type('z = ');
  await editor.expectStatus(/pass/);
  await editor.page.waitForTimeout(3000); // long enough for idle work
  expect(await editor.tooltip()).toContain('no file is indexed');
  await editor.leaveStatusBar();
  await editor.command('Manage Workspace Trust');
  await editor.page
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await editor.page.keyboard.press('Escape');
  await editor.open('a.py');
  await editor.type('1');
  await eventually(async () => expect(await editor.tooltip()).toMatch(/workspace.*active/), 60_000);
});
