import { describe, expect, test } from 'vitest';
import { scanBrackets } from '../../../extension/syntax/brackets';
import { loadGrammar, parserFor } from '../../../extension/syntax/grammars';
import { seeded } from '../../support/random';
import { accept, at, completerOn, scriptedGenerator } from '../../support/scripted';

async function afterTab(document, script, { trigger = 'automatic', path, options, ...model } = {}) {
  return accept(
    document,
    await completerOn(scriptedGenerator(script, model), options).complete(at(document, path), trigger),
  );
}
/** For rows in many languages. Without a grammar, they go through the bracket scanner alone. */
const NO_GRAMMAR = 'a.unknown';
const cases = (rows, path?) =>
  test.each(rows)('%j with %j gives %j', async (document, script, expected) =>
    expect(await afterTab(document, script, { path })).toBe(expected),
  );

describe('closers', () =>
  cases(
    [
      ['print(▌)', 'total)', 'print(total)'],
      ['print(▌)', 'len(rows)', 'print(len(rows))'],
      ['print(▌)', 'len(rows))', 'print(len(rows))'],
      ['open("▌")', 'data.csv")', 'open("data.csv")'],
      ['open("▌")', 'data.csv", "rb")', 'open("data.csv", "rb")'],
      ['open("▌")', 'a).csv', 'open("a).csv")'],
      ["say('▌')", "hi')", "say('hi')"],
      ['f(g(▌))', 'x), y', 'f(g(x), y)'],
      ['run(▌);', 'job);', 'run(job);'],
      ['run(▌);', 'job)', 'run(job);'],
      ['run(▌)', 'job);', 'run(job);'],
      ['run(▌);', 'job).then(done);', 'run(job).then(done);'],
      ['def f(▌):', 'a, b):', 'def f(a, b):'],
      ['def f(▌):', 'a) -> int:', 'def f(a) -> int:'],
      ['if (▌) {', 'ready) {', 'if (ready) {'],
      ['if (▌)', 'ready) {', 'if (ready) {'],
      ['xs = [▌]', '1, 2]  # two', 'xs = [1, 2]  # two'],
      ['x = { ▌ }', 'a: 1 }', 'x = { a: 1 }'],
      ['n = total // len(▌)', 'rows)', 'n = total // len(rows)'],
      ['f(▌)', 'total // 2)', 'f(total // 2)'],
      ['// see foo(▌)', 'bar)', '// see foo(bar)'],
      ['f(▌);', 'a); // not g(', 'f(a); // not g('],
      ['print(f"{▌}")', 'name}")', 'print(f"{name}")'],
      ['s = `${▌}`;', 'a} and ${b}`;', 's = `${a} and ${b}`;'],
      ['<a href="▌">', 'x">Home', '<a href="x">Home'],
      ['List<▌>', 'Set<A>> all = new ArrayList<>();', 'List<Set<A>> all = new ArrayList<>();'],
      ['const x = ▌;', '1; // one', 'const x = 1; // one'],
      ['f(▌);', 'a)  # one;', 'f(a);'],
      ['f(▌)', 'a  # one', 'f(a)'],
      ['g(▌)', 'n**2. // 3', 'filtered'],
      ['"""▌"""', 'Doc."""', '"""Doc."""'],
      ['try {\n  ▌\n} catch (e) {', 'run();\n}', 'try {\n  run();\n} catch (e) {'],
      ['print(▌)', ')', 'empty'],
      ['print(▌)', 'len(rows', 'filtered'],
      ['print(▌)', 'rows]', 'filtered'],
      ['total = sum(▌', 'rows)', 'total = sum(rows)'],
      ['f(\n  a, ▌', 'b)', 'f(\n  a, b)'],
      ['# it▌', "'s done :)", "# it's done :)"],
      ['if (ok) {\n  ▌\n}', 'run();\n}', 'if (ok) {\n  run();\n}'],
      ['if (ok) {\n  ▌\n}', 'if (a) {\n    b();\n  }\n}', 'if (ok) {\n  if (a) {\n    b();\n  }\n}'],
      ['if (ok) {▌', '\n  run();\n}\nmore();', 'if (ok) {\n  run();\n}'],
      ['f() {\n  if (ok) {▌\n}', '\n    run();\n  }\n}', 'f() {\n  if (ok) {\n    run();\n  }\n}'],
      ['if (ok) {\n  run();\n▌\n}', '}', 'filtered'],
    ],
    NO_GRAMMAR,
  ));

