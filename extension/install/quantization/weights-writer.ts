import { closeSync, fsyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ALIGNMENT, partBytes } from '../../model/layout';
import type { Span, StoredMatrix, StoredTensors } from '../../model/manifest';
import type { KernelChoice } from '../../runtime/kernels';
import { addon, type InputProfile } from '../../runtime/native/addon';
import { Scratch } from '../../runtime/scratch';
import { readStored, readValues, type TensorLocation } from '../checkpoint/tensor';
import { holdsExactly, keepRows } from './keep';
import { quantize } from './quantize';

/** Values held in memory at once. As float32 they stay in the second-level cache. */
const SLICE_VALUES = 1 << 17;
/** The addon quantizes this many rows side by side. */
const SLICE_ROWS = 16;

export type MatrixFormat = Pick<StoredMatrix, 'bits' | 'block'>;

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

/** Writes a weights file a slice at a time, and keeps its index. */
export class WeightsWriter {
  readonly tensors: StoredTensors = { matrices: {}, vectors: {} };
  private bytes = 0;
  private readonly scratch = new Scratch();
  private readonly file: number;

  constructor(
    path: string,
    private readonly options: { kernels?: KernelChoice; signal?: AbortSignal } = {},
  ) {
    this.file = openSync(path, 'w');
  }

  addVector(name: string, values: Float32Array): void {
    this.write((this.tensors.vectors[name] = this.reserve(values.byteLength)), 0, values);
  }

  async addMatrix(name: string, source: MatrixSource, { bits, block }: MatrixFormat): Promise<void> {
    const [outputs, inputs] = source.weight.shape;
    const bytes = partBytes({ outputs, inputs, bits, block });
    const values = this.reserve(bytes.values);
    const [scales, zeros] = [bytes.scales, bytes.zeros].map((length) =>
      length > 0 ? this.reserve(length) : undefined,
    );
    const bias = source.bias
      ? readValues(source.bias, 0, outputs).map((value, row) => value / (source.rowScales?.[row] ?? 1))
      : new Float32Array(outputs);
    const isKept = !source.columnScales && holdsExactly({ bits, block }, source.weight);
    const sliceRows = SLICE_ROWS * Math.ceil(SLICE_VALUES / SLICE_ROWS / inputs);
    for (let row = 0; row < outputs; row += sliceRows) {
      await nextTurn();
      this.options.signal?.throwIfAborted();
      const count = Math.min(sliceRows, outputs - row);
      const put = (span: Span, data: ArrayBufferView): void => this.write(span, (span.length / outputs) * row, data);
      if (bits === 32) {
        put(values, this.readRows(source, row, count));
        continue;
      }
      const quantized = isKept
        ? keepRows(source.weight, row, count, bits, this.scratch)
        : quantize(
            { rows: this.readRows(source, row, count), inputs, bits, block, profile: source.profile },
            this.options.kernels?.instructionSet,
            this.scratch,
          );
      put(values, quantized.values);
      put(scales!, quantized.scales);
      if (zeros) put(zeros, quantized.zeros!);
      quantized.lostMean?.forEach((lost, i) => (bias[row + i] += lost));
    }
    this.tensors.matrices[name] = { outputs, inputs, bits, block, values, scales, zeros };
    if (source.bias || (bits === 4 && !isKept)) this.addVector(`${name}.bias`, bias);
  }

  /** Makes the file whole on the disk. */
  flush(): void {
    ftruncateSync(this.file, this.bytes);
    fsyncSync(this.file);
  }

  close(): void {
    closeSync(this.file);
  }

  private readRows(source: MatrixSource, first: number, count: number): Float32Array {
    const { weight, columnScales, rowScales } = source;
    const inputs = weight.shape[1];
    if (this.options.kernels?.instructionSet && weight.dtype === 'BF16' && weight.factor === undefined) {
      const stored = this.scratch.array('stored', Int16Array, count * inputs);
      const rows = this.scratch.array('rows', Float32Array, count * inputs);
      readStored(weight, first * inputs, stored);
      if (addon().widen({ stored, rows, inputs, columnScales, rowScales: rowScales?.subarray(first, first + count) }))
        return rows;
    }
    const rows = readValues(weight, first * inputs, count * inputs, this.scratch);
    rescale(rows, inputs, first, source);
    return rows;
  }

  private reserve(length: number): Span {
    const offset = Math.ceil(this.bytes / ALIGNMENT) * ALIGNMENT;
    this.bytes = offset + length;
    return { offset, length };
  }

  private write(span: Span, at: number, data: ArrayBufferView): void {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.file, bytes, done, bytes.length - done, span.offset + at + done);
    }
  }
}
