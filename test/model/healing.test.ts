import { beforeAll, expect, test } from 'vitest';
import { heal } from '../../extension/model/healing';
import { installed, SMOLLM2, tokenizerIn } from '../support/models';
import { seeded } from '../support/random';

let tokenizer;
beforeAll(async () => {
  tokenizer = tokenizerIn(await installed(SMOLLM2));
});
const piecesOf = (tokens) => tokens.map((token) => tokenizer.pieces[token]);

test('a word that is cut is taken back whole', () => {
  const { prompt, bytes, allowed } = heal(tokenizer, tokenizer.encode('import colle'));
  expect([tokenizer.bytesOf(prompt), bytes]).toEqual(['import', ' colle']);
  expect(piecesOf(allowed([]))).toContain(' collections');
  expect(piecesOf(allowed([]))).not.toContain(' c');
  expect(allowed(tokenizer.encode(' collections'))).toBeUndefined();
});

test("indentation may give its last space to the next word, as in the model's training", () => {
  const { allowed } = heal(tokenizer, tokenizer.encode('def f():\n    '));
  expect(piecesOf(allowed([]))).toContain('\n   ');
  expect(piecesOf(allowed(tokenizer.encode('\n   ')))).toContain(' return');
});

test('no token is allowed twice, so that a forced one is known by the length of the list', () => {
  const allowed = heal(tokenizer, tokenizer.encode('import collections')).allowed([]);
  expect(allowed).toEqual([...new Set(allowed)]);
});

test('healing stops at a control token', () => {
  expect(heal(tokenizer, [...tokenizer.encode('ab'), 1])).toMatchObject({ bytes: '' });
});

test('any path through the allowed tokens writes the text that was taken back', () => {
  const random = seeded(5);
  const text = [...'x = "🙂é漢字";\n\t\tif (self.getElementById) {\r\n    # 合并 12.5'];
  for (let round = 0; round < 400; round++) {
    const tokens = tokenizer.encode(text.slice(0, 2 + random.below(text.length)).join(''));
    const { prompt, allowed } = heal(tokenizer, tokens);
    const output = [];
    for (let choices; (choices = allowed(output));)
      output.push(random.next() < 0.7 ? choices.at(-1) : random.pick(choices));
    expect(tokenizer.bytesOf([...prompt, ...output]).startsWith(tokenizer.bytesOf(tokens))).toBe(true);
  }
});