describe('brackets that span lines', () => {
  cases(
    [
      ['foo(\n  a,\n  ▌\n)', 'b)', 'foo(\n  a,\n  b\n)'],
      ['xs = [\n  1,\n  f(▌\n];', '2)];', 'xs = [\n  1,\n  f(2)\n];'],
      ['x = foo(a, ▌\n    b)', 'c)', 'filtered'],
      ['x = ▌', 'foo(a))', 'filtered'],
      ['f() {\n  x = ▌\n}', 'a[0]];', 'filtered'],
      ['f() {\n  a();\n  ▌\n  b();\n}', '}', 'filtered'],
      ['f() {\n  a();\n  ▌\n  b();\n}', 'if (c) {', 'f() {\n  a();\n  if (c) {\n  b();\n}'],
      ['if (a) {\n  b();\n▌\n  c();\n}', '} else {', 'if (a) {\n  b();\n} else {\n  c();\n}'],
      ['f() {\n  g(a, ▌\n}', 'b);', 'f() {\n  g(a, b);\n}'],
      ['Steps\n▌', '1) open it', 'Steps\n1) open it'],
      ['f() {\n  case $1 in\n  a) ;;\n  ▌\n}', 'b) ;;', 'f() {\n  case $1 in\n  a) ;;\n  b) ;;\n}'],
      ['namespace n {\n\nint a;\n▌', '}', 'namespace n {\n\nint a;\n}'],
      [
        'namespace n {\n\nf() {\n  if (a) {\n    b();\n  ▌\n}\n}',
        '}',
        'namespace n {\n\nf() {\n  if (a) {\n    b();\n  }\n}\n}',
      ],
      ['x = ▌', '")"  # )', 'x = ")"  # )'],
    ],
    NO_GRAMMAR,
  );

  test.each([
    ['a.rs', 'fn ▌', "longest<'a, 'b>(x: &'a str, y: &'b str) -> &'a str {"],
    ['a.rs', 'impl A {\n    ▌\n}', "fn run<F: Fn() + 'static>(f: F) {\n        f('(');\n    }"],
    ['a.rs', 'fn f() {\n    ▌\n}', "'outer: for a in b {\n        break 'outer;\n    }"],
    ['a.js', 'function f(s) {\n  return ▌\n}', `s.replace(/"/g, '""').split(/[)]/);`],
    ['a.rb', 'f {\n  x = ▌\n}', `s.gsub(/"/, '').size`],
    ['a.js', 'function f(s) {\n  ▌\n}', `const t = s.trim();\n  return t.replace(/['"]/g, '');`],
    ['a.jsx', 'function f() {\n  ▌\n}', "g();\n  return (\n    <ul>{xs.map((x) => <li>{x}'s list</li>)}</ul>\n  );"],
    ['a.go', 'func f() {\n\t▌\n}', 'a := g(s, `\\`)\n\treturn a'],
    ['a.kt', 'fun f() {\n  ▌\n}', '/* in [0, 1) */\n  a()\n  /* see (x */\n  b()'],
  ])('in %s, what only looks like a bracket or a quote costs nothing: %j with %j', async (path, document, script) => {
    expect(await afterTab(document, script, { path })).toBe(document.replace('▌', script));
  });

  test.each([
    ['a();\n  if (b) {\n    c();\n    d();\n  }', 'a();'],
    ['a();\n  b(`\n  c\n  d`);', 'a();'],
    ['if (b) {\n    c();\n  }\n  d();', 'if (b) {\n    c();\n  }'],
    ['if (b) {\n    c();\n    d();\n    e();', 'if (b) {'],
  ])('a block that is cut short ends where its brackets are closed: %j', async (script, expected) => {
    expect(await afterTab('function f() {\n  ▌\n}', script, { path: 'a.js', options: { maxLines: 3 } })).toBe(
      `function f() {\n  ${expected}\n}`,
    );
  });
});

describe('repetition', () =>
  cases([
    ['a = 1\n▌\nc = 3', 'b = 2\nc = 3', 'a = 1\nb = 2\nc = 3'],
    ['a = 1\n▌\nc = 3', 'c = 3', 'filtered'],
    ['{\n  "row1": 1,\n  ▌\n  "row3": 3\n}', '"row2": 2,', '{\n  "row1": 1,\n  "row2": 2,\n  "row3": 3\n}'],
    ['xs = [\n  ▌', '"a",\n  '.repeat(30), 'xs = [\n  "a",'],
    ['if x:\n  ▌', 'a()\n  b()\n  '.repeat(30), 'if x:\n  a()\n  b()'],
    ['x = ▌', 'one + two + '.repeat(30), 'empty'],
    ['f()\nf()\n▌', 'f()', 'filtered'],
  ]));

