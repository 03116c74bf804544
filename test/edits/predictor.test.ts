import { describe, expect, test } from 'vitest';
import { generatorOn, writing } from '../remote/stand-in';
import { editing, modelWriting } from '../support/next-edit';

const RENAME =
  'def f(rows):\n    ⟦count|total⟧ = 0\n    for row in rows:\n        count += row.count\n    return count\n';

describe('Tab after Tab finishes', () => {
  const connecting = (begin) =>
    ['a', 'b', 'c'].map((name) => `def ${name}():\n    conn = connect()\n${begin(name)}    run(conn)\n`).join('\n');
  test.each([
    [
      'a pattern',
      'a.js',
      '⟦var|const⟧ a = require("a");\nvar b = require("b");\nvar c = require("c");\n',
      'const a = require("a");\nconst b = require("b");\nconst c = require("c");\n',
    ],
    [
      'a deletion',
      'a.py',
      'a()\n⟦print("debug")\n|⟧b()\n⟦print("debug")\n|⟧c()\nprint("debug")\nd()\n',
      'a()\nb()\nc()\nd()\n',
    ],
    [
      'an insertion',
      'a.py',
      connecting((name) => (name === 'c' ? '' : '⟦|    conn.begin()\n⟧')),
      connecting(() => '    conn.begin()\n'),
    ],
    [
      'an argument in the middle',
      'a.py',
      'f(a, ⟦|mode, ⟧1)\nf(b, ⟦|mode, ⟧2)\nf(c, 3)\n',
      'f(a, mode, 1)\nf(b, mode, 2)\nf(c, mode, 3)\n',
    ],
    [
      'the use of another function, once it was done twice',
      'a.py',
      'def show(x):\n    log(x)\n\n⟦show|print⟧(1)\n⟦show|print⟧(2)\nshow(3)\n',
      'def show(x):\n    log(x)\n\nprint(1)\nprint(2)\nprint(3)\n',
    ],
  ])('%s', async (_, path, marked, expected) =>
    expect(await editing(path, marked, { generator: modelWriting(expected) }).tabs()).toBe(expected),
  );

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
      '"""About."""\nimport numpy as np\n\nx',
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
    [
      'a.py',
      'from shop import (\n    cart,\n)\n\nx = ⟦1|price(2)⟧',
      { 'b.py': 'from shop import price\n' },
      '(\n    cart,\n    price,\n)\n\nx',
    ],
    [
      'a.ts',
      "import {\n  a,\n  b\n} from 'm';\n⟦|c(a, b);\n⟧",
      { 'b.ts': "import { c } from 'm';\n" },
      "{\n  a,\n  b,\n  c\n} from 'm';\nc(",
    ],
    [
      'a.py',
      '⟦|@dataclass\n⟧class A:\n    x: int\n',
      { 'b.py': 'from dataclasses import dataclass\n' },
      'from dataclasses import dataclass\n\n@dataclass',
    ],
    ['a.go', 'package a\n\nfunc f() {\n⟦|\tfmt.Println()\n⟧}\n', {}, 'package a\n\nimport "fmt"\n\nfunc'],
    [
      'A.java',
      'package a;\n\nclass A {\n⟦|  Object o = new ArrayList<>();\n⟧}\n',
      { 'B.java': 'import java.util.ArrayList;\n' },
      'package a;\n\nimport java.util.ArrayList;\n\nclass',
    ],
    [
      'a.rs',
      'use std::fs;\n\nfn f() {\n⟦|    HashMap::new();\n⟧}\n',
      { 'b.rs': 'use std::collections::HashMap;\n' },
      'use std::fs;\nuse std::collections::HashMap;\n\n',
    ],
    [
      'a.php',
      '<?php\nnamespace A;\n\n⟦|Cart::make();\n⟧',
      { 'b.php': '<?php\nuse Shop\\Cart;\n' },
      'namespace A;\n\nuse Shop\\Cart;\n',
    ],
    [
      'a.cjs',
      '⟦|express();\n⟧',
      { 'b.js': "const express = require('express');\n" },
      "const express = require('express');\n\n",
    ],
    [
      'a.mjs',
      '⟦|express();\n⟧',
      { 'b.js': "const express = require('express');\n" },
      "import express from 'express';\n\n",
    ],
    [
      'a.js',
      "const y = require('y')\n  .usage();\n⟦|z(y);\n⟧",
      { 'b.js': "const z = require('z');\n" },
      ".usage();\nconst z = require('z')",
    ],
  ])('a missing import in %s: %j', async (path, marked, files, expected) => {
    expect(await editing(path, marked, { files }).tabs()).toContain(expected);
  });
});

