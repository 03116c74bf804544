import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { codeOf, InputError, messageOf } from '../../errors';
import { parseVersioned } from '../../store/files';
import type { Matches } from '../matches';
import {
  fileBytes,
  FORMAT,
  type Header,
  HEADER_BYTES,
  headerSchema,
  MAGIC,
  placesOffset,
  separatorFor,
  SORTED_DEPTH,
  tokenArray,
  type Tokens,
} from './format';

/** Places on each side of where a text would be sorted in. They are the ones that match it furthest back. */
const NEIGHBOURS = 12;
/** Tokens before a place that are compared. */
const WINDOW = 32;
const SHORTEST_MATCH = 2;

function readHeader(file: number, path: string): Header {
  const start = Buffer.alloc(HEADER_BYTES);
  const text = start.toString('utf8', 0, fstatSync(file).isFile() ? readSync(file, start, 0, HEADER_BYTES, 0) : 0);
  if (!text.startsWith(MAGIC))
    throw new InputError(`${path} is not a datastore. "foredraft datastore build" makes one.`);
  const damaged = new InputError(`${path} is damaged or cut short. Build it again.`);
  let data: unknown;
  try {
    data = JSON.parse(text.slice(MAGIC.length));
  } catch {
    throw damaged;
  }
  const header = parseVersioned(data, path, FORMAT, headerSchema);
  if (fstatSync(file).size !== fileBytes(header)) throw damaged;
  return header;
}

/** A datastore on the disk. A lookup reads a few hundred bytes of it here and there, and it is never loaded. */
export class Datastore {
  private readonly window: Tokens;
  private readonly places = new Uint32Array(2 * NEIGHBOURS);

  private constructor(
    private readonly file: number,
    readonly header: Header,
    private readonly vocabularySize: number,
  ) {
    this.window = tokenArray(header.tokenBytes, WINDOW + 1);
  }

  static open(path: string, vocabulary: { digest: string; size: number; model: string }): Datastore {
    let file: number;
    try {
      file = openSync(path, 'r');
    } catch (error) {
      throw new InputError(
        codeOf(error) === 'ENOENT'
          ? `There is no datastore at ${path}. "foredraft datastore build" makes one.`
          : `Cannot read the datastore ${path}: ${messageOf(error)}`,
      );
    }
    try {
      const header = readHeader(file, path);
      if (header.vocabulary === vocabulary.digest) return new Datastore(file, header, vocabulary.size);
      throw new InputError(
        `${path} was made for the tokenizer of ${header.model}, and ${vocabulary.model} has another. Build it again for this model.`,
      );
    } catch (error) {
      closeSync(file);
      throw error;
    }
  }

  /** Offers `matches` the places that follow the longest ends of `tokens`. */
  find(tokens: readonly number[], matches: Matches): void {
    let [low, high] = [0, this.header.places];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (comesBefore(this.textAt(this.placesFrom(middle, 1)[0]), tokens)) low = middle + 1;
      else high = middle;
    }
    const separator = separatorFor(this.header.tokenBytes);
    for (const place of this.placesFrom(Math.max(0, low - NEIGHBOURS), 2 * NEIGHBOURS)) {
      const text = this.textAt(place);
      const next = text[text.length - 1];
      // A damaged file must not put a token that the model lacks into a pass.
      if (next < Math.min(this.vocabularySize, separator)) matches.consider(text, text.length - 1, SHORTEST_MATCH);
    }
  }

  close(): void {
    closeSync(this.file);
  }

  private placesFrom(first: number, count: number): Uint32Array {
    return this.places.subarray(
      0,
      readSync(this.file, this.places, 0, count * 4, placesOffset(this.header) + first * 4) >> 2,
    );
  }

  /** The tokens up to and including the one at `place`. They are valid until the next call. */
  private textAt(place: number): Tokens {
    const { tokenBytes } = this.header;
    const first = Math.max(0, place - WINDOW);
    const bytes = readSync(
      this.file,
      this.window,
      0,
      (place - first + 1) * tokenBytes,
      HEADER_BYTES + first * tokenBytes,
    );
    return this.window.subarray(0, Math.floor(bytes / tokenBytes));
  }
}

/** Whether the place at the end of `text` is sorted before the place after `tokens`. */
function comesBefore(text: Tokens, tokens: readonly number[]): boolean {
  for (let depth = 1; depth <= Math.min(SORTED_DEPTH, tokens.length); depth++) {
    const [stored, wanted] = [text[text.length - 1 - depth], tokens[tokens.length - depth]];
    if (stored !== wanted) return stored < wanted;
  }
  return false;
}
