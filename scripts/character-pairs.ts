// Counts which character follows which in source code, for the test of randomness in documents/credentials/.
// Usage: node scripts/run-source.mjs scripts/character-pairs.ts
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { CHARACTERS, codeOfBits } from '../extension/documents/credentials/randomness';
import { corpusOf } from '../extension/documents/workspace/corpus';

/** TypeScript, JavaScript, C, C++ and English, at the versions of package-lock.json. */
const PACKAGES = [
  '@types/node',
  '@types/vscode',
  '@vscode/vsce/out',
  'commander',
  'eslint/lib',
  'node-addon-api',
  'node-api-headers',
  'onnxruntime-common/lib',
  'openai/src',
  'undici',
];
/** Long numbers and hashes are what the table must find unlikely, so the words that hold one do not count. */
const NUMBER_OR_HASH = /\d{4}|(?:\d[a-z]+){3}|[a-z\d+/]{40}/i;
/** How many observations the frequencies of single characters count for, where a pair is rare. */
const SMOOTHING = 40;

const words = new Set<string>();
const folders = PACKAGES.map((name) => resolve('node_modules', name));
for (const { text } of corpusOf(folders, []))
  for (const word of text.match(/[!-~]+/g) ?? []) if (!NUMBER_OR_HASH.test(word)) words.add(word);

// Other languages spell the same names in snake case, and constants in upper case.
for (const name of new Set([...words].flatMap((word) => word.match(/[A-Za-z]\w{3,}/g) ?? []))) {
  const snake = name.replace(/(?<=[a-z])(?=[A-Z])/g, '_');
  words.add(snake.toLowerCase()).add(snake.toUpperCase());
}

const pairs = [...CHARACTERS].map(() => [...CHARACTERS].map(() => 0));
for (const word of words)
  [...word].forEach((character, at) => pairs[CHARACTERS.indexOf(word[at - 1] ?? ' ')][CHARACTERS.indexOf(character)]++);

const sum = (counts: number[]): number => counts.reduce((a, b) => a + b);
const singles = pairs.map((_, next) => sum(pairs.map((row) => row[next])) + 1);
const rows = pairs.map((row) =>
  row
    .map((count, next) => (count + (SMOOTHING * singles[next]) / sum(singles)) / (sum(row) + SMOOTHING))
    .map((probability) => codeOfBits(-Math.log2(probability)))
    .join(''),
);
writeFileSync('extension/documents/credentials/character-pairs.json', `${JSON.stringify(rows, undefined, 2)}\n`);
