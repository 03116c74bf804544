import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { type StoredMatrix, type StoredTensors, weightsFileOf } from '../../model/manifest';
import { TILE, tileBytes } from '../../model/tiles';
import { readExactly } from '../../store/files';
import { Scratch } from '../scratch';
import { packRows } from './packing';
import { readRows } from './tensor-file';
import { LaneReader } from './unpacking';

/** Looks tokens up in the weights file, so that the embedding, a tenth of a model or more, stays out of memory. */
export class Embedding {
  private readonly file: number;
  private readonly matrix: StoredMatrix;
  private readonly reader: LaneReader;
  private readonly scratch = new Scratch();

  constructor(folder: string, tensors: StoredTensors, name: string) {
    this.file = openSync(join(folder, weightsFileOf(tensors)), 'r');
    this.matrix = tensors.matrices[name];
    this.reader = new LaneReader(this.matrix);
  }

  /** [tokens, width] */
  lookUp(tokens: readonly number[]): Float32Array {
    const { outputs, inputs: width } = this.matrix;
    const rows = new Float32Array(tokens.length * width);
    tokens.forEach((token, index) => {
      if (!(token >= 0 && token < outputs)) throw new RangeError(`Token ${token} is not in the model's vocabulary.`);
      this.read(token);
      this.reader.valuesInto(rows.subarray(index * width, (index + 1) * width));
    });
    return rows;
  }

  close(): void {
    closeSync(this.file);
  }

  private read(token: number): void {
    const { file, matrix, reader, scratch } = this;
    if (!matrix.tiles)
      return reader.read(packRows(matrix, readRows(file, matrix, token, 1, scratch), Float32Array.of(0), scratch), 0);
    const tile = scratch.array('tile', Int32Array, tileBytes(matrix) / 4);
    readExactly(file, tile, matrix.tiles.offset + Math.floor(token / TILE) * tile.byteLength);
    reader.read(tile, token % TILE);
  }
}
