// Ollama's app, with its models in a moved folder, and its server with a cloud model.
import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { standIn } from '../remote/stand-in';
import { folderWith } from '../support/files';
import { ollamaFiles } from '../support/gguf';
import { eventually, openEditor } from './editor';

let editor;
beforeAll(async () => {
  const [home, moved] = [folderWith({ '.ollama/history': '' }), folderWith(ollamaFiles('library/coder/base'))];
  // The editor's Node has SQLite, and the tests' may not.
  const script = `new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec("CREATE TABLE settings AS SELECT '${moved}' AS models")`;
  const node = join(process.env.CODE_SERVER ?? resolve('.cache/code-server'), 'bin/node');
  execFileSync(node, ['--no-warnings', '-e', script, join(home, '.ollama/db.sqlite')]);
  editor = await openEditor({
    files: { 'a.py': 'x = 1\n' },
    settings: { 'foredraft.serverModel': 'big' },
    env: { HOME: home },
  });
});
afterEach(({ task }) =>
  editor.page.screenshot({ path: `.cache/${task.result.state === 'fail' ? 'failed' : 'ollama'}-${task.id}.png` }),
);
afterAll(() => editor?.close());

test("the first run offers a model from the folder that was chosen in Ollama's app", async () => {
  const offer = editor.notification('can use coder:base from Ollama');
  await offer.getByRole('button', { name: 'Use coder:base' }).click({ timeout: 60_000 });
  await editor.expectStatus(/ready/);
});

test('a cloud model gets no code until the user has agreed to its host, which the status bar then shows', async () => {
  const server = await standIn({
    '/v1/models': { data: [{ id: 'big:latest', owned_by: 'library' }] },
    '/api/tags': { models: [{ name: 'big:latest', remote_host: 'https://cloud.example:443' }] },
    '/api/show': { model_info: {} },
    '/api/generate': { response: '2', done: true, done_reason: 'stop' },
  });
  await editor.open('a.py');
  await editor.command('Foredraft: Use a Server');
  await editor.answer('will be sent to this address', server.url);
  const dialog = editor.page.locator('.monaco-dialog-box', { hasText: 'pass your code on to cloud.example' });
  await dialog.waitFor();
  await editor.page.screenshot({ path: '.cache/cloud-question.png' });
  expect(server.to('/api/generate')).toEqual([]);
  await dialog.getByRole('button', { name: 'Send Code to cloud.example' }).click();
  await editor.expectStatus(/ready.*127\.0\.0\.1:\d+ → cloud\.example/);
  await editor.open('a.py');
  await editor.type('y = ');
  await eventually(() => expect(JSON.stringify(server.to('/api/generate').map(({ body }) => body))).toContain('x = 1'));
});