describe('a change of several lines is made at its twin, in one edit', () => {
  const reading = (name, body) => `def ${name}(path):\n${body}    return parse(${name}_text)\n\n`;
  test.each([
    [
      'lines are replaced',
      (name) => `    f = open(path)\n    ${name}_text = f.read()\n    f.close()\n`,
      (name) => `    with open(path) as f:\n        ${name}_text = f.read()\n`,
    ],
    [
      'a line is split',
      (name) => `    ${name}_text = read(path, mode="r", errors="strict")\n`,
      (name) => `    ${name}_text = read(\n        path,\n        mode="rb",\n    )\n`,
    ],
    [
      'lines are joined',
      (name) => `    ${name}_text = read(\n        path,\n        mode="rb",\n    )\n`,
      (name) => `    ${name}_text = read(path)\n`,
    ],
  ])('%s', async (_, before, after) => {
    const marked = reading('config', `⟦${before('config')}|${after('config')}⟧`) + reading('theme', before('theme'));
    const expected = reading('config', after('config')) + reading('theme', after('theme'));
    expect(await editing('a.py', marked, { generator: modelWriting(expected) }).tab()).toBe(expected);
  });

  test('but not where that drops a definition that is used', async () => {
    const body = '    f = open(path)\n    text = f.read()\n';
    const marked = `def a(path):\n⟦${body}|    text = slurp(path)\n⟧\ndef b(path):\n${body}    f.close()\n`;
    const { edit } = await editing('a.py', marked, { generator: modelWriting('    text = slurp(path)') }).predict();
    expect(edit?.oldLines ?? []).not.toContain('    f = open(path)');
  });
});

