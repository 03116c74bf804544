import { expect, test } from 'vitest';
import { editing, modelWriting } from '../support/next-edit';

/** `⟦old|new⟧` is the user's change, and `«old|new»` what has to follow. */
const sideOf = (text, side) => text.replace(/«([^|»]*)\|([^»]*)»/g, side);
const resultOf = (text) => sideOf(text, '$2').replace(/⟦[^|]*\|([^⟧]*)⟧/g, '$1');

test.each([
  [
    'a new last parameter',
    'a.py',
    'def load(path⟦|, mode⟧):\n    pass\n\nfirst = load("a"«|, mode»)\nprint(load(join(b, c)«|, mode»), o.load(1))\n',
  ],
  [
    'one before a keyword',
    'a.py',
    'def box(w, ⟦|depth, ⟧h):\n    return w\n\ndef f(w, depth):\n    return box(w, «|depth, »h=2)\n',
  ],
  ['one after a keyword', 'a.py', 'def box(w, h⟦|, depth⟧):\n    pass\n\nbox(1, h=2«|, depth=depth»)\n'],
  ['an optional one, which no call needs', 'a.py', 'def box(w⟦|, h=1⟧):\n    pass\n\nbox(1)\nbox(2)\n'],
  ["a constructor's", 'a.py', 'class A:\n    def __init__(self, ⟦|n, ⟧m):\n        pass\n\nA(«|n, »1)\n'],
  ['a wrapped call', 'a.ts', 'function f(a: A, ⟦|b: B, ⟧c: C) {}\n\nf(\n  1,\n«|  b,\n»  3,\n);\n'],
  [
    'a wrapped list of parameters',
    'a.py',
    'def f(\n    a,\n⟦    b,\n|⟧):\n    pass\n\nf(\n    1,\n«    2,\n|»)\nf(1«, b=2|»)\n',
  ],
  ['a lost one', 'a.js', 'function load(path, ⟦mode, |⟧size) {}\n\nload("a", «f(1, 2), |»3);\nload(...all);\n'],
  ['two that change places', 'a.ts', 'function draw(⟦x, y|y, x⟧) {}\n\ndraw(«1, 2|2, 1»);\n'],
  [
    'a first one',
    'a.go',
    'package a\n\nfunc load(⟦|ctx context.Context, ⟧path string) {}\n\nfunc main() {\n\tload(«|ctx, »"a")\n}\n',
  ],
  ["a method's", 'a.rs', 'struct T;\nimpl T {\n    fn f(&self⟦|, n: u8⟧) {}\n    fn g(&self) { self.f(«|n»); }\n}\n'],
  ['a typed one', 'A.java', 'class A {\n  A(int a⟦|, int b⟧) {}\n  A f() { return new A(1«|, b»); }\n}\n'],
  ['a typed one', 'a.cs', 'class A {\n  void F(⟦int a, |⟧int b) {}\n  void G() { F(«1, |»b: 2); }\n}\n'],
  ['a typed one', 'a.cpp', 'int f(int a⟦|, char *b⟧) { return a; }\nint g() { return f(1«|, b»); }\n'],
  ['a marked one', 'a.php', '<?php\nfunction f($a⟦|, $b⟧) {}\nf(1«|, $b»);\n'],
  ['a plain one', 'a.rb', 'def f(a⟦|, b⟧)\nend\nf(1«|, b»)\n'],
  ['a typed one', 'a.kt', 'fun f(⟦|a: Int, ⟧b: Int) = b\nval x = f(«|a, »2)\n'],
  ['more calls than the log holds', 'a.py', `def f(⟦a, b|b, a⟧):\n    pass\n\n${'f(«1, 2|2, 1»)\n'.repeat(30)}`],
  ['several on a line', 'a.py', 'def f(a⟦, b|⟧):\n    pass\n\nprint(f(f(1«, 2|»)«, 3|»), f(4«, 5|»))\n'],
  ['after an edit in the body', 'a.py', 'def f(a⟦, b|⟧):\n    x = 1\n    return a⟦ + b|⟧\n\nf(1«, 2|»)\n'],
  ['a mark between the parameters', 'a.py', 'def f(a, /, ⟦b, |⟧c=1):\n    pass\n\nf(1, «2, |»3)\n'],
  [
    'a receiver that is passed by hand',
    'a.py',
    'class A:\n    def g(self, ⟦x, |⟧y=0):\n        pass\n\nA.g(a, 1)\nA().g(«1|»)\n',
  ],
  ['a keyword', 'a.rb', 'def f(a⟦|, mode:⟧)\nend\nf(1«|, mode: mode»)\n'],
  ['one before a shorthand', 'a.rb', 'def f(x, ⟦y = 0, |⟧a: 1)\nend\nf(1, a:)\nf(1, «2, |»a:)\n'],
  [
    "none, where one call's results are all the arguments",
    'a.go',
    'package a\n\nfunc f(⟦a int, |⟧b ...int) {}\n\nfunc g() {\n\tf(two())\n\tf(«one(), |»2)\n}\n',
  ],
  ['a rest', 'a.cs', 'class A {\n  void F(⟦int a, |⟧params int[] b) {}\n  void G() { F(«1, |»2, 3); }\n}\n'],
  ['two that change places', 'a.rs', 'fn f(⟦a: u8, b: u8|b: u8, a: u8⟧, c: u8) {}\nfn g() { f(«1, 2|2, 1», 3); }\n'],
  ['none, where names became a pattern', 'a.ts', 'function f(⟦a, b|{ a, b }: O⟧) {}\nf(1, 2);\n'],
  ['none, where one name went and another came', 'a.py', 'def f(⟦a, b|x, b, c=1⟧):\n    pass\n\nf(1, 2)\n'],
  ['none, where the arguments have names', 'a.php', '<?php\nfunction f(⟦$a, |⟧$b) {}\nf(b: 2, a: 1);\n'],
])('the calls follow: %s, in %s', async (_, path, marked) => {
  const user = editing(path, sideOf(marked, '$1'), { generator: modelWriting(resultOf(marked)) });
  expect(await user.tabs()).toBe(resultOf(marked));
});

test('the model may choose the new value, but cannot move the others', async () => {
  const tabWith = (own) =>
    editing('a.py', 'def f(a⟦|, b⟧):\n    pass\n\nf(1)\n', { generator: modelWriting('', { own }) }).tab();
  expect(await tabWith('+f(1, None)\n')).toContain('f(1, None)');
  expect(await tabWith('+f(None, 1)\n')).toMatch(/unsure/);
});
