import type { MatrixFormat } from '../../model/manifest';
import type { KernelChoice } from '../../runtime/kernels';
import { addon, type InputProfile } from '../../runtime/native/addon';
import { Scratch } from '../../runtime/scratch';
import type { GgmlRows, Rows } from '../../runtime/weights/packing';
import { TensorFile } from '../../runtime/weights/tensor-file';
import { readStored, readValues, type TensorLocation } from '../checkpoint/tensor';
import { holdsExactly, keepRows } from './keep';
import { quantize } from './quantize';

export interface MatrixSource {
  weight: TensorLocation;
  bias?: TensorLocation;
  /** Each column is multiplied by this, and each row and its bias divided by that. */
  columnScales?: Float32Array;
  rowScales?: Float32Array;
  /** The inputs once they are divided by `columnScales`. 4-bit formats need it, unless they hold the weights exactly. */
  profile?: InputProfile;
}

function rescale(
  rows: Float32Array,
  inputs: number,
  firstRow: number,
  { columnScales, rowScales }: MatrixSource,
): void {
  if (!columnScales) return;
  for (let start = 0, row = firstRow; start < rows.length; start += inputs, row++) {
    const factor = rowScales ? 1 / rowScales[row] : 1;
    for (let i = 0; i < inputs; i++) rows[start + i] *= columnScales[i] * factor;
  }
}

/** Quantizes a checkpoint's matrices into a weights file. */
export class WeightsWriter extends TensorFile {
  private readonly buffers = new Scratch();

  constructor(
    path: string,
    layout: 'tiles' | 'rows',
    private readonly options: { kernels?: KernelChoice; signal?: AbortSignal } = {},
  ) {
    super(path, layout);
  }

  async addMatrix(name: string, source: MatrixSource, format: MatrixFormat): Promise<void> {
    const [outputs, inputs] = source.weight.shape;
    const { bits, block } = format;
    const bias = source.bias
      ? readValues(source.bias, 0, outputs).map((value, row) => value / (source.rowScales?.[row] ?? 1))
      : new Float32Array(outputs);
    const isKept = !source.columnScales && holdsExactly(format, source.weight);
    const rowsAt = (first: number, count: number): Rows | GgmlRows => {
      this.options.signal?.throwIfAborted();
      if (isKept) return keepRows(source.weight, first, count, format, this.buffers);
      const rows = this.readRows(source, first, count);
      if (bits === 32) return { values: rows };
      const job = { rows, inputs, bits: bits as 4 | 8, block, profile: source.profile };
      const quantized = quantize(job, this.options.kernels?.instructionSet, this.buffers);
      quantized.lostMean?.forEach((lost, i) => (bias[first + i] += lost));
      return quantized;
    };
    await this.addSlices(name, { outputs, inputs, ...format }, rowsAt, bias);
    if (source.bias || (bits === 4 && !isKept)) this.addVector(`${name}.bias`, bias);
  }

  private readRows(source: MatrixSource, first: number, count: number): Float32Array {
    const { weight, columnScales, rowScales } = source;
    const inputs = weight.shape[1];
    if (this.options.kernels?.instructionSet && weight.dtype === 'BF16' && weight.factor === undefined) {
      const stored = this.buffers.array('stored', Int16Array, count * inputs);
      const rows = this.buffers.array('rows', Float32Array, count * inputs);
      readStored(weight, first * inputs, stored);
      if (addon().widen({ stored, rows, inputs, columnScales, rowScales: rowScales?.subarray(first, first + count) }))
        return rows;
    }
    const rows = readValues(weight, first * inputs, count * inputs, this.buffers);
    rescale(rows, inputs, first, source);
    return rows;
  }
}
