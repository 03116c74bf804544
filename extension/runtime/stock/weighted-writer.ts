import type { StoredTensors } from '../../model/manifest';
import { OnnxWriter } from '../onnx-writer';

/** Writes the operators that read stored weights. */
export class WeightedWriter extends OnnxWriter {
  constructor(
    private readonly tensors: StoredTensors,
    private readonly file: string,
    private readonly normEpsilon: number,
  ) {
    super();
  }

  vector(name: string, dims?: number[]): string {
    const span = this.tensors.vectors[name];
    return this.stored(name, 'float32', dims ?? [span.length / 4], this.file, span);
  }

  norm(name: string, input: string): string {
    const attributes = { epsilon: this.normEpsilon, axis: -1n };
    return this.node('SimplifiedLayerNormalization', [input, this.vector(name)], `${name}.out`, attributes);
  }

  /** Norms each of `heads` parts of a row, if the model has weights of that name. */
  headNorm(name: string, input: string, heads: number): string {
    if (!(name in this.tensors.vectors)) return input;
    const width = this.tensors.vectors[name].length / 4;
    const reshaped = (value: string, last: number): string =>
      this.node(
        'Reshape',
        [value, this.constant(`${value}.shape`, BigInt64Array.of(1n, -1n, BigInt(last)))],
        `${value}.reshaped`,
      );
    return reshaped(this.norm(name, reshaped(input, width)), heads * width);
  }

  /** input [1, rows, inputs] times the first `outputs` rows of a matrix, plus its bias. */
  linear(name: string, input: string, output = `${name}.out`, outputs = this.tensors.matrices[name].outputs): string {
    const matrix = this.tensors.matrices[name];
    const { inputs, bits, block } = matrix;
    const blocks = Math.ceil(inputs / block);
    const part = (key: 'values' | 'scales' | 'zeros', type: 'float32' | 'uint8', dims: number[]): string => {
      const span = matrix[key];
      if (!span) return '';
      return this.stored(`${name}.${key}`, type, dims, this.file, {
        ...span,
        length: (span.length / matrix.outputs) * outputs,
      });
    };
    const bias = `${name}.bias` in this.tensors.vectors ? this.vector(`${name}.bias`) : '';
    if (bits === 32) {
      const product = bias ? `${name}.product` : output;
      this.node('ms.FusedMatMul', [input, part('values', 'float32', [outputs, inputs])], product, { transB: 1n });
      return bias ? this.node('Add', [product, bias], output) : output;
    }
    const weights = [
      part('values', 'uint8', [outputs, blocks, (block * bits) / 8]),
      part('scales', 'float32', [outputs, blocks]),
      part('zeros', 'uint8', [outputs, Math.ceil(blocks / 2)]),
    ];
    return this.node('ms.MatMulNBits', [input, ...weights, '', bias], output, {
      K: BigInt(inputs),
      N: BigInt(outputs),
      bits: BigInt(bits),
      block_size: BigInt(block),
      accuracy_level: 4n, // int8 arithmetic, with inputs rounded block by block, so that rows do not affect each other
    });
  }
}
