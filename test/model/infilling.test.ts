import { expect, test } from 'vitest';
import { advance } from '../../extension/completion/cursor';
import { promptFor } from '../../extension/completion/prompt/template';
import { INFILL_TEMPLATES, templateOf, tokensOf } from '../../extension/model/infilling';
import { spell } from '../../extension/remote/spelling';
import { at } from '../support/scripted';

const named = (name) => INFILL_TEMPLATES.find((template) => template.name === name);
const frame = { chunks: [{ name: 'b.py', text: 'B\n' }], late: [], start: 0, split: 0, anchor: 0, suffix: '\nS\n' };
const promptOf = (infilling, cursor, template = 'standard') =>
  spell(
    promptFor(cursor, frame, { repository: 'repo', file: 'a.py' }, template, { infilling }).segments,
    tokensOf(infilling),
    infilling,
  );

test.each([
  [
    'qwen',
    '<|repo_name|>repo\n<|file_sep|>b.py\nB\n<|file_sep|>a.py\n<|fim_prefix|>P<|fim_suffix|>\nS\n<|fim_middle|>',
  ],
  ['granite', '<|fim_prefix|>B\n\nP<|fim_suffix|>\nS\n<|fim_middle|>'],
  ['codegemma', '<|fim_prefix|>B\n\nP<|fim_suffix|>\nS\n<|fim_middle|>'],
  ['mellum', '<filename>b.py\nB\n<filename>a.py\n<fim_suffix>\nS\n<fim_prefix>P<fim_middle>'],
  ['starcoder2', '<repo_name>repo<file_sep>b.py\nB\n<file_sep><fim_prefix>a.py\nP<fim_suffix>\nS\n<fim_middle>'],
  ['seed-coder', '<[fim-suffix]>\nS\n<[fim-prefix]>B\n\nP<[fim-middle]>'],
  ['deepseek-coder', '<｜fim▁begin｜>B\n\nP<｜fim▁hole｜>\nS\n<｜fim▁end｜>'],
])("the tokens of %s give its maker's prompt, and stay text where the user writes them", (name, prompt) => {
  const tokens = tokensOf(named(name));
  const template = templateOf((spelling) => tokens.includes(spelling));
  expect(promptOf(template, at('P▌'))).toBe(prompt);
  const written = promptOf(template, at(`${tokens.join('')}▌`));
  for (const token of tokens) expect(written.split(token).length).toBe(prompt.split(token).length);
});

test("StarCoder's first tokens are not taken for Mellum's, and SmolLM2's for none", () => {
  const of = (...tokens) => templateOf((spelling) => tokens.includes(spelling));
  expect(promptOf(of('<fim_prefix>', '<fim_suffix>', '<fim_middle>', '<filename>'), at('P▌'))).toMatch(/^<fim_prefix>/);
  expect(of('<repo_name>', '<file_sep>', '<filename>')).toBeUndefined();
});

test('with the suffix first, typing changes nothing before the cursor', () => {
  const template = named('mellum');
  const [before, after] = [at('f▌'), advance(at('f▌)'), '(x')].map((cursor) => promptOf(template, cursor, 'anchored'));
  expect(after).toBe(before.replace('<fim_middle>', '(x$&'));
});
