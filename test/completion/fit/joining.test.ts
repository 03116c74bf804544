import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { seeded } from '../../support/random';
import { accept, at, completerOn, scriptedGenerator, typingOn } from '../../support/scripted';

async function afterTab(path, document, script, { trigger = 'automatic', options, ...model } = {}) {
  return accept(
    document,
    await completerOn(scriptedGenerator(script, model), options).complete(at(document, path), trigger),
  );
}

// Each with a grammar and without one.
describe.each(['a.py', 'a.unknown'])('on request in %s', (path) => {
  test.each([
    ['r3 = f(▌a, b)  # new', 'x3, a, b)', 'r3 = f(x3, a, b)  # new'],
    ['f(3, ▌on=False)', 'size=3, on=True)', 'f(3, size=3, on=False)'],
    ['f(▌, b)', 'g(x, y), c)', 'f(g(x, y), b)'],
    ['x = total_▌price + 2', 'price', 'empty'],
    ['x = total_▌price + 2', 'price * 3', 'empty'],
    ['x = ▌ + 2', 'price', 'x = price + 2'],
    ['f(▌a)', 'size', 'filtered'],
  ])('%j with %j gives %j', async (document, script, expected) => {
    expect(await afterTab(path, document, script, { trigger: 'invoke' })).toBe(expected);
  });
});

test.each([
  ['a.html', '<li>▌</li>', 'Item 3</li>', '<li>Item 3</li>'],
  ['a.html', '<li>▌</li>', '<a href="x">Item</a>', '<li><a href="x">Item</a></li>'],
  ['a.tsx', 'x = <li>▌</li>', '<a href="x">Item</a>', 'x = <li><a href="x">Item</a></li>'],
  ['a.html', '<div>▌</div>', '<div>a</div>', '<div><div>a</div></div>'],
  ['a.html', '<div>▌</div>', '\n  <p>x</p>\n</div>\n', '<div>\n  <p>x</p>\n</div>'],
  ['a.java', '/** ▌ */', 'Returns a * b.', '/** Returns a * b. */'],
  ['a.ts', 'const x = ok\n  ? ▌', 'b', 'const x = ok\n  ? b'],
  ['a.vue', '<li>It▌</li>', 'em 3</li>', '<li>Item 3</li>'],
  ['a.html', '<a href="▌"></a>', '/p3">Three</a>', '<a href="/p3">Three</a>'],
  ['a.html', '<p><b>▌</b></p>', 'A3</b> x</p>', '<p><b>A3</b> x</p>'],
  ['a.html', '<!-- ▌ -->', 'The menu -->', '<!-- The menu -->'],
  ['a.tsx', 'x = <Row id={▌} />', '3} />', 'x = <Row id={3} />'],
  ['a.java', '/** ▌ */', 'Gets c. */', '/** Gets c. */'],
  ['a.unknown', 'f(▌).then(g)', 'url).catch(h)', 'f(url).then(g)'],
  ['a.unknown', 'open("▌", mode)', 'a.txt")', 'open("a.txt", mode)'],
  ['a.py', 'def c():\n    """Return▌\n    """', ' c."""', 'def c():\n    """Return c.\n    """'],
  ['a.py', 'def f(v):\n    """Doc."""\n    x = ▌', '"""\n', 'filtered'],
  ['a.sh', "tr '▌' /", "\\' /", "tr '\\' /"],
  ['a.go', 'package a\nvar s = f(`▌`)', 'C:\\`)', 'package a\nvar s = f(`C:\\`)'],
  ['a.md', 'It lies in ▌', '[0, 1) as a rule.', 'It lies in [0, 1) as a rule.'],
  ['a.html', '<div>\n  <div>\n    b\n  ▌\n</div>', '</div>', '<div>\n  <div>\n    b\n  </div>\n</div>'],
  ['a.rb', 'def c\n  ▌\nend', 'a = 1\n  a + 2\nend\n', 'def c\n  a = 1\n  a + 2\nend'],
  ['a.lua', 'function c()\n  ▌\nend', 'a()\n  b()\nend\n', 'function c()\n  a()\n  b()\nend'],
  ['a.yml', 'c:▌', '\n- one\n- two\nd: 1', 'c:\n- one\n- two'],
  ['a.js', 'function c() {▌}', '\n  a();\n  b();\n}\nc();', 'function c() {\n  a();\n  b();\n}'],
  ['a.js', 'function c() {▌}', '\n  a();', 'function c() {\n  a();\n}'],
  ['a.js', 'run(() => {▌});', '\n  a();\n});\nb();', 'run(() => {\n  a();\n});'],
  ['Makefile', 'A = a \\\n      b\nclean:\n▌', '\trm -f *.o', 'A = a \\\n      b\nclean:\n\trm -f *.o'],
  ['a.sh', 'clean() {\n  ▌\n}', 'rm *.o\n  rm *.o.o\n  rm *.o.o.o\n  rm *.o.o.o.o\n', 'clean() {\n  rm *.o\n}'],
  [
    'a.md',
    `| 2${' | yes'.repeat(9)} |\n| 3▌`,
    `${' | yes'.repeat(9)} |\n`,
    `| 2${' | yes'.repeat(9)} |\n| 3${' | yes'.repeat(9)} |`,
  ],
  ['a.py', 'x = ▌', '1</fim_middle>', 'x = 1'],
  [
    'a.py',
    'x = ▌',
    `f(${'alpha=1, beta=2, gamma=3, delta=4, epsilon=5, zeta=6, eta=7, theta=8'})`,
    'x = f(alpha=1, beta=2, gamma=3, delta=4, epsilon=5, zeta=6, eta=7,',
  ],
  ['a.py', 'a = 1\nx = ▌\nb = 2', 'one two', 'filtered'],
  ['a.ts', 'function min(): ▌\n  return 1;\n}\n', 'number;', 'filtered'],
  ['a.ts', 'function min(): ▌\n  return 1;\n}\n', 'number {', 'function min(): number {\n  return 1;\n}\n'],
  ['a.ts', 'function min(): A<B & ▌\n  return 1;\n}\n', '{', 'filtered'],
  ['a.ts', 'function min(\n  a: A,\n): ▌\n  return 1;\n}\n', 'number;', 'filtered'],
  ['a.py', 'def f():\n    ▌\n        g()\n    except E:\n        pass\n', 'if x:', 'filtered'],
  ['a.py', 'if ▌\n    g()\n\nx = 1\n\ny = = 2\n', 'x:', 'if x:\n    g()\n\nx = 1\n\ny = = 2\n'],
  ['a.go', 'package a\nfunc f() {\n\tu := ▌\n\tg(u)\n}\n', 'url.URL{', 'filtered'],
  ['a.go', 'package a\nfunc f() {\n\tif ▌\n\tg(u)\n}\n', 'ok {', 'package a\nfunc f() {\n\tif ok {\n\tg(u)\n}\n'],
  ['a.java', 'class A {\n  void f() {\n    int x = ▌\n  }\n}', '1 +;', 'filtered'],
])('in %s, %j with %j gives %j', async (path, document, script, expected) => {
  expect(await afterTab(path, document, script)).toBe(expected);
});