describe('what is added beside its siblings', () => {
  const ENUM = 'export enum Unit {\n  Day,\n  Hour,\n⟦|  Minute,\n⟧}\n';
  const table = (more = '') =>
    `import { Unit } from './a';\n\nexport const SECONDS = {\n  [Unit.Day]: 86400,\n  [Unit.Hour]: 3600,\n${more}};\n`;
  const withTable = (own) =>
    editing('a.ts', ENUM, { files: { 'b.ts': table() }, generator: modelWriting('', { own }) });

  test("gets the entry that the model writes, in another file, with the change and the siblings' entries in its prompt", async () => {
    const user = withTable('+  [Unit.Minute]: 60,\n');
    expect(await user.tabs()).toBe(table('  [Unit.Minute]: 60,\n'));
    expect(user.generator.prompts[1]).toMatch(/\+ {2}Minute,\n@@ same change\n.*Day.*\n.*Hour.*\n\+$/);
  });

  test("counts a switch's first case among the siblings", async () => {
    const marked =
      'package a\nconst (\n\tOpen = iota\n\tShut\n⟦|\tAjar\n⟧)\nfunc f(s int) {\n\tswitch s {\n\tcase Open:\n\t\topen()\n\tcase Shut:\n\t\tshut()\n\t}\n}\n';
    const generator = modelWriting('\tcase Ajar:\n\t\tajar()');
    expect(await editing('a.go', marked, { generator }).tab()).toContain('shut()\n\tcase Ajar:\n\t\tajar()\n');
  });

  test.each([
    [0.35, /Unit.Minute\]: 3600/],
    [0.2, /unsure/],
  ])("with a probability of %s for the sibling's entry, gives %s", async (probability, expected) => {
    const generator = modelWriting('  [Unit.Minute]: 3600,', { probability });
    expect(await editing('a.ts', ENUM, { files: { 'b.ts': table() }, generator }).tab()).toMatch(expected);
  });

  test('is the same when it is typed on a line that Enter made', async () => {
    const generator = modelWriting('', { own: '+  [Unit.Minute]: 60,\n' });
    const marked = ENUM.replace('⟦|  Minute,\n⟧', '  ⟦|Minute,⟧\n');
    await editing('a.ts', marked, { files: { 'b.ts': table() }, generator }).tab();
    expect(generator.prompts[0]).toContain('@@ change\n   Day,\n   Hour,\n+  Minute,\n@@ same change');
  });

  test('gets none that is for something else', async () =>
    expect(await withTable('+  [Unit.Week]: 604800,\n').tab()).toMatch(/unsure/));

  test('loses its entry when it is removed again', async () => {
    const files = { 'b.ts': table('  [Unit.Minute]: 60,\n') };
    expect(await editing('a.ts', ENUM.replace('|  Minute,\n', '  Minute,\n|'), { files }).tabs()).toBe(table());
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
    const generator = modelWriting('', { own: '+draw([1]);\n' });
    const user = editing('a.ts', 'function draw(x: number⟦|[]⟧) {}\n\ndraw(1);\n', { generator });
    expect(await user.tab()).toMatch(/no other place/);
    expect(await user.tab({ problems: [{ line: 2, message: 'wrong type' }] })).toContain('draw([1]);');
    expect(generator.prompts.at(-1)).toMatch(/to fix: wrong type\n-draw\(1\);\n\+$/);
  });

  test('tell it no folder, and it may not blank the line', async () => {
    const generator = modelWriting('', { own: '+\n' });
    const user = editing('a.ts', 'function draw(x: number⟦|[]⟧) {}\n\ndraw(1);\n', { generator });
    const message = 'import("/home/a b/src/t").T is not C:\\work\\u.ts, nor /srv/v.ts';
    expect(await user.tab({ problems: [{ line: 2, message }] })).toMatch(/unsure/);
    expect(generator.prompts.at(-1)).toContain('to fix: import("t").T is not u.ts, nor v.ts\n');
  });

  test('lead it to a line that names nothing of the change only if the problem is new', async () => {
    const generator = modelWriting('', { own: '+const b: string = a;\n' });
    const user = editing('a.ts', 'const a = ⟦1|"1"⟧;\n\n\nconst b: number = a;\n', { generator });
    const problem = { line: 3, message: 'no number' };
    expect(await user.tab({ problems: [problem] })).not.toContain('string');
    expect(await user.tab({ problems: [{ ...problem, isNew: true }] })).toContain('const b: string = a;');
  });
});

