import { beforeAll, expect, test } from 'vitest';
import { Healer } from '../../extension/model/healing';
import { installed, SMOLLM2, tokenizerIn } from '../support/models';
import { seeded } from '../support/random';

let tokenizer;
let healer;
beforeAll(async () => {
  tokenizer = tokenizerIn(await installed(SMOLLM2));
  healer = new Healer(tokenizer);
});
const piecesOf = (tokens) => tokens.map((token) => tokenizer.pieces[token]);

test('a word that is cut is taken back whole', () => {
  const { prompt, bytes, allowed } = healer.heal(tokenizer.encode('import colle'));
  expect([tokenizer.bytesOf(prompt), bytes]).toEqual(['import', ' colle']);
  expect(piecesOf(allowed([]))).toContain(' collections');
  expect(piecesOf(allowed([]))).not.toContain(' c');
  expect(allowed(tokenizer.encode(' collections'))).toBeUndefined();
});

test("indentation may give its last space to the next word, as in the model's training", () => {
  const { allowed } = healer.heal(tokenizer.encode('def f():\n    '));
  expect(piecesOf(allowed([]))).toContain('\n   ');
  expect(piecesOf(allowed(tokenizer.encode('\n   ')))).toContain(' return');
});

test('healing stops at a control token', () => {
  expect(healer.heal([...tokenizer.encode('ab'), 1])).toMatchObject({ bytes: '' });
});

test('any path through the allowed tokens writes the text that was taken back', () => {
  const random = seeded(5);
  const text = [...'x = "🙂é漢字";\n\t\tif (self.getElementById) {\r\n    # 合并 12.5'];
  for (let round = 0; round < 400; round++) {
    const tokens = tokenizer.encode(text.slice(0, 2 + random.below(text.length)).join(''));
    const { prompt, allowed } = healer.heal(tokens);
    const output = [];
    for (let choices; (choices = allowed(output));)
      output.push(random.next() < 0.7 ? choices.at(-1) : random.pick(choices));
    expect(tokenizer.bytesOf([...prompt, ...output]).startsWith(tokenizer.bytesOf(tokens))).toBe(true);
  }
});
