import { closeSync, openSync } from 'node:fs';
import type { StoredMatrix } from '../model/manifest';
import { readExactly } from '../store/files';

/** Looks tokens up in the weights file, so that the embedding, a tenth of a model or more, stays out of memory. */
export class Embedding {
  private readonly file: number;

  constructor(
    path: string,
    private readonly matrix: StoredMatrix,
  ) {
    this.file = openSync(path, 'r');
  }

  /** [tokens, width] */
  lookUp(tokens: readonly number[]): Float32Array {
    const { outputs, inputs: width, block, values, scales } = this.matrix;
    const rows = new Float32Array(tokens.length * width);
    const bytes = new Uint8Array(values.length / outputs);
    const steps = new Float32Array(Math.ceil(width / block));
    tokens.forEach((token, index) => {
      if (!(token >= 0 && token < outputs)) throw new RangeError(`Token ${token} is not in the model's vocabulary.`);
      const row = rows.subarray(index * width, (index + 1) * width);
      readExactly(this.file, scales ? bytes : row, values.offset + token * bytes.length);
      if (!scales) return;
      readExactly(this.file, steps, scales.offset + token * steps.byteLength);
      for (let i = 0; i < width; i++) row[i] = (bytes[i] - 128) * steps[(i / block) | 0];
    });
    return rows;
  }

  close(): void {
    closeSync(this.file);
  }
}
