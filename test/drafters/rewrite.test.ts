import { expect, test } from 'vitest';
import { rewriteDrafter } from '../../extension/drafters/rewrite';
import { realEngine } from '../support/models';

const ids = (text) => [...text].map((letter) => letter.charCodeAt(0));

test.each([
  ['from its first token', '', 'a'],
  ['while it is copied', 'abcd', 'e'],
  ['after an insertion or a replacement', 'abcdefghX', 'ij'],
  ['once it is found again', 'abcdefghXYjk', 'l'],
  ['past a deletion', 'abcdefghmn', 'o'],
  ['onwards, where a part occurs twice', 'abcdefghijklmnopXab', 'Z'],
  ['no further than its end', 'abcdefghijklmnopabZ', ''],
])('the old text is drafted %s', (_, output, expected) => {
  const rewrite = { outputStart: 3, original: ids('abcdefghijklmnopabZ') };
  const guesses = rewriteDrafter.propose(ids(`abc${output}`), { nearby: [], deleted: [], rewrite }, () => true);
  expect(guesses.map(({ token }) => token)).toEqual(ids(expected));
});

test('a real model copies a window in a few passes, with the output of plain decoding', async () => {
  const window = Array.from({ length: 8 }, (_, at) => `    total = add(total, rows[${(at * 7) % 10}])\n`).join('');
  const engine = await realEngine({ draftLength: 64 });
  const request = {
    prompt: { segments: [`def a():\n${window}\ndef b():\n${window}\ndef c():\n`], heal: true },
    maxTokens: 70,
    sampling: { temperature: 0 },
    hints: { path: 'a.py', nearby: [], deleted: [], original: [`\n${window}`] },
  };
  const drafted = await engine.editGenerator.generate(request);
  engine.configure({ ...engine.options, drafters: [] });
  const plain = await engine.editGenerator.generate(request);
  expect([drafted.text, plain.stats.drafted]).toEqual([plain.text, 0]);
  expect(window).toContain(plain.text);
  expect(drafted.stats.passes).toBeLessThanOrEqual(3);
});