describe('nothing is offered', () => {
  const PATTERN = '⟦var|const⟧ a = require("a");\nvar b = require("b");\n';
  test.each([
    ['without a change', 'a.py', 'a = 1\n', undefined, /no change/],
    ['while new code is written', 'a.py', 'a = f(1)\nb = f(2)\n⟦|c = f(3)\n⟧', undefined, /no other place/],
    ['in the middle of an edit', 'a.js', 'f(⟦a)|a, (⟧;\nf(a);\n', undefined, /not finished/],
    ['where the model finds it unlikely', 'a.js', PATTERN, modelWriting(), /unsure/],
    [
      'that changes only spaces',
      'a.js',
      PATTERN,
      modelWriting('', { probability: 0.99, own: '+var b=require("b");\n' }),
      /unsure/,
    ],
    [
      'that breaks the syntax',
      'a.js',
      PATTERN,
      modelWriting('', { probability: 0.99, own: '+const b = require("b";\n' }),
      /unsure/,
    ],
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
  const lines = ['a', 'b', 'c'].map((name) => `const ${name} = require("${name}");`);
  const marked = lines.join('\n').replaceAll('const', 'var').replace('var', '⟦var|const⟧');
  const user = editing('a.js', marked, { generator: modelWriting(lines.join('\n')) });
  await user.prepare((await user.predict()).edit);
  const { length } = user.generator.prompts;
  await user.tab();
  expect([(await user.predict()).edit.newLines, user.generator.prompts.length]).toEqual([[lines[2]], length]);
});

test('among thousands of like lines the next one is offered, once two are changed', async () => {
  const lines = Array.from(
    { length: 6000 },
    (_, at) => `${at < 2 ? '⟦var|const⟧' : 'var'} a${at} = require("a${at}");`,
  );
  const generator = modelWriting('const a2 = require("a2");');
  const { edit } = await editing('a.js', lines.join('\n'), { generator }).predict();
  expect(edit.line).toBe(2);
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
  ['a.php', '<?php\nuse Mine\\Text as Str;\n⟦|Str::of();\n⟧', { 'b.php': '<?php\nuse Lib\\Str;\n' }],
  ['a.rs', 'use std::io::{self, Read};\nfn f() {\n⟦|    io::stdin();\n⟧}\n', { 'b.rs': 'use tokio::io;\n' }],
  ['a.rs', 'fn f() {\n⟦|    Result::unwrap(x);\n⟧}\n', { 'b.rs': 'use anyhow::Result;\n' }],
  ['a.py', '⟦|Foo()\n⟧', { 'b.py': 'from a import Foo\n' }],
])('no import is offered in %s for a name that is there: %j', async (path, marked, files) => {
  expect((await editing(path, marked, { files }).predict()).outcome).toBe('none');
});

test.each([
  ['from util import a  # noqa\n⟦|helper(a)\n⟧', '# noqa\nfrom util import helper\n'],
  ["'''\nAbout.\n'''\n⟦|json.dumps(1)\n⟧", "'''\nimport json\n\njson"],
  ['import os\n⟦|json.dumps(os)\n⟧import sys\n', 'import os\nimport json\n'],
])('an import lands in code, above its use: %j', async (marked, expected) => {
  expect(await editing('a.py', marked, { files: { 'util.py': 'def helper(): pass\n' } }).tabs()).toContain(expected);
});

test('no long line and no line of a key reaches the prompt', async () => {
  const key = (seed) => `MIIE${seed.repeat(20)}`;
  const checked = (name, line) => `${line}\n⟦|check(1);\n⟧${name}();${'\n'.repeat(5)}`;
  const users = [
    editing('a.py', `KEY = """\n⟦${key('a1B')}|${key('c2D')}⟧\n"""\nf(a⟦|, 1⟧)\nf(b⟦|, 1⟧)\nf(c)\n`, {
      generator: modelWriting('f(c, 1)'),
    }),
    editing(
      'a.js',
      `${checked('run', `const DATA = "${'x '.repeat(9000)}";`)}${checked('run', 'start();').repeat(2)}start();\nrun();\n`,
      { generator: modelWriting('check(1);') },
    ),
  ];
  for (const { predict, generator } of users) {
    expect((await predict()).outcome).toBe('suggested');
    expect(generator.prompts.join()).not.toMatch(/MIIE|DATA/);
  }
});

test("a server that gives no probability is followed only where it writes the rule's text", async () => {
  const marked = '⟦var|const⟧ z = require("z");\n⟦var|const⟧ a = require("a");\nvar b = require("b");\n';
  const server = async (text) => (await generatorOn(writing(text))).generator;
  expect(await editing('a.js', marked, { generator: await server('const b = require("b");\n') }).tab()).toContain(
    'const b',
  );
  expect(await editing('a.js', marked, { generator: await server('const b = 1;\n') }).tab()).toMatch(/unsure/);
});

test('the same line is found behind many nearer ones that only share a word', async () => {
  const body = Array.from({ length: 16 }, (_, at) => `        self.v${at} = cap * ${at} + base\n`).join('');
  const classes = (...heads) =>
    heads.map((head, at) => `class C${at}:\n    def __init__(self, ${head}):\n${body}`).join('\n');
  const [before, after] = ['cap, base', 'cap=CAP, base=BASE'];
  const expected = classes(after, after, after);
  const marked = classes(`⟦${before}|${after}⟧`, `⟦${before}|${after}⟧`, before);
  expect(await editing('a.py', marked, { generator: modelWriting(expected) }).tabs()).toBe(expected);
});
