import { closeSync, fsyncSync, ftruncateSync, openSync, writeSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ALIGNMENT, type MatrixPart, partBytes } from '../../model/layout';
import type { MatrixShape, Span, StoredMatrix, StoredTensors } from '../../model/manifest';
import { TILE, tileBytes } from '../../model/tiles';
import { readExactly } from '../../store/files';
import { type ArrayType, Scratch } from '../scratch';
import { type GgmlRows, packRows, type Rows } from './packing';

/** Values held in memory at once. As float32 they stay in the second-level cache. */
const SLICE_VALUES = 1 << 17;

export function readVector(file: number, { offset, length }: Span): Float32Array {
  const values = new Float32Array(length / 4);
  readExactly(file, values, offset);
  return values;
}

/** Reads `count` rows from `first`, of a matrix that is stored in rows. */
export function readRows(file: number, matrix: StoredMatrix, first: number, count: number, scratch: Scratch): Rows {
  const part = <T extends ArrayBufferView>(name: MatrixPart, Type: ArrayType<T>): T | undefined => {
    const span = matrix[name];
    if (!span) return undefined;
    const rowBytes = span.length / matrix.outputs;
    const array = scratch.array(name, Type, (count * rowBytes) / Type.BYTES_PER_ELEMENT);
    readExactly(file, array, span.offset + first * rowBytes);
    return array;
  };
  return {
    values: part('values', Uint8Array)!,
    scales: part('scales', Float32Array),
    zeros: part('zeros', Uint8Array),
  };
}

/** Writes a weights file a slice at a time, and keeps its index. */
export class TensorFile {
  readonly tensors: StoredTensors = { matrices: {}, vectors: {} };
  private bytes = 0;
  private readonly scratch = new Scratch();
  private readonly file: number;

  constructor(
    path: string,
    private readonly layout: 'tiles' | 'rows',
  ) {
    this.file = openSync(path, 'w');
  }

  addVector(name: string, values: Float32Array): void {
    this.write((this.tensors.vectors[name] = this.reserve(values.byteLength)).offset, values);
  }

  /** `rowsAt` is asked for whole tiles, in order. Tiles hold their part of `bias`, as that is once it has answered. */
  async addSlices(
    name: string,
    { outputs, inputs, bits, block, superBlock }: MatrixShape,
    rowsAt: (first: number, count: number) => Rows | GgmlRows,
    bias: Float32Array = new Float32Array(outputs),
  ): Promise<void> {
    const matrix: StoredMatrix = { outputs, inputs, bits, block, superBlock };
    for (const [part, length] of Object.entries(partBytes(matrix, this.layout === 'tiles')))
      if (length > 0) matrix[part as MatrixPart] = this.reserve(length);
    const sliceRows = TILE * Math.ceil(SLICE_VALUES / TILE / inputs);
    for (let first = 0; first < outputs; first += sliceRows) {
      await nextTurn();
      const count = Math.min(sliceRows, outputs - first);
      const rows = rowsAt(first, count);
      if (matrix.tiles) {
        const tiles = packRows(matrix, rows, bias.subarray(first, first + count), this.scratch);
        this.write(matrix.tiles.offset + (first / TILE) * tileBytes(matrix), tiles);
      }
      for (const part of ['values', 'scales', 'zeros'] as const) {
        const span = matrix[part];
        if (span) this.write(span.offset + (span.length / outputs) * first, (rows as Rows)[part]!);
      }
    }
    this.tensors.matrices[name] = matrix;
  }

  /** Makes the file whole on the disk. */
  flush(): void {
    ftruncateSync(this.file, this.bytes);
    fsyncSync(this.file);
  }

  close(): void {
    closeSync(this.file);
  }

  private reserve(length: number): Span {
    const offset = Math.ceil(this.bytes / ALIGNMENT) * ALIGNMENT;
    this.bytes = offset + length;
    return { offset, length };
  }

  private write(position: number, data: ArrayBufferView): void {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    for (let done = 0; done < bytes.length;)
      done += writeSync(this.file, bytes, done, bytes.length - done, position + done);
  }
}

/** Writes the vectors of the weights file `from` into `to`, and lets `addMatrix` do the same for each matrix. */
export async function rewriteTensors(
  from: string,
  { matrices, vectors }: StoredTensors,
  to: TensorFile,
  addMatrix: (name: string, matrix: StoredMatrix, source: number) => Promise<void>,
): Promise<void> {
  let source: number | undefined;
  try {
    source = openSync(from, 'r');
    for (const [name, matrix] of Object.entries(matrices)) await addMatrix(name, matrix, source);
    for (const [name, span] of Object.entries(vectors)) to.addVector(name, readVector(source, span));
  } finally {
    if (source !== undefined) closeSync(source);
  }
}
