import { expect, onTestFinished, test } from 'vitest';
import { models, standIn, writing } from '../remote/stand-in';
import { eventually, openEditor } from './editor';

test("the editor's signature help and completions reach the prompt, for a library that has no outline", async () => {
  const server = await standIn({
    '/v1/models': models({ owned_by: 'vllm', max_model_len: 8192 }),
    '/v1/completions': writing(''),
  });
  const editor = await openEditor({
    files: { 'main.ts': 'const words = new Map<string, number>();\n' },
    settings: { 'foredraft.server': server.url, 'foredraft.nextEdit': false },
  });
  onTestFinished(() => editor.close());
  await editor.open('main.ts');
  // Each key is followed by a pause, in which the language server is asked once it has started.
  const expectInPrompt = (text) =>
    eventually(async () => {
      await editor.type('a');
      await editor.page.waitForTimeout(1000);
      expect(server.to('/v1/completions').at(-1).body.prompt).toContain(text);
    }, 90_000);
  await editor.type('words.');
  await expectInPrompt('words.delete\n');
  await editor.page.keyboard.press('Escape');
  await editor.type('\nwords.set(');
  await expectInPrompt('set(key: string, value: number)');
});
