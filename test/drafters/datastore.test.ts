import { appendFileSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildDatastore } from '../../extension/drafters/datastore/build';
import { datastoreDrafter } from '../../extension/drafters/datastore/drafter';
import { Datastore } from '../../extension/drafters/datastore/file';
import { HEADER_BYTES } from '../../extension/drafters/datastore/format';
import { folderWith } from '../support/files';
import { seeded } from '../support/random';

const vocabulary = (size = 1000) => ({ digest: 'ours', size, model: 'o/model' });

function built(files, size?) {
  const path = join(folderWith(), 'code.datastore');
  buildDatastore(path, files, vocabulary(size));
  return path;
}
const drafterOn = (path, size?) => datastoreDrafter(Datastore.open(path, vocabulary(size)));
const guesses = (drafter, tokens, isAllowed = () => true) =>
  drafter.propose(tokens, {}, isAllowed).map(({ token }) => token);

test.each([
  [1000, 0],
  [152_000, 151_000],
])('with %d tokens in the vocabulary, a lookup meets the longest match that a scan finds', (size, base) => {
  const random = seeded(1);
  const text = (length) => random.tokens(length, 4).map((token) => base + token);
  const files = Array.from({ length: 30 }, () => text(random.below(400)));
  const datastore = Datastore.open(built(files, size), vocabulary(size));
  for (let round = 0; round < 300; round++) {
    const tokens = text(1 + random.below(12));
    const lengthAt = (file, next) => {
      let length = 0;
      while (length < Math.min(next, tokens.length) && file[next - 1 - length] === tokens.at(-1 - length)) length++;
      return length;
    };
    const met = [0];
    datastore.find(tokens, { consider: (file, next) => met.push(lengthAt(file, next)) });
    expect(Math.max(...met)).toBe(Math.max(...files.flatMap((file) => file.map((_, next) => lengthAt(file, next)))));
  }
});

test('the longest match leads, no match crosses the end of a file, and healing is respected', () => {
  const drafter = drafterOn(
    built([
      [1, 2, 3, 4, 5],
      [9, 3, 4, 6],
      [7, 8],
      [20, 21],
    ]),
  );
  expect(guesses(drafter, [1, 2, 3, 4])).toEqual([5, 6]);
  expect(guesses(drafter, [1, 2, 3, 4], (token) => token === 6)).toEqual([6]);
  for (const tokens of [[7, 8], [8, 20], [500, 501], []]) expect(guesses(drafter, tokens)).toEqual([]);
});

test.each([
  [
    'of another tokenizer',
    (path) => writeFileSync(path, readFileSync(path, 'latin1').replace('ours', 'them'), 'latin1'),
    /made for the tokenizer of o\/model/,
  ],
  [
    'of a later release',
    (path) => writeFileSync(path, readFileSync(path, 'latin1').replace('"format":1', '"format":2'), 'latin1'),
    /Update Foredraft/,
  ],
  ['cut short', (path) => truncateSync(path, HEADER_BYTES + 9), /damaged or cut short/],
  ['cut inside its header', (path) => truncateSync(path, 40), /damaged or cut short/],
  ['too long', (path) => appendFileSync(path, '\n'), /damaged or cut short/],
  ['empty', (path) => truncateSync(path), /is not a datastore/],
])('a file that is %s is refused', (_, damage, message) => {
  const path = built([[1, 2, 3]]);
  damage(path);
  expect(() => drafterOn(path)).toThrow(message);
});

test('a body of noise gives no token that the model lacks', () => {
  const random = seeded(2);
  const path = built([random.tokens(3000, 3)], 3);
  const bytes = readFileSync(path);
  for (let i = 0; i < 2000; i++) bytes[HEADER_BYTES + random.below(bytes.length - HEADER_BYTES)] = random.below(256);
  writeFileSync(path, bytes);
  const drafter = drafterOn(path, 3);
  const all = Array.from({ length: 500 }, () => guesses(drafter, random.tokens(6, 3))).flat();
  expect(new Set(all)).toEqual(new Set([0, 1, 2]));
});

test('a build that fails leaves the old datastore whole', () => {
  const path = built([[1, 2, 3]]);
  expect(() => buildDatastore(path, [], vocabulary())).toThrow('no source file');
  expect(guesses(drafterOn(path), [1, 2])).toEqual([3]);
});
