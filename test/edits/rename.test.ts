import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { noStats } from '../../extension/completion/generator';
import { LANGUAGES, languageOf } from '../../extension/syntax/languages/list';
import { editing } from '../support/next-edit';

/**
 * `⟦old|new⟧` is the user's change, and `«old»` a use that has to follow. `«old|text»` has to become that text. All else has to stay.
 * A case's first file is the user's.
 */
async function expectRenamed(files) {
  const [[path, marked], ...others] = Object.entries(files);
  const to = /\|([^⟧]*)⟧/.exec(marked.slice(marked.indexOf('⟦')))[1];
  const before = (text) => text.replace(/«([^|»]*)[^»]*»/g, '$1');
  const after = (text) => text.replace(/⟦[^⟧]*⟧/g, () => to).replace(/«[^|»]*\|?([^»]*)»/g, (_, own) => own || to);
  const user = editing(path, before(marked), {
    // The model agrees to everything, so scope alone has to keep the rest as it is.
    generator: { score: async () => ({ probability: 0.9, finish: 'length', stats: noStats() }) },
    files: Object.fromEntries(others.map(([name, text]) => [name, before(text)])),
  });
  await user.tabs();
  for (const [name, text] of Object.entries(files)) expect(user.textOf(name), name).toBe(after(text));
}

const PARAMETERS = {
  'a.py': 'def f(⟦n|size⟧):\n    print("n", o.n, g(n=«n»))  # n\n    return f"{«n»} n"\n\ndef g(n):\n    return n\n',
  'a.js':
    "function f(⟦n|size⟧) {\n  log(/'/.test(«n»), o.n, { n: 1 }); // n\n  return `${«n»} n`;\n}\nconst g = (n) => n;\n",
  'a.ts': 'function f(⟦n|size⟧: number) {\n  { const n = 1; use(n); }\n  return { «n|n: size», m: «n» };\n}\n',
  'a.tsx': 'const A = (⟦n|size⟧: number) => (\n  <n n={«n»}>n {«n»}</n>\n);\n',
  'a.go': 'package a\n\nfunc f(⟦n|size⟧ int) T {\n\tif n := «n» + 1; n > 0 {\n\t}\n\treturn T{n: «n»}\n}\n',
  'a.rs':
    'fn f<\'a>(⟦n|size⟧: &\'a str) -> T {\n    println!("{«n»} n {}", «n»);\n    let t = T { «n|n: size» };\n    let n = «n».len();\n    g(n)\n}\n',
  'A.java':
    'class A {\n  int f(int ⟦n|size⟧) {\n    return «n» + this.n + n();\n  }\n  int g(int n) {\n    return n * 2;\n  }\n}\n',
  'a.cs':
    'class A {\n  string F(int ⟦n|size⟧) {\n    return $"{«n»} n" + o.n;\n  }\n  string G(int n) => F(«n»: n);\n}\n',
  'a.c': 'int f(int *⟦n|size⟧) {\n  return *«n» + p->n;\n}\nint g(int n) { return n; }\n',
  'a.cpp': 'int A::f(const T &⟦n|size⟧) {\n  auto g = [&](int n) { return n; };\n  return g(«n».n);\n}\n',
  'a.php': '<?php\nfunction f(⟦$n|$size⟧) {\n  $g = fn($n) => $n;\n  return "«$n» n" . $o->n;\n}\necho $n;\n',
  'a.rb':
    'def hi(⟦who|guest⟧)\n  list.each { |who| p who }\n  p(«who:|who: guest»)\n  puts "Hi #{«who»}, who", o.who\nend\n',
  'a.kt': 'fun f(⟦n|size⟧: Int): String {\n  return "$«n» ${«n» + o.n} n"\n}\nfun g(n: Int) = f(«n» = n)\n',
};

