import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { noStats } from '../../extension/completion/generator';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { EditLog } from '../../extension/edits/edit-log';
import { applied, linesOf } from '../../extension/edits/hunks';
import { EditPredictor } from '../../extension/edits/predictor';
import { logOfVersions } from '../../extension/edits/versions';
import { folderWith } from '../support/files';

/** A model that writes the rule's text, or `text`, with this probability. */
function model(probability = 0.9, text?) {
  return {
    prompts: [],
    async generate({ prompt, hints, forced }) {
      this.prompts.push(prompt.segments[0]);
      const rule = hints.nearby[0].slice(hints.nearby[0].indexOf(prompt.segments[0].slice(-200)) + 200);
      const isOwn = text !== undefined && forced !== rule;
      return {
        text: isOwn ? text : rule,
        finish: 'complete',
        stats: noStats(),
        trace: [],
        confidence: isOwn || !text ? probability : 1e-4,
      };
    },
  };
}

/** `[old|new]` marks the user's edit. `tab` makes the next one, and gives the files' texts. */
function editing(path, marked, { files = {}, generator = model() } = {}) {
  const folder = folderWith(files);
  const workspace = new Workspace();
  workspace.setFolders([folder], ['**/private.py']);
  Array.from(workspace.scan());
  const predictor = new EditPredictor(generator, workspace);
  const versions = ['$1', '$2'].map((side) => marked.replace(/⟦([^]*?)\|([^]*?)⟧/g, side));
  const log = new EditLog(logOfVersions(join(folder, path), versions).edits);
  let file = { path: join(folder, path), lines: linesOf(versions[1]) };
  const request = (more) => ({ file, line: log.edits.at(-1)?.line ?? 0, edits: log.edits, ...more });
  const predict = (more = {}) => predictor.predict(request(more));
  const tab = async (more = {}) => {
    const { edit, reason } = await predict(more);
    if (!edit) return reason;
    workspace.setOpen(file.path, file.lines.join('\n'));
    file = { path: edit.path, lines: applied(linesOf(workspace.read(workspace.fileAt(edit.path))), edit) };
    log.record(edit, true);
    return file.lines.join('\n');
  };
  const tabs = async () => {
    while ((await predict()).edit) await tab();
    return file.lines.join('\n');
  };
  return {
    predict,
    tab,
    tabs,
    generator,
    prepare: (edit) => predictor.prepare(request(), edit, new AbortController().signal),
  };
}

const RENAME =
  'def f(rows):\n    ⟦count|total⟧ = 0\n    for row in rows:\n        count += row.count\n    return count\n';

