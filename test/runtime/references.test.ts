import { describe, expect, test } from 'vitest';
import { textOf } from '../../extension/model/tokenizer';
import { extend } from '../../extension/speculation/model';
import { argmax } from '../../extension/speculation/sampler';
import { BACKENDS, load } from '../support/logits';
import { installed, references, SMOLLM2, TINY, tokenizerIn } from '../support/models';

async function run(name, weights, backend) {
  const { tokens, logits } = references()[name];
  const model = await load(name, weights, { kernels: BACKENDS[backend] });
  const rows = await extend(model, model.createSequence(), tokens, tokens.length);
  await model.release();
  const errors = logits.flatMap((row, i) => row.map(([token, logit]) => Math.abs(rows[i][token] - logit)));
  return {
    largestError: Math.max(...errors),
    meanError: errors.reduce((a, b) => a + b) / errors.length,
    sameTop: logits.filter((row, i) => row[0][0] === argmax(rows[i])).length / logits.length,
  };
}

describe.each([...TINY, 'qwen3', 'granite', SMOLLM2])('%s', (name) => {
  test.each(Object.keys(BACKENDS))('gives the logits of transformers in float32, on %s', async (backend) => {
    const { largestError, sameTop } = await run(name, 'float32', backend);
    expect(largestError).toBeLessThan(1e-3);
    expect(sameTop).toBe(1);
  });

  test.each([
    ['int8', 0.5, 0.85],
    ['int4', 1, 0.5],
  ])('stays near them in %s', async (weights, error, top) => {
    for (const backend of Object.keys(BACKENDS)) {
      const { meanError, sameTop } = await run(name, weights, backend);
      expect(meanError, backend).toBeLessThan(error);
      expect(sameTop, backend).toBeGreaterThan(top);
    }
  });

  test("gives the token ids of Python's tokenizers", async () => {
    const tokenizer = tokenizerIn(await installed(name));
    const { texts, prompt, tokens } = references()[name];
    for (const { text, ids } of texts) expect(tokenizer.encode(text), text).toEqual(ids);
    expect([...tokenizer.startTokens, ...tokenizer.encode(prompt)]).toEqual(tokens);
  });

  test('turns tokens back into their text', async () => {
    const tokenizer = tokenizerIn(await installed(name));
    for (const { text, ids } of references()[name].texts) {
      expect(textOf(tokenizer.bytesOf(ids)).trimStart().normalize()).toBe(text.trimStart().normalize());
    }
  });
});

test('an unfinished character is held back', () => {
  const bytes = Buffer.from('a合').toString('latin1');
  expect([1, 2, 3, 4].map((length) => textOf(bytes.slice(0, length)))).toEqual(['a', 'a', 'a', 'a合']);
});

test('a long run of one character is encoded whole', async () => {
  const tokenizer = tokenizerIn(await installed(SMOLLM2));
  const text = `x = "${'a'.repeat(200_000)}"${' '.repeat(5000)}y`;
  expect(tokenizer.bytesOf(tokenizer.encode(text))).toBe(text);
});