describe('indentation', () =>
  cases([
    ['def f():\n    ▌', '    return 1', 'def f():\n    return 1'],
    ['def f():\n    a = 1\n    ▌', '    return a', 'def f():\n    a = 1\n    return a'],
    ['def f():\n    if a:\n    ▌', '    return a', 'def f():\n    if a:\n        return a'],
    ['def f():\n    ▌', '    x = 1\n        return x', 'def f():\n    x = 1\n    return x'],
    ['def f():\n    ▌', '    if a:\n        b()\n    c()', 'def f():\n    if a:\n        b()\n    c()'],
    ['def f():\n▌', '    return 1', 'def f():\n    return 1'],
    [
      'func f() {\n\tif a {\n\t\tb()\n\t}\n\tfor {▌',
      '\n        c()\n    }\n',
      'func f() {\n\tif a {\n\t\tb()\n\t}\n\tfor {\n\t\tc()\n\t}',
    ],
    ['def f():\n\t▌', 'if a:\n        b()\n    c()', 'def f():\n\tif a:\n\t\tb()\n\tc()'],
    ['def f():\n  ▌', 'if a:\n\t\tb()', 'def f():\n  if a:\n    b()'],
  ]));

describe('where a suggestion ends', () => {
  cases([
    ['x = ▌', '1\ny = 2', 'x = 1'],
    ['def f():\n    ▌', 'a = 1\n\n    return a\n\ndef g():', 'def f():\n    a = 1\n\n    return a'],
    ['def f():▌', '\n    return 1\nprint(f())', 'def f():\n    return 1'],
    ['def f():\n    ▌\n    return a', 'a = 1\n    b = 2', 'def f():\n    a = 1\n    return a'],
    ['# Steps:\n▌', 'a = 1\n  b = 2', '# Steps:\na = 1'],
    ['x = ▌', '1<|file_sep|>other.py', 'x = 1'],
    ['x = ▌', '1<|cursor|>', 'x = 1'],
    ['x = 1▌', '\n\n', 'empty'],
    ['▌', '\n\n', 'empty'],
    ['if x:\n  ▌', `a()\n  b()\n  ${Array.from({ length: 99 }, (_, i) => `c${i}`).join(' + ')}`, 'if x:\n  a()\n  b()'],
  ]);

  test('a model that cannot infill writes the block, and stops at the code that follows', async () => {
    const script = 'a = 1\n    return a\nb';
    expect(await afterTab('def f():\n    ▌\nf()', script, { controls: [] })).toBe(
      'def f():\n    a = 1\n    return a\nf()',
    );
  });

  test('at the most lines', async () => {
    expect(await afterTab('if x:▌', '\n  a\n  b\n  c', { options: { maxLines: 2 } })).toBe('if x:\n  a\n  b');
  });

  test('generation stops there too', async () => {
    const generator = scriptedGenerator(`1\n${'y'.repeat(50)}`);
    await completerOn(generator).complete(at('x = ▌'), 'automatic');
    expect(generator.passes).toBe(2);
  });
});

describe('by syntax', () => {
  test.each([
    ['a.py', 'def f():  # why\n    ▌', 'a = 1\n    return a\nb', 'def f():  # why\n    a = 1\n    return a'],
    [
      'a.py',
      'def f():\n    # first\n    ▌',
      'a = 1\n    return a\nb',
      'def f():\n    # first\n    a = 1\n    return a',
    ],
    [
      'a.py',
      'def f():\n    """Doc.\n\n    More."""\n    ▌',
      'a = 1\n    return a\nb',
      'def f():\n    """Doc.\n\n    More."""\n    a = 1\n    return a',
    ],
    ['a.py', 'x = 1  # see:\n▌', 'a = 1\n  b = 2', 'x = 1  # see:\na = 1'],
    ['a.py', 'def f():\n    """Usage:\n    ▌', 'f()\n        more', 'def f():\n    """Usage:\n    f()'],
    ['a.py', 'def f():\n    ▌', "return '''\ntext\n'''\nb = 1", "def f():\n    return '''\ntext\n'''"],
    ['a.py', 'def f():\n    ▌', 'return g(\n1)\nb = 1', 'def f():\n    return g(\n1)'],
    [
      'a.go',
      'func f() {\n\tswitch x {▌',
      '\n\tcase 1:\n\t\tg("}")\n\t}\n}',
      'func f() {\n\tswitch x {\n\tcase 1:\n\t\tg("}")\n\t}',
    ],
    [
      'a.c',
      'int f() {\n  ▌\n}',
      'a();\n#if X\n  b();\n#endif\n}\nint g;',
      'int f() {\n  a();\n#if X\n  b();\n#endif\n}',
    ],
    ['a.ts', 'function f() {▌', '\n  return `\n}\n`;\n}\nf();', 'function f() {\n  return `\n}\n`;\n}'],
  ])('in %s, %j with %j gives %j', async (path, document, script, expected) => {
    expect(await afterTab(document, script, { path })).toBe(expected);
  });

  test.each(['a.ipynb', 'Untitled-1'])("in %s the editor's language id chooses the grammar", async (path) => {
    const cursor = { ...at('def f():  # why▌', path), languageId: 'python' };
    const outcome = await completerOn(scriptedGenerator('\n    return 1\nb')).complete(cursor, 'automatic');
    expect(outcome.insertText).toBe('\n    return 1');
  });

  test.each(['cs', 'cpp', 'java', 'js', 'rs', 'tsx', 'lang-without-grammar'])(
    'a .%s block ends at its brace',
    async (extension) => {
      await loadGrammar({ path: `a.${extension}` });
      expect(parserFor({ path: `a.${extension}` }) !== undefined).toBe(extension !== 'lang-without-grammar');
      expect(await afterTab('if (a) {▌', '\n  b();\n}\nc();', { path: `a.${extension}` })).toBe('if (a) {\n  b();\n}');
    },
  );
});

