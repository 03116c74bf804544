import { describe, expect, test } from 'vitest';
import { applied } from '../../extension/documents/history/hunks';
import { examplesIn } from '../../extension/edits/history/examples';
import { Precedents } from '../../extension/edits/ranking/precedents';
import { placesLike } from '../../extension/edits/sources/repeat/places';
import { loadGrammar } from '../../extension/syntax/grammars';
import { editing, modelWriting } from '../support/next-edit';

const NAMES = 'fs path os net http url util zlib tls dns vm tty assert events stream crypto'.split(' ');

describe.each([
  ['var', 'const', (word, name) => `${word} ${name} = require("${name}");\n`],
  ['==', '===', (mark, name) => `function ${name}(x) {\n  if (x.kind ${mark} "${name}") return load(x);\n}\n\n`],
  ['', ', signal', (more, name) => `function ${name}(x, signal) {\n  return fetchAll(x.${name}${more});\n}\n\n`],
])('%j became %j', (before, after, part) =>
  test.each([0, 8, 13])('three times from part %i on, and Tab does the rest, above too', async (first) => {
    const isChanged = (index) => first <= index && index < first + 3;
    const marked = NAMES.map((name, index) => part(isChanged(index) ? `⟦${before}|${after}⟧` : before, name)).join('');
    const expected = NAMES.map((name) => part(after, name)).join('');
    expect(await editing('a.js', marked, { generator: modelWriting(expected) }).tabs()).toBe(expected);
  }),
);

describe('in other files', () => {
  const filesWith = (textOf) => Object.fromEntries(['b', 'c', 'd'].map((name) => [`${name}.py`, textOf(name)]));
  const body = (name) => `import os\n\n\ndef ${name}():\n    return os.getenv("${name}")\n`;

  test('a changed line is changed wherever it stands, though no import ties them', async () => {
    const textOf = (year) => (name) => `# Copyright ${year} The Example Project\n\n${body(name)}`;
    const generator = modelWriting(textOf(2025)('a'));
    const user = editing('a.py', textOf('⟦2024|2025⟧')('a'), { files: filesWith(textOf(2024)), generator });
    await user.tabs();
    expect(filesWith((name) => user.textOf(`${name}.py`))).toEqual(filesWith(textOf(2025)));
  });

  test('what was put above the code of one has a place above that of another, below its docstring', async () => {
    const newLines = ['', 'from __future__ import annotations'];
    const fileOf = (path, ...head) => ({ path, lines: ['"""About."""', ...head, '', ...body('f').split('\n')] });
    const home = fileOf('a.py', ...newLines);
    await loadGrammar(home);
    const [example] = examplesIn([{ path: 'a.py', line: 1, oldLines: [], newLines }]);
    const textsOf = (file) =>
      placesLike(example, file, [...file.lines.keys()], 0, home)
        .filter(({ line }) => line === 2)
        .map((place) => applied(file.lines, place));
    expect(textsOf(fileOf('b.py'))).toEqual([home.lines]);
    expect(textsOf(fileOf('b.py', ...newLines))).toEqual([]);
  });

  test('nothing is sought by an editor that stays in its file, nor in an excluded one', async () => {
    const line = '# Copyright ⟦2024|2025⟧ The Example Project\n';
    const [old, generator] = [line.replace('⟦2024|2025⟧', '2024'), modelWriting(line.replace('⟦2024|2025⟧', '2025'))];
    const outcomeWith = async (name, more) =>
      (await editing('a.py', line, { files: { [name]: old }, generator }).predict(more)).outcome;
    expect(await outcomeWith('b.py')).toBe('suggested');
    expect([await outcomeWith('b.py', { staysInFile: true }), await outcomeWith('private.py')]).toEqual([
      'none',
      'none',
    ]);
  });
});

