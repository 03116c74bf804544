import { describe, expect, test } from 'vitest';
import { noStats } from '../../extension/completion/generator';
import { applied, linesOf } from '../../extension/documents/history/hunks';
import { logOfVersions } from '../../extension/documents/history/versions';
import { examplesIn } from '../../extension/edits/history/examples';
import { searchFor } from '../../extension/edits/ranking/search';
import { siblingPlaces } from '../../extension/edits/sources/sibling';
import { loadGrammar } from '../../extension/syntax/grammars';
import { editing, modelWriting } from '../support/next-edit';

/** `⟦old|new⟧` is the user's change, and `«old|new»` what has to follow. Gives the text after each place's draft, and the expected one. */
async function followed(path, marked) {
  const sideOf = (text, marks, side) => text.replace(new RegExp(`${marks[0]}([^]*?)\\|([^]*?)${marks[1]}`, 'g'), side);
  const versions = ['$1', '$2'].map((side) => sideOf(sideOf(marked, '«»', '$1'), '⟦⟧', side));
  const file = { path, lines: linesOf(versions[1]) };
  await loadGrammar(file);
  const { edits } = logOfVersions(path, versions);
  const { listChanges } = searchFor({ file, line: 0, edits }, examplesIn(edits), () => file);
  const places = listChanges.flatMap((change) => siblingPlaces(change, file));
  return [places.reduceRight(applied, file.lines).join('\n'), sideOf(sideOf(marked, '«»', '$2'), '⟦⟧', '$2')];
}

