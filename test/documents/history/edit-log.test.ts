import { expect, test } from 'vitest';
import { EditLog } from '../../../extension/documents/history/edit-log';
import { applied } from '../../../extension/documents/history/hunks';
import { logOfVersions } from '../../../extension/documents/history/versions';
import { seeded } from '../../support/random';

const editsOf = (...versions) =>
  logOfVersions('a', versions).edits.map(({ line, oldLines, newLines }) => [line, ...[oldLines, newLines].map(String)]);

test.each([
  ['keystrokes on a line are one edit', ['a\ncount\n', 'a\n\n', 'a\nto\n', 'a\ntotal\n'], [[1, 'count', 'total']]],
  ['new lines are one edit', ['a\nz', 'a\nb\nz', 'a\nb\nc\nz'], [[1, '', 'b,c']]],
  [
    'neighbouring lines are two',
    ['a\nb', 'A\nb', 'A\nB'],
    [
      [0, 'a', 'A'],
      [1, 'b', 'B'],
    ],
  ],
  [
    'an edit moves with lines above it',
    ['a\nb\nc', 'a\nb\nC', 'new\na\nb\nC'],
    [
      [3, 'c', 'C'],
      [0, '', 'new'],
    ],
  ],
  [
    'a new line that the user comes back to, for a word that other new lines have, is an edit of its own',
    ['z', 'a\nn = 1\nf(n)\nz', 'a\n = 1\nf(n)\nz', 'a\nsize = 1\nf(n)\nz'],
    [
      [0, '', 'a'],
      [2, '', 'f(n)'],
      [1, 'n = 1', 'size = 1'],
    ],
  ],
  ['but not for another word', ['z', 'Minuet,\nHour,\nz', 'Minute,\nHour,\nz'], [[0, '', 'Minute,,Hour,']]],
  ['nor while it is typed', ['z', 'n = 1\nn\nz', 'n = 1\nnext\nz'], [[0, '', 'n = 1,next']]],
  ['an edit that is taken back is none', ['a\nb', 'a\nB', 'a\nb'], []],
  ['a change of spaces is none', ['f(a,b)\n', 'f(\n  a, b\n)\n'], []],
  ['other line ends and a byte order mark are none', ['a\nb\n', '\uFEFFa\r\nb\r\n'], []],
  ['another text is none', ['a\n'.repeat(100), 'b\n'.repeat(100)], []],
])('%s', (_, versions, expected) => expect(editsOf(...versions)).toEqual(expected));

test("a change that is not the user's ends the edits that it touches, moves the others, and leads to nothing", () => {
  const log = new EditLog();
  for (const [path, line] of [
    ['a', 2],
    ['a', 5],
    ['b', 5],
  ])
    log.record({ path, line, oldLines: ['x'], newLines: ['y'] }, true);
  expect(log.isLeading).toBe(true);
  log.record({ path: 'a', line: 2, oldLines: ['y'], newLines: ['z', 'z'] }, false);
  expect([log.isLeading, log.edits.map(({ path, line }) => path + line)]).toEqual([false, ['a6', 'b5']]);
});

test('taking back the edits of any run of changes gives the first text', () => {
  const random = seeded(5);
  const below = (count) => Math.floor(random.next() * count);
  for (let run = 0, fresh = 0; run < 300; run++) {
    const first = Array.from({ length: 12 }, (_, line) => `line ${line}`);
    const log = new EditLog();
    let lines = first;
    for (let step = 0; step < 8; step++) {
      const line = below(lines.length + 1);
      const hunk = {
        path: 'a',
        line,
        oldLines: lines.slice(line, line + below(4)),
        newLines: Array.from({ length: below(3) }, () => `new ${fresh++}`),
      };
      log.record(hunk, true);
      lines = applied(lines, hunk);
    }
    const upwards = log.edits.toSorted((a, b) => b.line - a.line || b.newLines.length - a.newLines.length);
    expect(
      upwards.reduce(
        (text, { line, oldLines, newLines }) => applied(text, { line, oldLines: newLines, newLines: oldLines }),
        lines,
      ),
    ).toEqual(first);
  }
});
