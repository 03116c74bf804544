// In a script, the character after a ° has a probability of 0.8, and the one after a ¿ has 0.3.
import { describe, expect, test } from 'vitest';
import { Calibration } from '../../../extension/completion/confidence/calibration';
import { seeded } from '../../support/random';
import { accept, at, completerOn, scriptedGenerator } from '../../support/scripted';

async function afterTab(document, script, { trigger = 'automatic', path = 'a.py', ...options } = {}) {
  const completer = completerOn(scriptedGenerator(script, { controls: [] }), { minConfidence: 0.7, ...options });
  return accept(document, await completer.complete(at(document, path), trigger));
}
const cases = (rows, settings = {}) =>
  test.each(rows.map(([document, script, expected, path]) => [document, script, expected, path ?? 'a.py']))(
    '%j with %j gives %j',
    async (document, script, expected, path) =>
      expect(await afterTab(document, script, { path, ...settings })).toBe(expected),
  );

describe('a suggestion ends where all of it is no longer likely enough', () =>
  cases([
    ['x = ▌', 'load(path, ¿mode)\n', 'x = load(path,'],
    ['x = ▌', '°first + °second + third\n', 'x = first +'],
    ['x = ▌', '¿load(path)\n', 'unsure'],
    ['▌', 'from shop ¿import cart\n', 'from shop'],
  ]));

describe('it ends where a person would stop', () =>
  cases([
    ['x = ▌', 'self.total¿_price\n', 'x = self.'],
    ['x = ▌', 'größe.län¿ge\n', 'x = größe.'],
    ['if ▌', 'count =¿= 1:\n', 'if count'],
    ['# ▌', "They don'¿t know\n", '# They'],
    ['a {\n  color: ▌\n}\n', 'red; font-¿size: 0;\n', 'a {\n  color: red;\n}\n', 'a.css'],
    ['x = ▌', 'size * 100.¿5\n', 'x = size *'],
    ['▌', 'count+¿+;\n', 'count', 'a.js'],
    ['x = ▌', 'a + """¿Hi"""\n', 'x = a +'],
    ['x = ▌', 'load(¿path)\n', 'x = load'],
    ['x = ▌', 'load(["¿a"])\n', 'x = load'],
    ['x = ▌', 'load(\n¿    path\n)\n', 'x = load'],
    ['x = ▌', '"one\\¿n"\n', 'x = "one'],
    ['x = ▌', '"one"¿ + y\n', 'x = "one"'],
    ['func f() {\n\tif ▌\n}\n', 'err != nil {\n¿\t\treturn\n', 'func f() {\n\tif err != nil {\n}\n', 'a.go'],
  ]));

describe('it is not shown if it saves next to nothing', () =>
  cases([
    ['x = ▌', 'ab¿ + c\n', 'unsure'],
    ['def f():\n    x = 1▌', '\n    y¿ = 2\n', 'unsure'],
    ['x = 1▌', '¿\n', 'empty'],
    ['import numpy as▌', ' np\n¿x', 'import numpy as np'],
  ]));

describe('before closers that the editor has typed, it leaves no bracket or quote of its own open', () =>
  cases([
    ['print(▌)', 'first, len(rows¿, 2))\n', 'print(first, len)'],
    ['print(▌)', 'len(rows), ¿2)\n', 'print(len(rows),)'],
    ['print(▌)', 'name, "hello¿ there")\n', 'print(name,)'],
    ['x = f(▌)', 'rows) + ¿1\n', 'x = f(rows) +'],
    ['x = f("▌")', 'hello ¿there")\n', 'x = f("hello")'],
  ]));

describe('in the middle of a line it has to mend the line', () =>
  cases([
    ['x = ▌ * 2\n', 'width * ¿2\n', 'x = width * 2\n'],
    ['x = ▌ * 2\n', 'max(width, ¿height) * 2\n', 'x = max * 2\n'],
  ]));

describe('it runs on past the line for as long as the model is sure', () =>
  cases([
    ['def f():\n    a = ▌', '1000\n    b = 2\n    return ¿a\n', 'def f():\n    a = 1000\n    b = 2\n    return'],
    ['def f():\n    a = 1▌', '\n    b = 2\n    ¿c = 3\n', 'def f():\n    a = 1\n    b = 2'],
    ['def f():\r\n    a = 1▌\r\n', '\n    b = 2\n    ¿c', 'def f():\r\n    a = 1\r\n    b = 2\r\n'],
    [
      'function f(a) {\n  ▌\n  use(a);\n}\n',
      'if (!a) {\n    return;\n  }\n  use(a);\n}\n',
      'function f(a) {\n  if (!a) {\n    return;\n  }\n  use(a);\n}\n',
      'a.js',
    ],
  ]));

describe('but not out of its block, nor into what is written', () =>
  cases([
    ['def f():\n    a = ▌', '1000\n\ndef g():\n    pass\n', 'def f():\n    a = 1000'],
    ['a = ▌\nprint(a, b)\n', '1000\nprint(a, ¿c)\n', 'a = 1000\nprint(a, b)\n'],
    ['a = 1▌\nprint(a)\n', '\nprint(a)\n', 'empty'],
    ['def ▌\n    return 1\n', 'one():\n    return 2\n', 'def one():\n    return 1\n'],
  ]));