test.each([
  [
    'a variant reaches the match',
    'a.rs',
    'enum Colour {\n    Red,\n    Green,\n⟦|    DarkBlue,\n⟧}\nfn f(c: Colour) -> &str {\n    match c {\n        Colour::Red => "red",\n        Colour::Green => "green",\n«|        Colour::DarkBlue => "dark_blue",\n»    }\n}\n',
  ],
  [
    'a constant reaches the switch, before its default',
    'a.go',
    'package a\n\nconst (\n\tOpen = iota\n\tShut\n⟦|\tAjar\n⟧)\n\nfunc f(s int) string {\n\tswitch s {\n\tcase Open:\n\t\treturn "open"\n\tcase Shut:\n\t\treturn "shut"\n«|\tcase Ajar:\n\t\treturn "ajar"\n»\tdefault:\n\t\treturn ""\n\t}\n}\n',
  ],
  [
    'a parameter reaches the constructor',
    'a.py',
    'class A:\n    def __init__(self, name, size⟦|, colour⟧):\n        self.name = name\n        self._size = size  # in bytes\n«|        self._colour = colour\n»',
  ],
  [
    'a second parameter does too',
    'a.py',
    'class A:\n    def __init__(self, name⟦|, size⟧):\n        super().__init__()\n        self.name = name\n«|        self.size = size\n»',
  ],
  [
    'a field reaches the parameters, the assignments and the getters, with its type',
    'A.java',
    'class A {\n  private int width;\n  private int height;\n⟦|  private long maxDepth;\n⟧\n  A(int width, int height«|, long maxDepth») {\n    this.width = width;\n    this.height = height;\n«|    this.maxDepth = maxDepth;\n»  }\n\n  int getWidth() {\n    return width;\n  }\n\n  /** Tall. */\n  int getHeight() {\n    return height;\n  }\n«|\n  long getMaxDepth() {\n    return maxDepth;\n  }\n»}\n',
  ],
  [
    "an interface's method reaches its implementation",
    'a.ts',
    'interface Door {\n  open(): void;\n  close(): void;\n⟦|  lock(): void;\n⟧}\nclass Logged implements Door {\n  open(): void {\n    this.door.open();\n  }\n\n  close(): void {\n    this.door.close();\n  }\n«|\n  lock(): void {\n    this.door.lock();\n  }\n»}\n',
  ],
  [
    'a function reaches the exports',
    'a.js',
    'function read() {}\n\nfunction write() {}\n⟦|\nfunction flush() {}\n⟧\nmodule.exports = { read, write«|, flush» };\n',
  ],
  [
    'an option that follows a last row without a comma reaches a table, in its spelling',
    'a.js',
    'const options = [\n  "max-size",\n  "min-size",\n  "depth"⟦|,\n  "line-width"⟧\n];\nconst defaults = {\n  maxSize: 0,\n  depth: 0,\n«|  lineWidth: 0,\n»  minSize: 0\n};\n',
  ],
  [
    'a first variant goes first',
    'a.c',
    'enum colour {\n⟦|  COLOUR_NONE,\n⟧  COLOUR_RED,\n  COLOUR_GREEN,\n};\nconst char *names[] = {«|"none", »"red", "green"};\n',
  ],
  [
    'a property reaches the initializer',
    'a.cs',
    'class P {\n  public int X { get; set; }\n  public int Y { get; set; }\n⟦|  public int Z { get; set; }\n⟧  P Copy() => new P {\n    X = X,\n    Y = Y«|,\n    Z = Z»\n  };\n}\n',
  ],
  [
    'an entry reaches a when',
    'a.kt',
    'enum class S { ON, OFF⟦|, AUTO⟧ }\nfun f(s: S) = when (s) {\n    S.ON -> on()\n    S.OFF -> off()\n«|    S.AUTO -> auto()\n»}\n',
  ],
  [
    'a keyword reaches the initializer',
    'a.rb',
    'class A\n  def initialize(host:, port:⟦|, user:⟧)\n    @host = host\n    @port = port\n«|    @user = user\n»  end\nend\n',
  ],
  [
    'a case reaches a match',
    'a.php',
    "<?php\nenum S {\n  case On;\n  case Off;\n⟦|  case Auto;\n⟧}\n$x = match ($s) {\n  S::On => 'on',\n  S::Off => 'off',\n«|  S::Auto => 'auto',\n»};\n",
  ],
  [
    'a removed variant loses its arm',
    'a.rs',
    'enum C {\n    Red,\n⟦    Green,\n|⟧    Blue,\n}\nfn f(c: C) -> u8 {\n    match c {\n        C::Red => 1,\n«        // Grass.\n        C::Green => {\n            2\n        }\n|»        C::Blue => 3,\n    }\n}\n',
  ],
  [
    'a removed field loses its last place in each list',
    'a.ts',
    'interface A {\n  host: string;\n⟦  port: number;\n|⟧}\nconst a = {\n  host: "h", // local\n«  port: 1, // low\n|»};\nconst keys = ["host"«, "port"|»];\n',
  ],
  ['a keyword reaches a call', 'a.py', 'class A:\n    w: int\n    h: int\n⟦|    d: int\n⟧A(w=w, h=h«|, d=d»)\n'],
  [
    'a case with a jump reaches a switch',
    'a.c',
    'enum C { RED, GREEN⟦|, BLUE⟧ };\nvoid f(enum C c) {\nswitch (c) {\ncase RED: red(); break;\ncase GREEN: green(); break;\n«|case BLUE: blue(); break;\n»default: g();\n}\n}\n',
  ],
  ['nothing follows where the list has it already', 'a.py', 'def f(a, b⟦|, c⟧):\n    use(a)\n    use(b)\n    use(c)\n'],
  ['nor from a comment', 'a.py', '# red\n# green\nA = [\n    "red",\n    "green",\n⟦|    "blue",\n⟧]\n'],
])('%s, in %s', async (_, path, marked) => {
  const [text, expected] = await followed(path, marked);
  expect(text).toBe(expected);
});