const MEMBERS = {
  'a.py':
    'class A:\n    def __init__(self, name):\n        self.⟦name|title⟧ = name\n\n    def f(self, a: "B", b: A):\n        return self.«name», self.owner.name, a.name, b.«name»\n',
  'a.js':
    'class A {\n  ⟦size|width⟧ = 1;\n  f(o) {\n    return [this.«size», o.size, () => this.«size», function () { this.size; }];\n  }\n}\nnew A().«size»;\n',
  'a.ts':
    'interface A {\n  ⟦size|width⟧: number;\n}\nfunction f({ «size|width: size» }: A, a: A, o): A {\n  return { «size»: size + a.«size» + o.size };\n}\n',
  'a.tsx':
    'class A {\n  ⟦run|start⟧() {}\n}\nclass B extends A {\n  «run»() { super.«run»(); }\n}\nclass C { run() {} }\n',
  'a.go':
    'package a\n\ntype T struct {\n\t⟦n|size⟧ int\n}\n\nfunc (t *T) f(u U) T {\n\treturn T{«n»: t.«n» + u.n}\n}\n',
  'a.rs':
    'struct T {\n    ⟦n|size⟧: u8,\n}\nimpl T {\n    fn n(&self, n: u8) -> T {\n        assert!(self.«n» > self.n(1).m);\n        T { «n|size: n» }\n    }\n}\n',
  'A.java':
    'class A {\n  int ⟦n|size⟧;\n  int f(A a, B b) {\n    return «n» + a.«n» + b.n;\n  }\n  void g(int n) { this.«n» = n; }\n}\n',
  'a.cs':
    'class A {\n  public int ⟦Count|Size⟧ { get; set; }\n  int F(A a, B b) => «Count» + a.«Count» + b.Count + new A { «Count» = 1 }.M;\n}\n',
  'a.c': 'struct Box {\n  int ⟦w|width⟧;\n};\nint area(struct Box *b, struct Other o) {\n  return b->«w» * o.w;\n}\n',
  'a.cpp':
    'struct Box {\n  int ⟦w|width⟧ = 0;\n  int f();\n};\nint Box::f() { return «w»; }\nint area(Box *b) {\n  return b->«w» * 2;\n}\n',
  'a.php':
    '<?php\nclass A {\n  private $⟦size|width⟧;\n  function f($size, $o) {\n    return $this->«size» + $o->size + $size;\n  }\n}\n',
  'a.rb':
    'class A\n  def initialize(size)\n    @⟦size|width⟧ = size\n  end\n  def f\n    @«size» * 2\n  end\nend\nclass B\n  def f\n    @size\n  end\nend\n',
  'a.kt': 'class A(val ⟦size|width⟧: Int) {\n  fun f(a: A, b: B) = «size» + a.«size» + b.size\n}\n',
};

describe.each([
  ["a parameter's", PARAMETERS],
  ["a member's", MEMBERS],
])('%s uses follow, and nothing else does', (_, cases) => {
  test.each(Object.entries(cases))('in %s', (path, marked) => expectRenamed({ [path]: marked }));

  test('in every language that has scopes', () => {
    const covered = new Set(Object.keys(cases).map((path) => languageOf({ path })));
    expect(LANGUAGES.filter((language) => language.scopes && !covered.has(language))).toEqual([]);
  });
});

const rows = (count, row) => Array.from({ length: count }, (_, at) => row(at)).join('');

