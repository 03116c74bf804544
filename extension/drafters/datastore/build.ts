import { InputError } from '../../errors';
import { writeAtomically } from '../../store/files';
import {
  FORMAT,
  type Header,
  HEADER_BYTES,
  MAGIC,
  separatorFor,
  SORTED_DEPTH,
  tokenArray,
  type Tokens,
} from './format';

/** Building holds up to 12 bytes a token in memory. */
export const MOST_TOKENS = 400_000_000;
const PLACE_RANGE = 2 ** 32;

export interface Vocabulary {
  digest: string;
  size: number;
  model: string;
}

/** Sorts `places`, which agree in the `depth - 1` tokens before them, by the tokens further back. */
function sortFrom(depth: number, places: Uint32Array, tokens: Tokens, keys: Float64Array): void {
  const count = places.length;
  const used = keys.subarray(0, count);
  for (let i = 0; i < count; i++) used[i] = tokens[places[i] - depth] * PLACE_RANGE + places[i];
  used.sort();
  for (let i = 0; i < count; i++) places[i] = used[i] >>> 0;
  if (depth === SORTED_DEPTH) return;
  for (let start = 0, end = 1; start < count; start = end++) {
    const token = tokens[places[start] - depth];
    while (end < count && tokens[places[end] - depth] === token) end++;
    if (end - start > 1) sortFrom(depth + 1, places.subarray(start, end), tokens, keys);
  }
}

/** Every place that has a token of its own file before it. A counting sort by that token keeps the later sorts small. */
function sortedPlaces(tokens: Tokens, separator: number): Uint32Array {
  const isPlace = (at: number): boolean => tokens[at] !== separator && tokens[at - 1] !== separator;
  const counts = new Uint32Array(separator);
  for (let at = 1; at < tokens.length; at++) if (isPlace(at)) counts[tokens[at - 1]]++;
  let total = 0;
  const ends = counts.map((count) => (total += count) - count);
  const places = new Uint32Array(total);
  for (let at = 1; at < tokens.length; at++) if (isPlace(at)) places[ends[tokens[at - 1]]++] = at;
  const keys = new Float64Array(counts.reduce((a, b) => Math.max(a, b)));
  ends.forEach(
    (end, token) => counts[token] > 1 && sortFrom(2, places.subarray(end - counts[token], end), tokens, keys),
  );
  return places;
}

/** Writes a datastore of the files' tokens. What was at `path` stays until the new file is whole. */
export function buildDatastore(path: string, files: Iterable<readonly number[]>, vocabulary: Vocabulary): Header {
  const tokenBytes = vocabulary.size < separatorFor(2) ? 2 : 4;
  const separator = separatorFor(tokenBytes);
  let tokens = tokenArray(tokenBytes, SORTED_DEPTH).fill(separator);
  let [length, count] = [SORTED_DEPTH, 0];
  for (const file of files) {
    const needed = length + file.length + 1;
    if (needed > MOST_TOKENS)
      throw new InputError(
        `A datastore holds at most ${MOST_TOKENS / 1e6} million tokens. Name fewer folders, or exclude some files.`,
      );
    if (needed > tokens.length) {
      const larger = tokenArray(tokenBytes, Math.min(MOST_TOKENS, needed * 2));
      larger.set(tokens.subarray(0, length));
      tokens = larger;
    }
    tokens.set(file, length);
    tokens[needed - 1] = separator;
    length = needed;
    count++;
  }
  if (count === 0)
    throw new InputError('There is no source file in the folders. Ignored, generated and secret files are left out.');
  tokens = tokens.subarray(0, length);
  const places = sortedPlaces(tokens, separator);
  const header: Header = {
    vocabulary: vocabulary.digest,
    model: vocabulary.model.slice(-128),
    tokenBytes,
    tokens: length,
    places: places.length,
    files: count,
  };
  const start = Buffer.alloc(HEADER_BYTES, ' ');
  start.write(MAGIC + JSON.stringify({ format: FORMAT, ...header }));
  writeAtomically(path, start, tokens, places);
  return header;
}
