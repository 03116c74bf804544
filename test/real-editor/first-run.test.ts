import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { listModels } from '../../extension/install/model-store';
import { checkpoint } from '../support/models';
import { standInHub } from '../support/stand-in-hub';
import { eventually, openEditor } from './editor';

let editor;
let hub;
beforeAll(async () => {
  hub = await standInHub({ 'o/tiny': checkpoint() });
  hub.fault = ({ id, response }) => id?.startsWith('Qwen/') && response.writeHead(403).end();
  const files = { 'a.py': 'x = 1\n', '.vscode/settings.json': JSON.stringify({ 'foredraft.model': 'evil/model' }) };
  editor = await openEditor({ files, settings: {}, env: { HF_ENDPOINT: hub.url } });
});
afterEach(
  async ({ task }) =>
    task.result.state === 'fail' && (await editor.page.screenshot({ path: `.cache/failed-${task.id}.png` })),
);
afterAll(() => Promise.all([editor?.close(), hub.close()]));

const answer = (text, name) => editor.notification(text).getByRole('button', { name }).click({ timeout: 60_000 });

async function nameOnHub() {
  await editor.page
    .getByText(/An estimated [\d.]+ s a line here · Apache-2\.0/)
    .first()
    .waitFor();
  await editor.pick('A Hugging Face model');
  await editor.answer('The id of the model', 'o/tiny');
}

test("the first run names size and licence before any request, ignores the repository's model, and remembers Not Now", async () => {
  await answer(/Qwen2\.5-Coder.*[MG]B, licence Apache-2\.0/, 'Not Now');
  await editor.expectStatus(/no model/);
  await editor.reload();
  await editor.expectStatus(/no model/);
  await editor.open('a.py');
  await editor.type('y = 2');
  expect(await editor.notification('needs to download').count()).toBe(0);
  expect(hub.requests).toEqual([]);
});

test('where the hub refuses Qwen, auto says so and asks about SmolLM2', async () => {
  await editor.menu('Install Model');
  await answer('Qwen2.5-Coder', 'Download');
  await editor.notification('The hub refuses Qwen').waitFor();
  await answer(/needs to download.*SmolLM2/, 'Choose Model');
});

test('a download shows progress and can be cancelled', async () => {
  hub.fault = ({ isStorage, bytes, response }) =>
    isStorage && (response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 99_000)), true);
  await nameOnHub();
  await answer(/o\/tiny.*1 MB, licence mit/, 'Download');
  await editor.expectStatus(/downloading [1-9]\d?%/);
  await answer(/downloading o\/tiny \(\d+%\)/, 'Cancel');
  await editor.expectStatus(/no model/);
  expect(listModels()).toEqual([]);
});

test('the next try resumes it, and the model loads without a reload', async () => {
  hub.fault = undefined;
  await editor.command('Foredraft: Choose Model');
  await nameOnHub();
  await answer('o/tiny', 'Download');
  await editor.expectStatus(/ready|pass/);
  expect(hub.requests.findLast(({ isStorage }) => isStorage).headers.range).toBe('bytes=99000-');
});

test('a damaged model fails visibly, and Repair installs it again', async () => {
  const path = join(listModels()[0].folder, 'tokenizer.json');
  writeFileSync(path, readFileSync(path).reverse());
  await editor.command('Foredraft: Restart Engine');
  await editor.expectStatus(/failed/);
  await answer('has changed since it was installed', 'Repair');
  await editor.expectStatus(/ready|pass/);
});

test('the palette marks the model in use, and removes it only after a question', async () => {
  for (const choice of ['Cancel', 'Remove']) {
    expect(listModels()).toHaveLength(1);
    await editor.command('Foredraft: Remove Model');
    await editor.pick(/o\/tiny.*in use/, 'o/tiny');
    await editor.page.locator('.monaco-dialog-box', { hasText: 'It is in use' }).waitFor();
    await editor.page.screenshot({ path: '.cache/remove.png' });
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: choice }).click();
  }
  await eventually(() => expect(readdirSync(join(process.env.FOREDRAFT_HOME, 'models'))).toEqual([]));
});