test.each([
  ['that began at a use', { 'a.ts': 'function f(«size»: number) {\n  log(«size»);\n  return ⟦size|width⟧ * 2;\n}\n' }],
  [
    'however long it is',
    { 'a.py': `⟦acc|total⟧ = []\n${rows(30, (at) => `print(«acc», ${at})\n`)}first = «acc»[0]\n` },
  ],
  [
    'however long it is, from a use',
    { 'a.py': `def f(«acc»):\n    g(⟦acc|total⟧)\n${rows(20, (at) => `    print(«acc», ${at})\n`)}` },
  ],
  [
    'through each assignment',
    { 'a.py': 'def f():\n    ⟦n|size⟧ = 0\n    for «n» in x:\n        «n» += 1\n    return [n for n in «n»]\n' },
  ],
  ['past a docstring', { 'a.py': 'def ⟦load|read⟧(x):\n    """Call load(1)."""\n    return «load»(x)\n' }],
  [
    'into a template',
    {
      'a.vue':
        '<script setup>\nconst ⟦open|shown⟧ = true;\n</script>\n<template>\n  <p v-if="«open»" title="open">open {{ «open» }}</p>\n</template>\n',
    },
  ],
  [
    'into markup',
    {
      'a.svelte':
        '<script>\nlet ⟦open|shown⟧ = true;\n</script>\n{#if «open»}<p title={«open»}>open {«open»}</p>{/if}\n',
    },
  ],
  ['of a name with a combining mark', { 'a.py': '⟦नाम|शीर्षक⟧ = 1\nprint(«नाम», नाम२)\n' }],
  [
    'beside code that does not parse',
    { 'a.js': 'function f(⟦n|size⟧) {\n  return «n»;\n}\nfunction g(n) {\n  if (n\n' },
  ],
  [
    'of a keyword in another file',
    { 'a.py': 'def box(⟦w|width⟧):\n    pass\n', 'b.py': 'from a import box\nbox(«w»=1)\nother(w=1)\n' },
  ],
  [
    'of an imported name, in this file alone',
    { 'a.py': 'from b import ⟦old|new⟧\n«old»()\n', 'b.py': 'def old(): pass\ndef new(): pass\n' },
  ],
  [
    'through a module that passes it on',
    {
      'a.ts': 'export const ⟦n|size⟧ = 1;\n',
      'b.ts': "export { «n» } from './a';\n",
      'c.ts': "import { «n» as m } from './b';\nconst n = m;\n",
    },
  ],
  [
    'into a component that imports it',
    {
      'a.ts': 'export const ⟦n|size⟧ = 1;\n',
      'b.vue': "<script setup>\nimport { «n» } from './a';\n</script>\n<p>{{ «n» }}</p>\n",
    },
  ],
  [
    'across a package',
    {
      'a.go': 'package a\n\nfunc ⟦Load|Read⟧() {}\n',
      'b.go': 'package a\n\nvar x = «Load»\n',
      'go.mod': 'module m\n',
      'c/c.go': 'package c\n\nimport "m"\n\nvar y, z = m.«Load», o.Load\n',
    },
  ],
  [
    'across a crate',
    {
      'src/a.rs': 'pub fn ⟦load|read⟧() {}\n',
      'src/lib.rs': 'mod a;\nuse crate::a::«load»;\nfn f() { «load»(); a::«load»(); b::load(); }\n',
    },
  ],
  [
    'of a class, to its constructor and its importers',
    {
      'p/A.java': 'package p;\nclass ⟦A|B⟧ {\n  «A»() {}\n}\n',
      'q/C.java': 'package q;\nimport p.«A»;\nclass C { «A» a = new «A»(); }\n',
    },
  ],
  [
    'of one overload',
    {
      'A.java':
        'class A {\n  void ⟦f|g⟧(int a) {}\n  void f() { «f»(1); f(); }\n}\nclass B extends A {\n  void f(int a, int b) {}\n}\n',
    },
  ],
  [
    'of a property with a setter',
    {
      'a.py':
        'class A:\n    @property\n    def ⟦n|size⟧(self): pass\n    @«n».setter\n    def «n»(self, n): self.«n» = n\n',
    },
  ],
  [
    "of a parameter with its type's name",
    { 'a.go': 'package a\n\ntype t int\n\nfunc f(⟦t|v⟧ t) t {\n\treturn «t»\n}\n' },
  ],
  [
    'through overrides, and no further',
    { 'a.py': 'class A:\n    ⟦key|tag⟧ = 1\nclass B(A):\n    «key» = 2\nclass C:\n    key = 3\n' },
  ],
  [
    'from a prototype',
    { 'a.h': 'int ⟦load|read⟧(int);\n', 'a.c': 'int «load»(int x) { return x; }\nint y = «load»(1);\n' },
  ],
  [
    'but not into a loop that binds the name',
    {
      'a.vue':
        '<script setup>\nconst ⟦item|first⟧ = 1;\nf(«item»);\n</script>\n<p v-for="item in list">{{ item.name }}</p>\n',
    },
  ],
  [
    'but not into a block that binds the name',
    { 'a.svelte': '<script>\nlet ⟦item|first⟧ = 1;\nf(«item»);\n</script>\n{#each list as item}{item.name}{/each}\n' },
  ],
  [
    "but not to a key of Vue's options",
    {
      'a.vue':
        '<script>\nconst ⟦n|size⟧ = 1;\nexport default { data: () => ({ «n|n: size» }) };\n</script>\n<p>{{ n }}</p>\n',
    },
  ],
  [
    'through macros',
    {
      'a.rs':
        'fn f(⟦id|key⟧: u8) {\n    vec![P { «id|id: key», y: 1 }];\n    assert_eq!(route(«id»), "/users/{id}");\n    assert!(ok, "bad {«id»}");\n}\n',
    },
  ],
  [
    'into a module within the file',
    {
      'src/a.rs': 'fn ⟦parse|read⟧() {}\nmod tests {\n    use super::«parse»;\n}\n',
      'src/lib.rs': 'mod a;\nfn parse() {}\n',
    },
  ],
  [
    'into a pattern that borrows',
    { 'a.rs': 'struct P {\n    ⟦x|w⟧: u8,\n}\nfn f(p: P) {\n    let P { «ref x|w: ref x» } = p;\n}\n' },
  ],
  [
    'around imports that lead in a circle',
    { 'src/lib.rs': 'mod b;\npub use b::⟦X|Y⟧;\nfn f(x: «X») {}\n', 'src/b.rs': 'use crate::«X»;\n' },
  ],
  [
    "within PHP's namespace",
    {
      'a.php': '<?php\nnamespace App;\nclass ⟦Request|Query⟧ {}\n',
      'b.php': '<?php\nnamespace B;\nuse App\\«Request»;\nnew «Request»(new \\Lib\\Request());\n',
      'c.php': '<?php\nnamespace App;\nuse Http\\Request;\nnew Request();\n',
    },
  ],
  [
    "within C#'s namespace",
    {
      'a.cs': 'namespace A;\nclass ⟦Timer|Clock⟧ {}\n',
      'b.cs': 'using A;\nnamespace B;\nclass X { «Timer» t; }\n',
      'c.cs': 'using System.Threading;\nnamespace B;\nclass Y { Timer t; }\n',
    },
  ],
  [
    "of a property with its type's name",
    { 'a.cs': 'class A {\n  Color ⟦Color|Tint⟧ { get; }\n  Color F(List<Color> all) => «Color» ?? Color.Red;\n}\n' },
  ],
  [
    "but not to other types' members",
    {
      'a.cs':
        'class A {\n  int ⟦N|Size⟧;\n  B F(B b) => b is { N: > 0 } ? b with { N = «N» } : new B { Inner = { N = 1 } };\n}\n',
    },
  ],
  [
    'but not under another receiver',
    {
      'a.kt':
        'class A(val ⟦size|width⟧: Int) {\n  fun f() = «size»\n  fun h() = v.apply { size = 1 }\n  fun List<Int>.g() = this.size\n}\n',
    },
  ],
  [
    'of a static function, in its file alone',
    { 'a.c': 'static int ⟦init|start⟧() { return «init»(); }\n', 'b.c': 'int f() { return init(); }\n' },
  ],
  [
    'and keeps the keys that C# takes from names',
    {
      'a.cs':
        'class A {\n  int ⟦N|Size⟧;\n  object F() => new { «N|N = Size», M = «N» };\n  object G(A a) => new { K = 1, «a.N|N = a.Size» };\n  void H() { var t = («N|N: Size», 1); («N», k) = t; }\n}\n',
    },
  ],
  [
    'of a keyword that a shorthand passes',
    { 'a.rb': 'def f(⟦a|size⟧:, b:)\n  «a»\nend\na = 1\nf(«a:|size: a», b:)\n' },
  ],
  ["but not to a hash's key", { 'a.rb': 'def f(⟦opts|all⟧)\n  «opts»\nend\nf(opts: 1)\n' }],
])('a rename goes to its end: %s', (_, files) => expectRenamed(files));

