import { expect, test } from 'vitest';
import { autoContextSize } from '../../extension/install/auto/context-size';
import { changeRecord } from '../../extension/install/auto/record';
import { chooseKernels } from '../../extension/runtime/kernels';
import { options } from '../support/models';

const BILLION = {
  architecture: { layers: 20, heads: 12, headWidth: 128 },
  matrices: { '0.q': { outputs: 1e4, inputs: 1e5, bits: 4 } },
};

test.each([
  [1, Infinity, 4096],
  [1, 3000, 2048],
  [3, Infinity, 2048],
  [6, Infinity, 1024],
  [100, Infinity, 512],
])('at %d ms a token, with room for %d, auto takes %d', async (prefillMsPerBillion, room, size) => {
  changeRecord({ stepMsPerBillion: 20, prefillMsPerBillion, backend: chooseKernels('auto').instructionSet });
  expect(await autoContextSize(BILLION, options({ device: 'cpu' }), (tokens) => tokens <= room)).toBe(size);
});
