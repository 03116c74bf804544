import { beforeAll, expect, test } from 'vitest';
import { cursorAt } from '../../extension/completion/cursor';
import { StaleDocumentError } from '../../extension/documents/changes';
import { Document } from '../../extension/documents/document';
import { EditLog } from '../../extension/documents/history/edit-log';
import { importsIn } from '../../extension/syntax/imports/statements';
import { loadGrammar } from '../../extension/syntax/grammars';
import { seeded } from '../support/random';

const functions = (count, eol = '\n') =>
  Array.from({ length: count }, (_, i) => `def f${i}(a):${eol}    return a + ${i}${eol}${eol}`).join('');
beforeAll(() => Promise.all(['a.py', 'a.js', 'notes.txt'].map((path) => loadGrammar({ path }))));
const outline = (node) => [
  node.type,
  node.startIndex,
  node.endIndex,
  node.startPosition,
  ...node.children.map(outline),
];

test('through random whole texts with any line ends, the text and its lines are those of a new document', () => {
  const random = seeded(1);
  const document = new Document('a.txt', '');
  for (let round = 0; round < 3000; round++) {
    const [start, end] = [0, 1].map(() => random.below(document.text.length + 1)).sort((a, b) => a - b);
    const inserted = Array.from({ length: random.below(8) }, () =>
      random.pick(['a', 'b', '\n', '\r', '\r\n', '🙂']),
    ).join('');
    const text = document.text.slice(0, start) + inserted + document.text.slice(end);
    document.setText(text);
    const offset = random.below(text.length + 1);
    expect([document.text, document.positionAt(offset)]).toEqual([
      text,
      new Document('a.txt', text).positionAt(offset),
    ]);
  }
});

test('a change that does not fit the text is refused', () => {
  expect(() => new Document('a.py', 'abc').edit([{ offset: 2, length: 2, text: '' }])).toThrow(StaleDocumentError);
});

test('a run of deleting is one edit, whose old lines guide drafts', () => {
  const log = new EditLog();
  const document = new Document('a.py', 'start\r\na = compute(one)\r\nend', undefined, 0, log);
  for (let offset = 22; offset >= 11; offset--) document.edit([{ offset, length: 1, text: '' }]);
  expect(log.edits).toEqual([{ path: 'a.py', line: 1, oldLines: ['a = compute(one)'], newLines: ['a = '] }]);
  expect(cursorAt(document, 11).deletions).toEqual(['start\na = compute(one)']);
});

test('the history stays short, however much is edited', () => {
  const log = new EditLog();
  const document = new Document('a.py', '', undefined, 0, log);
  for (let round = 0; round < 100; round++) document.setText(String(round % 10).repeat(100_000));
  expect(JSON.stringify(log.edits).length).toBeLessThan(300_000);
});

test.each(['\n', '\r\n'])('with %j, the tree that follows random edits is that of a new parse', (eol) => {
  const random = seeded(2);
  const document = new Document('a.py', functions(30, eol));
  for (let round = 0; round < 100; round++) {
    for (let edit = random.below(3); edit >= 0; edit--) {
      const [pattern, text] = random.pick([
        [/(?<=return )\w+/g, 'g("é🙂", b)'],
        [/(?<=return )g\("é🙂", b\)|(?<=return )a/g, 'a'],
        [/^(?=def )/gm, `x = [${eol}  1,${eol}]${eol}`],
      ]);
      const found = random.pick([...document.text.matchAll(pattern)]);
      if (found) document.edit([{ offset: found.index, length: found[0].length, text }]);
    }
    const fresh = new Document('a.py', document.text);
    const [followed, parsed] = [document.syntaxTreeAt(0), fresh.syntaxTreeAt(0)];
    expect(outline(followed.rootNode)).toEqual(outline(parsed.rootNode));
    fresh.dispose();
  }
});

test('an edit leaves the nodes of other functions as they are', () => {
  const document = new Document(
    'a.js',
    Array.from({ length: 30 }, (_, i) => `function f${i}(a) { return a + ${i}; }\n`).join(''),
  );
  const bodyIds = () => document.syntaxTreeAt(0).rootNode.children.map((node) => node.lastChild.firstChild.id);
  const before = bodyIds();
  document.edit([{ offset: document.text.indexOf('a + 15'), length: 1, text: 'b * 2' }]);
  const changed = bodyIds().filter((id, index) => id !== before[index]);
  expect(changed.length).toBeGreaterThan(0);
  expect(changed.length).toBeLessThanOrEqual(3);
});

test('past 512 KB the tree covers a part around the cursor, which holds still and follows a jump', () => {
  const document = new Document('a.py', functions(60_000));
  const partAt = (name) => {
    const offset = document.text.indexOf(`${name}(`);
    const { rootNode } = document.syntaxTreeAt(offset);
    expect([rootNode.hasError, rootNode.descendantForIndex(offset).text]).toEqual([false, name]);
    expect(rootNode.endIndex - rootNode.startIndex).toBeLessThan(200_000);
    return rootNode.startIndex;
  };
  const start = partAt('f30000');
  document.edit([{ offset: document.text.indexOf('f30001('), length: 6, text: 'renamed' }]);
  expect(partAt('renamed')).toBe(start);
  expect([partAt('f1'), partAt('f59999') > start]).toEqual([0, true]);
});

test('a text that the grammar would take quadratic time over has no tree, and the parser serves the next', () => {
  expect(new Document('a.py', `x = 1\n${'# filler\n'.repeat(30_000)}y = 2\n`).syntaxTreeAt(0)).toBeUndefined();
  const long = `x = "${'🙂a'.repeat(9000)}"\n${'# note\n'.repeat(300)}${functions(10_000)}`;
  const { rootNode } = new Document('a.py', long).syntaxTreeAt(0);
  expect([rootNode.hasError, rootNode.text === long]).toEqual([false, true]);
});

test('a language without a grammar has no tree', () => {
  expect(new Document('notes.txt', 'words').syntaxTreeAt(0)).toBeUndefined();
});

test('the imports above a place are those of a new scan, whatever was edited', () => {
  const random = seeded(3);
  const lines = ['import os\n', 'from a import (\n  b,\n)\n', `x = 1${' '.repeat(900)}\n`];
  const document = new Document('a.py', Array.from({ length: 100 }, () => random.pick(lines)).join(''));
  for (let round = 0; round < 300; round++) {
    const offset = random.pick([...document.text.matchAll(/^\w/gm)]).index;
    const length = document.text.startsWith(lines[0], offset) ? lines[0].length : 0;
    document.edit([{ offset, length, text: random.pick(lines) }]);
    const end = random.pick([...document.text.matchAll(/^\w/gm)]).index;
    expect(document.importsBefore(end)).toEqual(importsIn(document.text.slice(0, end)));
  }
});
