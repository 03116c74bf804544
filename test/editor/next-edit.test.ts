import { expect, test } from 'vitest';
import { blockOf } from '../../extension/editor/next-edit/block';
import { inWords } from '../../extension/editor/next-edit/wording';

/** The document as it is drawn with the block. */
function drawn(lines, newLines, first) {
  const rows = blockOf(newLines, first, { lineCount: lines.length, lineAt: (line) => ({ text: lines[line] }) }, 4);
  return lines.map((text, line) => {
    const row = rows.find((candidate) => candidate.line === line);
    return row ? text.padEnd(text.length + row.margin).slice(0, text.length + row.margin) + row.text : text;
  });
}

test('new lines stand in one column beside the place, with their indentation', () =>
  expect(drawn(['a', 'long', '', 'b'], ['if x:', '\ty()'], 1)).toEqual([
    'a',
    'long   + if x:   ',
    '       +     y() ',
    'b',
  ]));

test("at a document's end the block starts higher, and in a short one no line is lost", () => {
  expect(drawn(['a', 'b', 'c'], ['x', 'y'], 3)).toEqual(['a', 'b   + x ', 'c   + y ']);
  expect(drawn(['a'], ['x', 'y'], 1)).toEqual(['a   + x ↵ y ']);
});

test('a long line does not push the block off the screen', () =>
  expect(drawn(['a'.repeat(200)], ['x'], 0)).toEqual([`${'a'.repeat(72)}+ x `]));

test.each([
  [[], ['a', 'b'], 'insert 2 lines before line 5 of a.py.', 'Added:\na\nb'],
  [['a'], [], 'delete 1 line at line 5 of a.py.', 'Removed:\na'],
  [['a'], ['  b'], 'replace 1 line at line 5 of a.py.', 'Removed:\na\nAdded:\n\u00a0\u00a0b'],
])('an edit from %j to %j is told in words', (oldLines, newLines, action, detail) =>
  expect(inWords({ path: '/p/a.py', line: 4, oldLines, newLines })).toEqual({
    headline: `Next edit: ${action}`,
    detail,
  }),
);
