// Measures both sides of redaction: the random values that it misses, and the lines of ordinary code that it touches.
// Usage: npm run bench:credentials -- FOLDER... [--show]
import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRedacted, redacted } from '../extension/documents/credentials/redaction';
import { maybeSource } from '../extension/documents/workspace/sources';
import { looksHandWritten } from '../extension/documents/text';
import { ALPHABETS, drawValue, isLeftOut, WAYS_TO_WRITE } from './credential-cases';

const DRAWS = 200;
const LENGTHS = [12, 16, 20, 32];

const folders = process.argv.slice(2).filter((argument) => argument !== '--show');
const show = (line: string): unknown => process.argv.includes('--show') && console.error(line.trim().slice(0, 200));

function shareLeftOut(alphabet: string, length: number): string {
  const cases = WAYS_TO_WRITE.flatMap((way) => Array.from({ length: DRAWS }, () => way));
  const missed = cases.filter((way) => {
    const { text, value } = drawValue(way, alphabet, length, (limit) => randomInt(limit));
    return (
      !isLeftOut(value, redacted(text)) && (show(`${JSON.stringify(text)} ${JSON.stringify(redacted(text))}`), true)
    );
  });
  return `${(100 - (100 * missed.length) / cases.length).toFixed(2)}%`;
}

console.table(
  Object.fromEntries(
    Object.entries(ALPHABETS).map(([name, alphabet]) => [
      name,
      Object.fromEntries(LENGTHS.map((length) => [length, shareLeftOut(alphabet, length)])),
    ]),
  ),
);

const counts = folders.map((folder) => {
  const lines = readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : ''))
    .filter((path) => path && maybeSource(path, false, folder, () => false))
    .map((path) => readFileSync(path, 'utf8'))
    .filter((text) => !text.includes('\uFFFD') && looksHandWritten(text))
    .flatMap((text) => {
      const raw = text.split('\n');
      return redacted(text)
        .split('\n')
        .map((line, at) => isRedacted(line) && (show(raw[at]), true));
    });
  return { folder: basename(folder), lines: lines.length, touched: lines.filter(Boolean).length };
});
const sum = (field: 'lines' | 'touched'): number => counts.reduce((total, row) => total + row[field], 0);
console.table([...counts, { folder: 'all', lines: sum('lines'), touched: sum('touched') }]);