test('a repeated change is remembered past twenty other edits', async () => {
  const typed = (type) => (name) => `def ${name}(x: ${type}) -> None:\n    pass\n\n`;
  const marked = ['a', 'b', 'c'].map(typed('⟦Optional[int]|int | None⟧')).join('');
  const others = NAMES.concat('a1 b2 c3 d4'.split(' ')).map((name) => `${name}_size = 1\n\n`);
  const text = `${marked}${others.join('')}${typed('Optional[int]')('d')}`;
  const user = editing('a.py', text, { generator: modelWriting(typed('int | None')('d')) });
  for (const index of others.keys())
    user.change('a.py', {
      line: 9 + 2 * index,
      oldLines: [others[index].trim()],
      newLines: [others[index].trim().replace('= 1', `= ${index + 2}0`)],
    });
  expect(await user.tab()).toContain(typed('int | None')('d'));
});

test.each([
  ['a.py', 'def f(rows):\n    ⟦count|total⟧ = 0\n    for row in rows:\n        count += row.count\n    return count\n'],
  ['a.ts', 'function f(⟦count|total⟧: number) {\n  use(count, row.count);\n  return count;\n}\n'],
])('a rename within lines that were just written is followed, in %s', async (path, marked) => {
  const expected = marked.replace(/⟦.*⟧|(?<!\.)count/g, 'total');
  expect(await editing(path, marked, { earlier: [''] }).tabs()).toBe(expected);
});

test.each([
  ['a.js', (name, more, argument) => `function ${name}(x${more}) {\n  return fetchAll(x.${name}${argument});\n}\n`],
  ['a.py', (name, more, argument) => `def ${name}(x${more}):\n    return fetch_all(x.${name}${argument})\n\n`],
  ['a.go', (name, more, argument) => `func ${name}(x${more} T) {\n\tfetchAll(x.${name}${argument})\n}\n`],
])('a local name is not carried to where it means nothing, in %s', async (path, part) => {
  const textOf = (first, last) =>
    ['a', 'b', 'c'].map((name) => part(name, ', signal', first)).join('') + part('d', ', signal', last);
  const marked = textOf('⟦|, signal⟧', '') + part('e', '', '');
  const generator = modelWriting(textOf(', signal', ', signal') + part('e', '', ', signal'));
  expect(await editing(path, marked, { generator }).tabs()).toBe(textOf(', signal', ', signal') + part('e', '', ''));
});

test('the model is not asked to repeat lines that were inserted once', async () => {
  const textOf = (first, second) =>
    `def a():\n    conn = connect()\n${first}    run(conn)\n\ndef b():\n    conn = connect()\n${second}    run(conn)\n`;
  const generator = modelWriting('    conn.beg');
  await editing('a.py', textOf('⟦|    conn.beg\n⟧', ''), { generator }).tab();
  expect(generator.prompts.join()).not.toMatch(/same change\n {5}conn = connect/);
});

test('a statement that starts like a deleted line is deleted whole', async () => {
  const file = { path: 'a.js', lines: ['a();', '', 'log.debug("state", {', '  a,', '});', '', 'b();'] };
  await loadGrammar(file);
  const [example] = examplesIn([{ path: 'a.js', line: 0, oldLines: ['log.debug("state", a);'], newLines: [] }]);
  expect(placesLike(example, file, [...file.lines.keys()], 0, file)).toMatchObject([
    { line: 2, oldLines: file.lines.slice(2, 6), newLines: [] },
  ]);
});

test('precedents count the changes that were made and the places that were left, at each likeness', () => {
  const changed = (oldText, line = 0) => ({
    path: 'a.js',
    line,
    oldLines: [oldText],
    newLines: [oldText.replace('==', '===')],
  });
  const examples = examplesIn([changed('if (a == 1) f();'), changed('if (b == 1) f();', 5)]);
  const edited = { path: 'b.js', lines: ['x == null', 'y === 1'] };
  const precedents = new Precedents(examples, ['z == null'], [edited], () => undefined);
  expect(precedents.featuresOf(changed('c == 1'))).toMatchObject({
    made0: 2,
    left0: 2,
    made2: 2,
    left2: 0,
    bestRate: 2 / 3,
  });
  expect(precedents.featuresOf(changed('c == null'))).toMatchObject({ made2: 0, left2: 2, bestRate: 2 / 5 });
});
