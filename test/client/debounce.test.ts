import { expect, test } from 'vitest';
import { Debounce } from '../../extension/client/debounce';

test('the debounce is zero for a quick model, and follows the typist for a slow one', () => {
  const delayFor = (gapMs, latencyMs) => {
    const debounce = new Debounce();
    for (let key = 0; key < 100; key++) {
      debounce.observeKeystroke(key * gapMs);
      debounce.observeLatency(latencyMs);
    }
    return debounce.delayMs;
  };
  expect([delayFor(150, 50), delayFor(100, 900), delayFor(400, 900)]).toEqual([0, 20, 80]);
});
