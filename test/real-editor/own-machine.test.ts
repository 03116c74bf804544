// code-server's window is a remote one, with the user's settings and the remote machine's.
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { listModels } from '../../extension/install/model-store';
import { folderWith, writeFiles } from '../support/files';
import { ollamaFiles } from '../support/gguf';
import { eventually, openEditor } from './editor';

const requests = [];
const server = createServer((request, response) => (requests.push(request.url), response.writeHead(404).end()));
const home = folderWith();
let editor;
let address;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  address = `http://127.0.0.1:${server.address().port}`;
  editor = await openEditor({
    files: {
      'a.py': 'x = 1\n',
      '.vscode/settings.json': JSON.stringify({ 'foredraft.server': `${address}/repository` }),
    },
    settings: {},
    env: { HOME: home, OLLAMA_MODELS: folderWith(ollamaFiles('library/coder/instruct')), HF_ENDPOINT: address },
  });
});
afterEach(({ task }) =>
  editor.page.screenshot({ path: `.cache/${task.result.state === 'fail' ? 'failed' : 'own-machine'}-${task.id}.png` }),
);
afterAll(() => Promise.all([editor?.close(), server.close()]));

test("the first run offers Ollama's model before a download, and Choose Model lists it with its drawback", async () => {
  const offer = editor.notification(/can use coder:instruct from Ollama.*tuned for chat/);
  await offer.getByRole('button', { name: 'Use coder:instruct' }).click({ timeout: 60_000 });
  await editor.expectStatus(/ready/);
  expect([listModels().map(({ source }) => source), requests]).toEqual([['ollama:coder:instruct'], []]);
  await editor.command('Foredraft: Choose Model');
  await editor.page
    .locator('.monaco-list-row', { hasText: /coder:instruct.*Ollama.*current.*tuned for chat/ })
    .waitFor();
});

test('the palette exports the model, and imports it again', async () => {
  await editor.page.keyboard.press('Escape');
  const file = join(home, 'ollama-coder-instruct.tar');
  await editor.command('Foredraft: Export Model');
  await editor.pick('ollama:coder:instruct');
  await editor.chooseFile(file);
  await editor.notification('Wrote ollama:coder:instruct').waitFor({ timeout: 10_000 });
  expect(existsSync(file)).toBe(true);
  await editor.command('Foredraft: Import Model');
  await editor.chooseFile(file);
  await editor.notification('Imported ollama:coder:instruct (int4)').waitFor();
});

const dialog = () => editor.page.locator('.monaco-dialog-box');
const setOnRemote = (url) =>
  writeFiles(editor.data, { 'Machine/settings.json': JSON.stringify({ 'foredraft.server': url }) });

test("the remote machine's server is not used unless the user allows it, and the answer is kept", async () => {
  setOnRemote(`${address}/refused`);
  await dialog().getByText(`send your code to "${address}/refused"`).waitFor();
  await dialog().getByRole('button', { name: 'Keep Mine' }).click();
  await editor.reload();
  await editor.open('a.py');
  await editor.type('y = ');
  await editor.expectStatus(/pass/);
  expect([requests, await dialog().count()]).toEqual([[], 0]);
  expect(readFileSync(join(editor.data, 'User/settings.json'), 'utf8')).toContain('ollama:coder:instruct');
  setOnRemote(`${address}/allowed`);
  await dialog().getByRole('button', { name: 'Allow' }).click();
  await eventually(() => expect(requests[0]).toBe('/allowed/v1/models'));
});