describe('nothing is offered that would change what working code does', () => {
  const BOX = 'interface Box {\n  width: number;\n  height: number;\n  depth: number;\n}\n';
  const FIELD = 'class A:\n    width: int\n    height: int\n⟦|    depth: int\n⟧def f(a):\n';
  const cases = (green) => `switch (c) {\ncase RED:\nreturn 1;\ncase GREEN:\n${green}case BLUE:\nreturn 2;\n}\n`;
  test.each([
    ['a use goes', 'a.ts', `${BOX}function f(b: Box) {\n  log(b.width);\n  log(b.height);\n⟦  log(b.depth);\n|⟧}\n`],
    ['a keyword goes', 'a.py', 'def make(w, h, depth=1):\n    return 1\na = make(w=1, h=2⟦, depth=3|⟧)\n'],
    [
      'an export goes',
      'a.py',
      '__all__ = ["a", "b"⟦, "c"|⟧]\ndef a():\n    pass\ndef b():\n    pass\ndef c():\n    pass\n',
    ],
    [
      'a like name is in use',
      'a.ts',
      'enum C { Red, Green⟦, Blue|⟧ }\nlet blue = 1;\nlet red = 2;\nlet green = 3;\nuse(blue);\n',
    ],
    ['a case is fallen into', 'a.c', `enum C { RED, GREEN⟦, BLUE|⟧ };\nint f(enum C c) {\n${cases('')}}\n`],
    [
      'a case is fallen into',
      'A.java',
      `class A {\nenum C { RED, GREEN⟦, BLUE|⟧ }\nint f(C c) {\n${cases('g();\n')}}\n}\n`,
    ],
    ['a case falls through', 'a.ts', `enum C { RED, GREEN, ⟦|PINK, ⟧BLUE }\nfunction f(c) {\n${cases('g();\n')}}\n`],
    [
      'an arm has other patterns',
      'a.rs',
      'enum C { Red, Green⟦, Blue|⟧ }\nfn f(c: C) -> u8 {\nmatch c {\nC::Red => 1,\nC::Green => 2,\nC::Blue | _ => 3,\n}\n}\n',
    ],
    [
      'a branch has an else',
      'a.py',
      'class C:\n    RED = 1\n    BLUE = 2\n⟦    PINK = 3\n|⟧if c == C.RED:\n    a()\nif c == C.BLUE:\n    b()\nif c == C.PINK:\n    p()\nelse:\n    e()\n',
    ],
    ['a tuple is unpacked', 'a.py', `${FIELD}    w, h = a.width, a.height\n`],
    ['a tuple is returned', 'a.py', `${FIELD}    return (a.width, a.height)\n`],
    ['arguments go by position', 'a.py', `${FIELD}    return pow(a.width, a.height)\n`],
    [
      'only a part of a change fits',
      'a.py',
      'def a():\n⟦    f = open(a)\n    x = f.read()\n    f.close()|    with open(a) as f:\n        x = f.read()⟧\n\ndef b():\n    f = open(b, "rb")\n    y = f.read(10)\n    f.close()\n',
    ],
  ])('%s, in %s', async (name, path, marked) => {
    const score = async () => ({ probability: 0.9, finish: 'length', stats: noStats() });
    const { edit } = await editing(path, marked, { generator: { ...modelWriting(), score } }).predict();
    if (name.includes('part')) expect(edit?.newLines).not.toEqual([]);
    else expect(edit).toBeUndefined();
  });
});

test.each([
  ['py', (more) => `import os\nimport re\n${more}import sys\n`, 'import random\n'],
  ['go', (more) => `package a\n\nimport (\n\t"fmt"\n\t"io"\n${more}\t"time"\n)\n`, '\t"os"\n'],
  ['rs', (more) => `use std::fmt;\nuse std::io;\n${more}use std::time;\n`, 'use std::mem;\n'],
  ['ts', (more) => `import { one, two${more} } from './c';\n`, ', three'],
  ['java', (more) => `import a.List;\nimport a.Map;\n${more}import a.Set;\n`, 'import a.Queue;\n'],
])("a new import is not carried to another file's imports, in .%s", async (type, textOf, added) => {
  const [file, other] = [
    ['a', added],
    ['b', ''],
  ].map(([name, more]) => ({ path: `${name}.${type}`, lines: linesOf(textOf(more)) }));
  await loadGrammar(file);
  const { edits } = logOfVersions(file.path, [textOf(''), textOf(added)]);
  const [change] = searchFor({ file, line: 0, edits }, examplesIn(edits), () => file).listChanges;
  expect(siblingPlaces({ ...change, isImport: false }, other)).toHaveLength(1);
  expect(siblingPlaces(change, other)).toEqual([]);
});