describe('Tab after Tab finishes', () => {
  test.each([
    [
      'a rename, in its scope alone',
      'a.py',
      `${RENAME}\ndef g(count):\n    return "count" + count\n`,
      /total \+= row\.count\n {4}return total\n\ndef g\(count\):\n {4}return "count" \+ count/,
    ],
    [
      'a rename that began at a use',
      'a.ts',
      'function f(size: number) {\n  log(size);\n  return ⟦size|width⟧ * 2;\n}\n',
      /^(?![^]*size)/,
    ],
    [
      'a rename of a member',
      'a.py',
      'class A:\n    def __init__(self, size):\n        self.⟦size|width⟧ = size\n\n    def area(self):\n        return self.size * 2\n',
      /\(self, size\)[^]*self\.width = size[^]*self\.width \* 2/,
    ],
    [
      'a new argument at each call',
      'a.py',
      'def load(path⟦|, mode⟧):\n    pass\n\nfirst = load("a")\nprint(load(join(b, c)))\n',
      /load\("a", mode\)\nprint\(load\(join\(b, c\), mode\)\)/,
    ],
    [
      'a typed one',
      'a.go',
      'package a\n\nfunc load(⟦|ctx context.Context, ⟧path string) {}\n\nfunc main() {\n\tload("a")\n}\n',
      /\tload\(ctx, "a"\)/,
    ],
    ['a lost one', 'a.js', 'function load(path, ⟦mode, |⟧size) {}\n\nload("a", f(1, 2), 3);\n', /load\("a", 3\)/],
    [
      'a pattern',
      'a.js',
      '⟦var|const⟧ a = require("a");\nvar b = require("b");\nvar c = require("c");\n',
      /^(const .*\n){3}$/,
    ],
    [
      'a deletion',
      'a.py',
      'a()\n⟦print("debug")\n|⟧b()\n⟦print("debug")\n|⟧c()\nprint("debug")\nd()\n',
      /^a\(\)\nb\(\)\nc\(\)\nd\(\)\n$/,
    ],
    [
      'an insertion',
      'a.py',
      ['a', 'b', 'c']
        .map(
          (name) =>
            `def ${name}():\n    conn = connect()\n${name === 'c' ? '' : '⟦|    conn.begin()\n⟧'}    run(conn)\n`,
        )
        .join('\n'),
      /(connect\(\)\n {4}conn\.begin\(\)\n[^]*){3}/,
    ],
  ])('%s', async (_, path, marked, expected) => expect(await editing(path, marked).tabs()).toMatch(expected));

  test('a rename in the files that import the name, and in no other', async () => {
    const files = {
      'b.py': 'from a import limit\n\nprint(limit)\n',
      'c.py': 'limit = 1\nprint(limit)\n',
      'private.py': 'from a import limit\n',
    };
    const user = editing('a.py', '⟦limit|ceiling⟧ = 3\nprint(limit)\n', { files });
    expect((await user.tab({ staysInFile: true })).split('\n')[1]).toBe('print(ceiling)');
    expect(await user.tab({ staysInFile: true })).toMatch(/no other place/);
    expect(await user.tabs()).toBe('from a import ceiling\n\nprint(ceiling)\n');
  });

  test.each([
    ['a.py', 'import os\n\n⟦|print(json.dumps(os.name))\n⟧', {}, 'import os\nimport json\n'],
    [
      'a.py',
      '"""About."""\n⟦|x = np.zeros(3)\n⟧',
      { 'b.py': 'import numpy as np\n' },
      '"""About."""\nimport numpy as np\nx',
    ],
    [
      'p/a.py',
      'from .errors import First\n⟦|raise Second(First)\n⟧',
      { 'p/errors.py': 'class Second: pass\n' },
      'from .errors import First, Second\n',
    ],
    [
      'ui/a.ts',
      'import { a } from "a";\n⟦|wrap(a);\n⟧',
      { 'b.ts': "import { wrap } from './text';\n" },
      'from "a";\nimport { wrap } from "../text";\n',
    ],
    [
      'a.go',
      'package a\n\nimport (\n\t"os"\n)\n\nfunc f() {\n⟦|\tfmt.Println(os.Args)\n⟧}\n',
      {},
      'import (\n\t"fmt"\n\t"os"',
    ],
  ])('a missing import in %s: %j', async (path, marked, files, expected) => {
    expect(await editing(path, marked, { files }).tabs()).toContain(expected);
  });
});

describe("the editor's diagnostics", () => {
  test('name an import that the text alone does not show to be missing', async () => {
    const user = editing('a.ts', 'let a = 1;\n⟦|let b: Shape;\n⟧', {
      files: { 'shapes.ts': 'export interface Shape {}\n' },
    });
    expect(await user.tab()).toMatch(/no other place/);
    expect(await user.tab({ problems: [{ line: 1, message: "Cannot find name 'Shape'." }] })).toMatch(
      /^import { Shape } from '.\/shapes';\n/,
    );
  });

  test('lead the model to a line that no rule has a text for', async () => {
    const generator = model(0.9, '+draw(2, 1);\n');
    const user = editing('a.ts', 'function draw(⟦x, y|y, x⟧) {}\n\ndraw(1, 2);\n', { generator });
    expect(await user.tab()).toMatch(/no other place/);
    expect(await user.tab({ problems: [{ line: 2, message: 'wrong type' }] })).toContain('draw(2, 1);');
  });
});

describe('nothing is offered', () => {
  const PATTERN = '⟦var|const⟧ a = require("a");\nvar b = require("b");\n';
  test.each([
    ['without a change', 'a.py', 'a = 1\n', undefined, /no change/],
    ['while new code is written', 'a.py', 'a = f(1)\nb = f(2)\n⟦|c = f(3)\n⟧', undefined, /no other place/],
    ['in the middle of an edit', 'a.js', 'f(⟦a)|a, (⟧;\nf(a);\n', undefined, /not finished/],
    ['where the model finds it unlikely', 'a.js', PATTERN, model(1e-4), /unsure/],
    ['that changes only spaces', 'a.js', PATTERN, model(0.99, '+var b=require("b");\n'), /unsure/],
    ['that breaks the syntax', 'a.js', PATTERN, model(0.99, '+const b = require("b";\n'), /unsure/],
    ['in a secret file', '.env', '⟦A|B⟧=1\nC=$A\n', undefined, /secrets/],
    ['in an excluded file', 'private.py', RENAME, undefined, /exclude/],
    [
      'on a line with a credential',
      'a.py',
      `⟦key|token⟧ = 1\nuse(key, "ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}")\n`,
      undefined,
      /no other place/,
    ],
  ])('%s', async (_, path, marked, generator, reason) =>
    expect(await editing(path, marked, { generator }).tab()).toMatch(reason),
  );

  test('that takes the last edit back', async () => {
    const user = editing('a.py', 'use(⟦first|second⟧)\nx = 1\nuse(⟦second|first⟧)\n');
    expect((await user.predict()).outcome).toBe('none');
  });

  test('that was refused', async () => {
    const user = editing('a.py', RENAME);
    const { edit } = await user.predict();
    expect([edit.line, (await user.predict({ refused: [edit] })).edit.line]).toEqual([3, 4]);
  });
});