describe('unasked, in the middle of a line', () => {
  test.each([
    ['a.py', 'x = f(a, ▌, c)', 'b, c)', 'x = f(a, b, c)'],
    ['a.ts', 'const x = ▌ * 2;', 'f(a) * 3;', 'const x = f(a) * 2;'],
    ['a.json', '{"a": ▌, "b": 2}', '[1, 2], "c": 3}', '{"a": [1, 2], "b": 2}'],
    ['a.css', 'a { ▌: red; }', 'color: blue; }', 'a { color: red; }'],
    ['a.py', 'x = f(a, ▌, c)', 'b b, c)', 'filtered'],
    ['a.py', 'x = f(a, ▌c)', 'b, c)', 'mid-line'],
    ['a.py', 'x = "a"▌ + "b"', '.upper()', 'mid-line'],
    ['a.unknown', 'x = f(a, ▌, c)', 'b, c)', 'mid-line'],
  ])('in %s, %j with %j gives %j', async (path, document, script, expected) => {
    expect(await afterTab(path, document, script)).toBe(expected);
  });

  test('an infilling model sees the rest of the line, whatever the template', async () => {
    const generator = scriptedGenerator('b');
    expect((await completerOn(generator).complete(at('f(a, ▌, c)\nlast\n'), 'automatic')).insertText).toBe('b');
    expect(generator.prompts[0]).toMatch(/<prefix>f\(a, <suffix>, c\)\nlast\n<middle>$/);
  });

  test('the suggestion stays while it is typed, though the line is then whole', async () => {
    const generator = scriptedGenerator('beta, c)\n');
    const typing = typingOn(completerOn(generator));
    const shown = [];
    for (const typed of ['', 'be', 'beta', 'bx'])
      shown.push(
        accept('▌', await typing.complete(at(`f(a, ${typed}▌, c)`), 'automatic', 0, new AbortController().signal)),
      );
    expect([shown, generator.prompts.length]).toEqual([['beta', 'ta', 'empty', 'mid-line'], 1]);
  });
});

test('a long paragraph of prose is continued from its end', async () => {
  const generator = scriptedGenerator('fox.\n', { controls: [] });
  const outcome = await completerOn(generator).complete(
    at(`${'Some words. '.repeat(400)}The quick ▌`, 'a.md'),
    'automatic',
  );
  expect([outcome.insertText, generator.prompts[0].length < 1100]).toEqual(['fox.', true]);
});

test.each([
  'extension/speculation/scheduler.ts',
  'models/training/medusa.py',
  'models/catalog.json',
  'media/dashboard.css',
])('a span that is cut from %s, and written again with the rest of its line, gives the file back', async (path) => {
  const random = seeded(1);
  const lines = readFileSync(path, 'utf8').split('\n');
  const numbers = [...lines.keys()].filter((number) => lines[number].trim().length > 8);
  for (let round = 0; round < 150; round++) {
    const number = random.pick(numbers);
    const line = lines[number];
    // A scripted token is one character, so the span starts near enough to the end for the rest to be written.
    const starts = [...line.matchAll(/\w+|\S/g)].map(({ index }) => index).filter((index) => index > line.length - 60);
    const [start, end] = [random.pick(starts), random.pick([...starts, line.length])].sort((a, b) => a - b);
    if (start === end) continue;
    const document = lines.with(number, `${line.slice(0, start)}▌${line.slice(end)}`).join('\n');
    const script = [line.slice(start), ...lines.slice(number + 1, number + 4)].join('\n');
    const result = await afterTab(path, document, script, { trigger: 'invoke', options: { maxLines: 1 } });
    expect(result.split('\n')[number] ?? result, document.split('\n')[number]).toBe(line);
    expect(result).toBe(lines.join('\n'));
  }
});
