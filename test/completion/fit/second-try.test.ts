import { expect, test } from 'vitest';
import { isMisfit, weakestStart } from '../../../extension/completion/fit/second-try';
import { accept, at, completerOn, scriptedGenerator } from '../../support/scripted';

test.each([
  ['▌\n    return 1\n', 'x = 1', true],
  ['▌\n\n\treturn 1;\n', 'x = f(1);', true],
  ['▌\nprint(x)\n', 'print(x)', true],
  ['▌\n    return 1\n', 'if x:', false],
  ['▌\n    return 1;\n', 'if (x)', false],
  ['▌\n  puts 1\n', 'def greet', false],
  ['▌\n    second)\n', 'f(first', false],
  ['▌\n    second\n', 'x = first +', false],
  ['▌\n  .map(f)\n', 'rows', false],
  ['▌\n    return 1\n', '# why', false],
  ['▌\nreturn 1\n', 'if x:', false],
  ['▌\n    return 1\n', '', false],
])('in %j, %j is a misfit: %s', (document, text, expected) => {
  expect(isMisfit(at(document), text)).toBe(expected);
});

test.each([
  [['x = 1', 'return 1', 'if x:'], 'if x:\n    return 1\n', 3],
  [['if x:', 'while x:'], 'if x:\n    return 1\n', 1],
  [['x = 1', 'y = 2', 'z = 3', 'if x:'], 'x = 1\n    return 1\n', 3],
  [['x = 1', '', 'if x:'], 'x = 1\n    return 1\n', 2],
])('of the tries %j, the first that fits is shown, or else the very first', async (lines, expected, count) => {
  const generator = scriptedGenerator(
    lines.map((line) => `${line}\n`),
    { controls: [] },
  );
  const document = '▌\n    return 1\n';
  const outcome = await completerOn(generator).complete(at(document), 'automatic');
  expect([accept(document, outcome), generator.prompts.length]).toEqual([expected, count]);
  expect(outcome.stats.passes).toBe(generator.passes);
});

test('another try parts from the first at its least likely token', () => {
  const tokens = [0.9, 0.2, 0.6].map((probability, index) => ({ id: 7 + index, probability }));
  expect(weakestStart({ tokens })).toEqual([7, 8]);
});

test('a cancelled second try is no verdict on the place', async () => {
  const control = new AbortController();
  const generator = scriptedGenerator(['c = 3\n', 'b = 2\n'], {
    onPass: async (text) => text === 'b' && control.abort(),
  });
  expect(await completerOn(generator).complete(at('▌\nc = 3'), 'automatic', control.signal)).toMatchObject({
    outcome: 'cancelled',
  });
  expect(generator.prompts).toHaveLength(2);
});

test('a generator that shows no tokens, as a server does, samples its second try', async () => {
  const scripted = scriptedGenerator((_, { temperature }) => (temperature > 0 ? 'if x:\n' : 'x = 1\n'));
  const generate = async (request) => ({
    ...(await scripted.generate({ ...request, avoid: [] })),
    tokens: [],
    trace: [],
  });
  const document = '▌\n    return 1\n';
  const outcome = await completerOn({ ...scripted, generate }).complete(at(document), 'automatic');
  expect([accept(document, outcome), scripted.prompts.length]).toEqual(['if x:\n    return 1\n', 2]);
});

test.each([
  ['x = ▌\n    1,\n)\n', 'a.py', ['f(2)', 'g('], 'x = g(\n'],
  ['function f() {\n  ▌\n    g();\n  });\n}\n', 'a.js', ['run(', 'each(() => {'], '  each(() => {\n'],
  ['x = ▌\ny = 2\n', 'a.py', ['f(', 'g(1)'], 'x = g(1)\n'],
  ['function f() {\n  ▌\n}\n', 'a.js', ['if (a) {', 'g();'], '  if (a) {'],
  ['def f(:\nx = ▌\n', 'a.py', ['f(2)', 'g('], 'x = f(2)\n'],
])('in %j, the brackets that a line opens are those that the file needs', async (document, path, lines, expected) => {
  const generator = scriptedGenerator(
    lines.map((line) => `${line}\n`),
    { controls: [] },
  );
  const outcome = await completerOn(generator, { maxLines: 1 }).complete(at(document, path), 'automatic');
  expect(accept(document, outcome)).toContain(expected);
});
