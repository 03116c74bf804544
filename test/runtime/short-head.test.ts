import { expect, test } from 'vitest';
import { load, logitsAfter } from '../support/logits';
import { SMOLLM2 } from '../support/models';

test('a draft model can end where its end token lies past its cut head', async () => {
  const model = await load(SMOLLM2, 'int8', { isDraft: true });
  expect(model.endTokens).toEqual([0]);
  model.endTokens[0] = 49_000;
  const logits = await logitsAfter(model, [100, 200]);
  expect([logits[49_000], logits[49_001]].map(Number.isFinite)).toEqual([true, false]);
  await model.release();
});