describe('text as it is', () => {
  cases(
    [
      ['def f():\r\n    ▌\r\n', 'a = 1\n    return a\nb', 'def f():\r\n    a = 1\r\n    return a\r\n'],
      ['def f():\n    ▌', 'a = 1\r\n    return a\r\nb', 'def f():\n    a = 1\n    return a'],
      ['s = "🙂é漢"; n = len(▌)', 's)', 's = "🙂é漢"; n = len(s)'],
      ['# 合▌', '并\uFFFD', '# 合并'],
      ['echo ▌', '"${HOME}\\n"', 'echo "${HOME}\\n"'],
    ],
    NO_GRAMMAR,
  );

  test('CRLF, a byte order mark and a missing final newline leave the prompt as it is', async () => {
    const generator = scriptedGenerator('');
    const clean = 'a = 1\nb = ▌\nc = 3\n';
    for (const document of [clean, clean.replaceAll('\n', '\r\n'), `\uFEFF${clean}`, clean.trimEnd()]) {
      await completerOn(generator).complete(at(document), 'automatic');
    }
    expect(new Set(generator.prompts).size).toBe(1);
  });
});

describe('where none is wanted', () => {
  cases([
    ['foo(▌a, b)', 'x, ', 'mid-line'],
    ['<<<<<<< HEAD\nx = ▌\n=======\n>>>>>>> other', '1', 'conflict'],
    ['<<<<<<< HEAD\n=======\n>>>>>>> other\nx = ▌', '1', '<<<<<<< HEAD\n=======\n>>>>>>> other\nx = 1'],
  ]);

  test('on a line of a megabyte', async () => {
    expect(await afterTab(`${'a;'.repeat(500_000)}▌`, 'b')).toBe('long-line');
  });

  test.each([
    ['x, \nmore', 'foo(x, a, b)'],
    ['x, a, b)', 'foo(x, a, b)'],
    ['a, b)', 'empty'],
  ])('on request, %j goes before the code after the cursor', async (script, expected) => {
    expect(await afterTab('foo(▌a, b)', script, { trigger: 'invoke' })).toBe(expected);
  });

  test.each(['.env', 'app/.env.local', 'id_rsa', 'C:\\keys\\server.PEM', '.npmrc'])(
    '%s never reaches the model',
    async (path) => {
      const generator = scriptedGenerator('1');
      for (const trigger of ['automatic', 'invoke', 'idle']) {
        expect(await completerOn(generator).complete(at('KEY=▌', path), trigger)).toMatchObject({
          outcome: 'excluded',
        });
      }
      expect(generator.prompts).toEqual([]);
    },
  );
});

test('whatever the model writes, a suggestion can be shown as ghost text and keeps a closed line closed', async () => {
  const random = seeded(1);
  const parts = ['a', 'f(', ')', '[', ']', '"', ' ', ', ', ';', '\n', '\r\n', '\t', '\uFFFD', '}'];
  let shown = 0;
  for (let round = 0; round < 3000; round++) {
    const document = random.pick(['f(▌)', 'f(["▌"]);', 'x\r\ng(a[▌])\r\n', 'if (a) {\r\n  ▌\r\n}']);
    const script = Array.from({ length: 1 + random.below(7) }, () => random.pick(parts)).join('');
    const cursor = at(document);
    const outcome = await completerOn(scriptedGenerator(script)).complete(cursor, 'automatic');
    if (outcome.outcome !== 'suggested') continue;
    shown++;
    const covered = [...cursor.lineAfter.slice(0, outcome.replace.after)]
      .map((character) => `\\${character}`)
      .join('.*');
    expect(outcome.insertText).toMatch(new RegExp(covered));
    expect(outcome.insertText).not.toMatch(cursor.eol === '\n' ? /[\uFFFD\r]/ : /\uFFFD|\r(?!\n)|(?<!\r)\n/);
    if (cursor.lineAfter)
      expect(scanBrackets(accept(document, outcome), cursor), script).toMatchObject({ open: [], isCrossed: false });
  }
  expect(shown).toBeGreaterThan(500);
});
