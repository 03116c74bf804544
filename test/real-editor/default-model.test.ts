// A new user's way, with default settings. The hub has stand-ins for Qwen2.5-Coder: its family and infilling tokens, in a tiny size.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { PRESETS } from '../../extension/install/catalog';
import { listModels } from '../../extension/install/model-store';
import { CONFIGS, writeStandIn } from '../../scripts/stand-ins/checkpoint';
import { folderWith } from '../support/files';
import { checkpoint, installed, SMOLLM2 } from '../support/models';
import { standInHub } from '../support/stand-in-hub';
import { eventually, openEditor } from './editor';

/** The known answer needs a real vocabulary, so SmolLM2's is given Qwen's control tokens. */
async function qwenStandIn() {
  const read = (folder) => JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8'));
  const [folder, tokenizer] = [folderWith(), read(await installed(SMOLLM2, 'int8'))];
  const { vocab } = tokenizer.model;
  const size = Object.keys(vocab).length;
  const controls = read(checkpoint()).added_tokens.slice(1);
  tokenizer.added_tokens.push(...controls.map((token, index) => ({ ...token, id: size + index })));
  const shape = { hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 128 };
  const config = { ...Object.values(CONFIGS)[0], ...shape, vocab_size: size + 64, eos_token_id: 0 };
  writeStandIn(folder, config, { question: vocab['Ġas'], answer: vocab['Ġnp'] });
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  return folder;
}

let editor;
let hub;
beforeAll(async () => {
  const folder = await qwenStandIn();
  const presets = PRESETS.filter(({ family }) => family === 'qwen');
  hub = await standInHub(Object.fromEntries(presets.map(({ target }) => [target, folder])));
  editor = await openEditor({
    files: { 'a.py': 'import os\n', 'notes.gguf': 'text' },
    settings: {},
    userSettings: { 'files.simpleDialog.enable': true },
    env: { HF_ENDPOINT: hub.url, HOME: folderWith() },
  });
});
afterEach(({ task }) =>
  editor.page.screenshot({
    path: `.cache/${task.result.state === 'fail' ? 'failed' : 'default-model'}-${task.id}.png`,
  }),
);
afterAll(() => Promise.all([editor?.close(), hub.close()]));

const question = () => editor.notification(/needs to download.*Qwen2\.5-Coder/);

test('a first-run question that has hidden unanswered comes back with typing', async () => {
  await question().waitFor({ timeout: 60_000 });
  await editor.open('a.py');
  await question().waitFor({ state: 'hidden', timeout: 60_000 });
  await eventually(async () => {
    await editor.type('\n', 1000);
    expect(await question().isVisible()).toBe(true);
  }, 30_000);
});

test('without a network, the error offers Import Model', async () => {
  hub.fault = ({ response }) => (response.destroy(), true);
  await question().getByRole('button', { name: 'Download' }).click();
  await editor
    .notification(/cannot be reached.*Import Model/)
    .getByRole('button', { name: 'Import Model' })
    .waitFor({ timeout: 60_000 });
});

test('one answer installs the default model, which then suggests', async () => {
  hub.fault = undefined;
  await editor.notification('cannot be reached').getByRole('button', { name: 'Try Again' }).click();
  await question().getByRole('button', { name: 'Download' }).click();
  await editor.expectStatus(/ready|pass/, 90_000);
  await editor.notification(/converting|downloading|checking/).waitFor({ state: 'hidden', timeout: 90_000 });
  await editor.expectStatus(/ready|pass/);
  expect(listModels().map(({ source }) => source)).toContain('Qwen/Qwen2.5-Coder-0.5B');
  await editor.open('a.py');
  await editor.type('import numpy as');
  await editor.expectStatus(/pass/);
  expect(await editor.page.locator('.notification-list-item:visible').count()).toBe(0);
});

test('a file that is no model says so, and the working model stays, also after a reload', async () => {
  await editor.page.keyboard.press('F1');
  await editor.type('Foredraft: Choose Model\n', 20);
  await editor.page.locator('.monaco-list-row.focused', { hasText: /auto.*current/ }).waitFor();
  await editor.pick('A GGUF file');
  await editor.chooseFile(join(editor.folder, 'notes.gguf'));
  await editor.notification('…/notes.gguf is not a GGUF file').getByRole('button', { name: 'Show Log' }).click();
  await editor.reload();
  await editor.open('a.py');
  await editor.type(' np\nx = ');
  await editor.expectStatus(/pass/);
  expect(readFileSync(join(editor.data, 'User/settings.json'), 'utf8')).not.toContain('foredraft.model');
});

test('a picker opens on the current value', async () => {
  await editor.command('Foredraft: Choose Draft Length');
  await editor.pick('12');
  await eventually(() =>
    expect(readFileSync(join(editor.data, 'User/settings.json'), 'utf8')).toContain('draftLength'),
  );
  await editor.command('Foredraft: Choose Draft Length');
  await editor.page.locator('.monaco-list-row.focused', { hasText: /12.*current/ }).waitFor();
  await editor.page.keyboard.press('Escape');
});