describe('with one line at most it stays on its line', () =>
  cases([['a = ▌', '1000\nb = 2\n', 'a = 1000']], { maxLines: 1 }));

describe('at a threshold of 0 it is the whole line', () =>
  cases([['a = ▌', '¿load(¿path)\nb = 2\n', 'a = load(path)']], { minConfidence: 0 }));

describe('on request it is the whole line or block, however unsure', () =>
  cases(
    [
      ['a = ▌', '¿load(¿path)\nb = 2\n', 'a = load(path)'],
      ['a = 1▌', '¿\nb = 2\nc = 3\n', 'a = 1\nb = 2'],
      ['a = 1▌\nb = 2\n', '¿\nb = 2\nc = 3\n', 'empty'],
      [
        '# Adds one.\n▌\n\nrun()\n',
        '¿def add(a):\n    b = a + 1\n    return b\n\ndef sub(a):\n',
        '# Adds one.\ndef add(a):\n    b = a + 1\n    return b\n\nrun()\n',
      ],
      ['def add(▌)\n', 'a, b):\n    return a + b\n\nx', 'def add(a, b):\n    return a + b\n'],
      ['def add(▌)\n    return 1\n', 'a):\n    return a\n\nx', 'def add(a):\n    return 1\n'],
      ['if (▌)\nuse(a);\n', '!a) {\n  return;\n}\nuse(a);\n', 'if (!a) {\n  return;\n}\nuse(a);\n', 'a.js'],
      ["test('▌')\n", "adds', () => {\n  add();\n});\nx", "test('adds', () => {\n  add();\n});\n", 'a.js'],
      ['▌', 'def add(a, b)\n  a + b\nend\nx', 'def add(a, b)\n  a + b\nend', 'a.rb'],
      ['▌', 'function one()\n  return 1\nend\nx', 'function one()\n  return 1\nend', 'a.lua'],
      ['▌', 'int One()\n{\n    return 1;\n}\nx', 'int One()\n{\n    return 1;\n}', 'a.cs'],
      ['▌', 'if not a:  # guard\n    stop()\nx', 'if not a:  # guard\n    stop()'],
      ['▌', 'x = load(a,\n         b)\ny', 'x = load(a,\n         b)'],
      ['▌', 'def add(\n    a,\n):\n    return a\nx', 'def add(\n    a,\n):\n    return a'],
      ['▌', '¿@fixture\ndef cart():\n    return []\nmore\n', '@fixture\ndef cart():\n    return []'],
      ['def f():\n    ▌\n\nrun()\n', '¿a = 1\n    return a\nb', 'def f():\n    a = 1\n    return a\n\nrun()\n'],
    ],
    { trigger: 'invoke' },
  ));

test('the model stops at the first token that is too unsure', async () => {
  const generator = scriptedGenerator('load(¿path, mode, and, much, more)\n');
  const outcome = await completerOn(generator, { minConfidence: 0.7 }).complete(at('x = ▌'), 'automatic');
  expect([generator.passes, outcome.confidence]).toEqual(['load(p'.length, 0.99]);
});

test.each([0, 0.7])(
  'the confidence covers the whole text where its indentation was dropped (%d)',
  async (minConfidence) => {
    const completer = completerOn(scriptedGenerator('    retur°n\n¿y'), { minConfidence });
    const outcome = await completer.complete(at('def f():\n    a = 1\n    ▌\n    b = 2\n'), 'automatic');
    expect(outcome).toMatchObject({ insertText: 'return', confidence: expect.closeTo(0.99 * 0.8) });
  },
);

test('a generator without probabilities gives one line', async () => {
  const generator = { ...scriptedGenerator('load(path)\nmore()\n'), givesProbabilities: false };
  const outcome = await completerOn(generator, { minConfidence: 0.7 }).complete(at('x = ▌'), 'automatic');
  expect(outcome.insertText).toBe('load(path)');
});

describe('without suggestions in comments', () => {
  cases(
    [
      ['x = 1  # the ▌', 'total¿ x', 'comment'],
      ['/*\n * The ▌\n */', 'total¿ x', 'comment', 'a.c'],
      ['```js\n// the ▌\n```\n', 'total¿ x', 'comment', 'a.md'],
      ['x = "# the ▌', 'total¿ x', 'x = "# the total'],
      ['/* a */ x = ▌', 'total¿ x', '/* a */ x = total', 'a.c'],
    ],
    { suggestInComments: false },
  );
  cases([['# the ▌', 'total\n', '# the total']], { suggestInComments: false, trigger: 'invoke' });
});

test.each([0.6, 1, 1.8])(
  'a calibration finds out that a model is right with its probability to the power %d',
  (power) => {
    const [random, calibration] = [seeded(5), new Calibration()];
    for (let round = 0; round < 6000; round++) {
      const probability = 0.7 + random.below(300) / 1000;
      calibration.observe(probability, random.below(1e6) / 1e6 < probability ** power);
    }
    expect(Math.abs(calibration.chanceOf(0.8) - 0.8 ** power)).toBeLessThan(0.03);
    expect(calibration.chanceOf(calibration.probabilityFor(0.7))).toBeCloseTo(0.7);
  },
);