test('an edit that was prepared needs no model', async () => {
  const user = editing('a.py', RENAME);
  await user.prepare((await user.predict()).edit);
  const { length } = user.generator.prompts;
  await user.tab();
  expect([(await user.predict()).edit.now, user.generator.prompts.length]).toEqual([['    return total'], length]);
});

test('the parts of an edit are the tokens that change', async () => {
  const { edit } = await editing('a.py', '⟦n|size⟧ = 1\nn = n + 1\n').predict();
  expect(edit.parts.map(({ start, end, text }) => [start.character, end.character, text])).toEqual([
    [0, 1, 'size'],
    [4, 5, 'size'],
  ]);
  expect(edit.end).toEqual({ line: 0, character: 11 });
});

test.each([
  ['a.py', '⟦name|title⟧ = 1\nprint(user.name, name)\n', 'print(user.name, title)'],
  [
    'a.py',
    '⟦size|width⟧ = 1\ndef f(size):\n    return size\ndef g():\n    global size\n    size = 2\n',
    'f(size):\n    return size\ndef g():\n    global width\n    width = 2',
  ],
  [
    'a.py',
    '⟦count|total⟧ = 1\nf(\n    count=count,\n)\nx = {count: 4 // count}\n',
    'count=total,\n)\nx = {total: 4 // total}',
  ],
  [
    'a.js',
    'let ⟦count|total⟧ = 1;\nfunction f() {\n  count = 2;\n  g({ count: count });\n  return { a, count };\n}\n',
    'total = 2;\n  g({ count: total });\n  return { a, count: total };',
  ],
])('a rename in %s changes nothing that only has the same name: %j', async (path, marked, expected) => {
  expect(await editing(path, marked).tabs()).toContain(expected);
});

test("in another file a rename follows the module's name", async () => {
  const files = { 'b.py': 'import a as lib\n\nprint(lib.limit, other.limit)\n' };
  expect(await editing('a.py', '⟦limit|ceiling⟧ = 3\n', { files }).tabs()).toContain('print(lib.ceiling, other.limit)');
});

test.each([
  ['a.py', 'x = 1\n⟦|t = open(x)\n⟧', { 'db.py': 'def open(): pass\n' }],
  ['a.ts', 'class A {\n⟦|  parse(text) {}\n⟧}\n', { 'p.ts': 'export function parse() {}\n' }],
  ['a.go', 'package a\n\nfunc f() {\n⟦|\tlog.Info()\n⟧}\n', { 'b.go': 'package a\n\nvar log = 1\n' }],
])('no import is offered in %s for a name that is there: %j', async (path, marked, files) => {
  expect((await editing(path, marked, { files }).predict()).outcome).toBe('none');
});

test.each([
  ['from util import a  # noqa\n⟦|helper(a)\n⟧', '# noqa\nfrom util import helper\n'],
  ["'''\nAbout.\n'''\n⟦|json.dumps(1)\n⟧", "'''\nimport json\njson"],
  ['import os\n⟦|json.dumps(os)\n⟧import sys\n', 'import os\nimport json\n'],
])('an import lands in code, above its use: %j', async (marked, expected) => {
  expect(await editing('a.py', marked, { files: { 'util.py': 'def helper(): pass\n' } }).tabs()).toContain(expected);
});

test('no long line and no line of a key reaches the prompt', async () => {
  const key = (seed) => `MIIE${seed.repeat(20)}`;
  const checked = (name, line) => `${line}\n⟦|check(1);\n⟧${name}();${'\n'.repeat(5)}`;
  const users = [
    editing('a.py', `KEY = """\n⟦${key('a1B')}|${key('c2D')}⟧\n"""\n${RENAME}`),
    editing(
      'a.js',
      `${checked('run', `const DATA = "${'x '.repeat(9000)}";`)}${checked('run', 'start();').repeat(2)}start();\nrun();\n`,
    ),
  ];
  for (const { predict, generator } of users) {
    expect((await predict()).outcome).toBe('suggested');
    expect(generator.prompts.join()).not.toMatch(/MIIE|DATA/);
  }
});

test("a server that gives no probability is followed only where it writes the rule's text", async () => {
  const marked = '⟦var|const⟧ a = require("a");\nvar b = require("b");\n';
  expect(await editing('a.js', marked, { generator: model(1) }).tab()).toContain('const b');
  expect(await editing('a.js', marked, { generator: model(1, '+const b = 1;\n') }).tab()).toMatch(/unsure/);
});