test.each([
  ['giving a parameter a default', { 'a.js': 'function f(⟦a|a = LIMIT⟧) {\n  return a;\n}\n' }],
  ['calling another function', { 'a.py': 'def show(x):\n    log(x)\n\n⟦show|print⟧(1)\nshow(2)\n' }],
  ['using another variable', { 'a.py': 'def f(a, b):\n    g(⟦a|b⟧)\n    return a\n' }],
  [
    'naming a copy',
    { 'a.py': 'def ⟦area|square⟧(r):\n    return r * r\n\ndef area(r):\n    return r * r\n\nprint(area(2))\n' },
  ],
  [
    'calling another function, where scopes are not known',
    { 'a.lua': 'function show(x) end\n⟦show|print⟧(1)\nshow(2)\n' },
  ],
  ["changing an object's key", { 'a.js': 'f({ ⟦size|width⟧: 1 });\ng({ size: 2 }); // size\n' }],
  ['changing a member of a type without a name', { 'a.ts': 'let a: { ⟦size|width⟧: 1 };\nlet b: { size: 1 };\n' }],
  ['using another member of something unknown', { 'a.py': 'print(a.⟦size|width⟧)\nprint(b.size)\n' }],
  ['naming a new value', { 'a.py': 'def f(x):\n    ⟦x|y⟧ = x + 1\n    return x\n' }],
  ['taking a name that is in use', { 'a.js': 'const total = 1;\nfunction f(⟦n|total⟧) {\n  return n + total;\n}\n' }],
  [
    'changing an overload that only types tell from another',
    { 'A.java': 'class A {\n  void ⟦f|g⟧(int a) {}\n  void f(String a) { f(""); }\n}\n' },
  ],
])('%s is no rename', (_, files) => expectRenamed(files));

test("the references of the language's server are taken over the tree's, if they are of this definition", async () => {
  const marked = 'class A:\n    ⟦size|width⟧ = 1\n\nprint(make().size, other.size)\n';
  const tabsWith = (places) => {
    const user = editing('a.py', marked);
    const path = join(user.folder, 'a.py');
    return user.tabs({
      references: { name: 'size', places: places.map(([line, character]) => ({ path, line, character })) },
    });
  };
  expect(
    await tabsWith([
      [1, 4],
      [3, 13],
    ]),
  ).toContain('print(make().width, other.size)');
  expect(await tabsWith([[3, 25]])).toContain('print(make().size, other.size)');
});
