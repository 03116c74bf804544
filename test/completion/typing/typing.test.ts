import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Calibration } from '../../../extension/completion/confidence/calibration';
import { advance } from '../../../extension/completion/cursor';
import { accept, at, completerOn, scriptedGenerator, typingOn } from '../../support/scripted';

const never = new AbortController().signal;
const numbered = (count) => Array.from({ length: count }, (_, i) => `value_${i} = compute(${i})\n`).join('');

const SURE = { minConfidence: 0.7 };

function typist(script, { minConfidence = 0, ...model } = {}, options = {}) {
  const generator = scriptedGenerator(script, model);
  const typing = typingOn(completerOn(generator, { minConfidence }), options);
  const ask = (place, signal = never, trigger = 'automatic') =>
    typing.complete(typeof place === 'string' ? at(place) : place, trigger, 0, signal);
  return { generator, typing, ask };
}

test('typing through a suggestion, accepting a word and backspacing cost no model work', async () => {
  const { generator, ask } = typist('compute(one, two)\n');
  await ask('x = ▌');
  expect(await ask('x = comp▌')).toMatchObject({ insertText: 'ute(one, two)', reused: true, isRepeat: true });
  expect(await ask('x = compute(▌)')).toMatchObject({ insertText: 'one, two)', replace: { after: 1 } });
  expect(await ask('x = c▌')).toMatchObject({ insertText: 'ompute(one, two)' });
  expect(await ask('x = compute(one, two)▌')).toMatchObject({ outcome: 'empty' });
  expect(generator.prompts).toHaveLength(1);
});

test.each([
  ['def f(', 'key: bytes) -> bytes:', ')'],
  ['x = f(', 'a, b).strip()', ')'],
  ['x = f("', 'a b", c) + 1', '")'],
])(
  'accepting part of a suggestion at %j leaves the rest of the line, past the closers too',
  async (start, line, closers) => {
    const { generator, ask } = typist(`${line}\n`);
    for (let taken = 0; taken < line.length; taken++) {
      const left = [...closers].filter((closer) => !line.slice(0, taken).includes(closer)).join('');
      const document = `${start}${line.slice(0, taken)}▌${left}`;
      expect([document, accept(document, await ask(document))]).toEqual([document, start + line]);
    }
    expect(generator.prompts).toHaveLength(1);
  },
);

test.each(['x = z▌', 'y = c▌', 'new\nx = c▌', 'x = c▌\nnew'])(
  'the result at "x = " does not answer %j',
  async (document) => {
    const { generator, ask } = typist('compute()\n');
    await ask('x = ▌');
    await ask(document);
    expect(generator.prompts).toHaveLength(2);
  },
);

test.each([
  ['x = co▌', 1],
  ['x = cx▌', 2],
])('a running generation is adopted only if it fits: %j', async (document, generations) => {
  const control = new AbortController();
  let second;
  const onPass = async (text) => {
    if (text !== 'com' || second) return;
    control.abort();
    second = ask(document);
  };
  const { generator, ask } = typist('compute()\n', { onPass });
  expect(await ask('x = ▌', control.signal)).toEqual({ outcome: 'cancelled' });
  expect(await second).toMatchObject({ insertText: generations === 1 ? 'mpute()' : 'compute()' });
  expect(generator.prompts).toHaveLength(generations);
  expect(generator.passes).toBe(generations === 1 ? 10 : 14);
});

test('a cancelled generation that nobody adopts stops', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const control = new AbortController();
  const onPass = async (text) => text === 'ab' && (control.abort(), vi.runAllTimers());
  const { generator, ask } = typist('abcdefgh', { onPass });
  await ask('x = ▌', control.signal);
  await nextTurn();
  vi.useRealTimers();
  expect(generator.passes).toBe(2);
});

test('when the time budget runs out, the whole lines that are ready are shown', async () => {
  const { ask } = typist('a = 1\n    b = 2\n    c = 3\n', {}, { budgetMs: -1 });
  expect(await ask('def f():\n    ▌')).toMatchObject({ insertText: 'a = 1' });
});

test('the next piece is written while this one is on show, and is there after Tab', async () => {
  const { generator, typing, ask } = typist(
    (prompt) => (prompt.endsWith('a = ') ? '°load°(path)\n' : '°(path)¿\n'),
    SURE,
  );
  expect(await ask('a = ▌')).toMatchObject({ insertText: 'load' });
  await typing.writeNext(at('a = ▌'));
  await typing.writeNext(at('a = l▌'));
  expect(await ask('a = load▌')).toMatchObject({ insertText: '(path)', reused: true, isRepeat: false });
  expect(generator.prompts).toHaveLength(2);
});

test('a piece only loses what is typed of it, down to its last character', async () => {
  const { generator, ask } = typist('f(g(name¿, 1))\n', SURE);
  const shown = [];
  for (const typed of ['▌', 'f▌', 'f(▌)', 'f(g(▌))', 'f(g(nam▌))']) shown.push((await ask(`x = ${typed}`)).insertText);
  expect([shown, generator.prompts.length]).toEqual([['f(g(name', '(g(name', 'g(name', 'name', 'e'], 1]);
});

test('silence under a short first prompt is not kept once the full one has been read ahead', async () => {
  const { generator, typing, ask } = typist((prompt) => (prompt.length > 2000 ? 'known¿\n' : '¿guess\n'), SURE);
  generator.prefillTokenMs = 5;
  const cursor = at(`${numbered(300)}x = ▌`);
  expect((await ask(cursor)).outcome).toBe('unsure');
  await typing.readAhead(cursor, never);
  expect((await ask(cursor)).insertText).toBe('known');
});

test('on request a piece gives way to the whole line, which stays while it is typed', async () => {
  const { ask } = typist('load¿(path)\n', SURE);
  expect((await ask('x = ▌')).insertText).toBe('load');
  expect((await ask('x = ▌', never, 'invoke')).insertText).toBe('load(path)');
  expect((await ask('x = lo▌')).insertText).toBe('ad(path)');
});

test.each([
  ['typed, with a typo that is mended', ['x = lx▌', 'x = load(a)▌', 'x = load(a)\n▌'], { seen: 0, expected: 0.2 }],
  ['not typed', ['x = other\n▌'], { seen: 1, expected: 0.2 }],
  ['not yet left', ['x = other▌'], { seen: 0, expected: 0 }],
  ['passed on the way down', ['x = \nolder()▌\nmore()\n'], { seen: 0, expected: 0 }],
  ['moved away from', ['▌\nx = ', 'x = other\n▌'], { seen: 0, expected: 0 }],
])('the calibration learns of a suggestion that was %s', async (_, documents, { seen, expected }) => {
  const calibration = new Calibration();
  const { ask } = typist((prompt) => (prompt.endsWith('x = ') ? '°load¿(' : '¿x'), SURE, { calibration });
  for (const document of ['x = ▌', ...documents]) await ask(document);
  expect(calibration.misses).toEqual({ seen, expected: expect.closeTo(expected) });
});

test('the calibration learns nothing of a line that leaves its block, since it could see only the misses', async () => {
  const calibration = new Calibration();
  const { ask } = typist(
    (prompt) => (prompt.endsWith('one()\n') ? 'else:\n' : '¿x'),
    { ...SURE, controls: [] },
    { calibration },
  );
  expect((await ask('if a:\n    one()\n    ▌')).insertText).toBe('else:');
  await ask('if a:\n    one()\n    two(1)\n    ▌');
  expect(calibration.misses).toEqual({ seen: 0, expected: 0 });
});

test.each([
  [{ seen: 100, expected: 100 }, 'one'],
  [{ seen: 100, expected: 220 }, 'one two three'],
  [{ seen: 220, expected: 100 }, undefined],
])('after the misses %j, the same probabilities give %j', async (misses, expected) => {
  const { ask } = typist('°one° two° three¿ four\n', SURE, { calibration: new Calibration(misses) });
  expect((await ask('# ▌')).insertText).toBe(expected);
});

test('a cold file gets a short prompt, and the full one once it has been read ahead', async () => {
  const { generator, typing, ask } = typist('1\n');
  generator.prefillTokenMs = 5;
  const cursor = at(`${numbered(300)}x = ▌`);
  await ask(cursor);
  await typing.readAhead(cursor, never);
  await ask(advance(cursor, '2 + '));
  const [cold, ahead, warm] = generator.prompts;
  expect(generator.countTokens(cold)).toBeLessThan(140);
  expect(generator.countTokens(ahead)).toBeGreaterThan(600);
  expect(warm).toBe(`${ahead}2 + `);
});

test('with an infilling model, Enter only appends, past the anchor grid and though it pushes a closer down', async () => {
  const { generator, ask } = typist('?\n');
  const [above, below] = [numbered(46), 'done()\n'];
  await ask(`${above}f({▌})\n${below}`);
  for (const typed of ['\n', '\n  a,\n', '\n  a,\n  b,\n']) await ask(`${above}f({${typed}  ▌\n})\n${below}`);
  expect(generator.prompts.at(-1)).toBe(`${generator.prompts[0]}\n  a,\n  b,\n  `);
});

test('asking again on request gives the distinct alternatives', async () => {
  const { ask } = typist((_, { seed }) => `${seed === undefined ? 'first' : ['first', 'other'][seed % 2]}\n`);
  await ask('x = ▌');
  expect(await ask('x = ▌', never, 'invoke')).toMatchObject({
    insertText: 'first',
    alternatives: [{ insertText: 'other' }],
  });
});

test('on request, an alternative stands in for an empty answer', async () => {
  const empty = typist((_, { seed }) => (seed ? 'other\n' : '\n'));
  await empty.ask('x = ▌');
  expect(await empty.ask('x = ▌', never, 'invoke')).toMatchObject({ outcome: 'suggested', insertText: 'other' });
});

test.each([
  ['an unsure one', 'x = ▌', 'x = co▌', 'automatic', { confidence: 0, ...SURE }],
  ['one before code', 'f(▌a)', 'f(co▌a)', 'automatic', {}],
  ['one in manual mode', 'x = ▌', 'x = co▌', 'typing-through', {}],
])('a requested suggestion stays while it is typed: %s', async (_, start, typed, trigger, model) => {
  const { generator, ask } = typist('compute(), \n', model);
  await ask(start, never, 'invoke');
  expect((await ask(typed, never, trigger)).insertText).toMatch(/^mpute\(\),/);
  expect(generator.prompts).toHaveLength(1);
});

test('so does an alternative, and in manual mode nothing else is written', async () => {
  const { generator, ask } = typist((_, { seed }) => (seed ? 'other\n' : 'first\n'));
  await ask('x = ▌', never, 'invoke');
  await ask('x = ▌', never, 'invoke');
  const written = generator.prompts.length;
  expect(await ask('x = ot▌', never, 'typing-through')).toMatchObject({ insertText: 'her' });
  for (const document of ['x = z▌', 'x = f▌ + 1'])
    expect(await ask(document, never, 'typing-through')).toEqual({ outcome: 'empty' });
  expect(generator.prompts).toHaveLength(written);
});

test('without a pause to choose them in, passages are taken if they can be prefilled in time', async () => {
  for (const [prefillTokenMs, isTaken] of [
    [0.01, true],
    [50, false],
  ]) {
    const generator = { ...scriptedGenerator('1\n'), prefillTokenMs };
    const chunksFor = () => [{ name: 'b.py', text: numbered(40) }];
    const typing = typingOn(completerOn(generator, {}, { chunksFor }));
    await typing.complete(at('x = ▌'), 'invoke', 0, never);
    expect(generator.prompts[0].includes('b.py')).toBe(isTaken);
  }
});

test('a requested suggestion is forgotten once something else is typed', async () => {
  const { ask } = typist('one\n', { confidence: 0, ...SURE });
  await ask('x = ▌', never, 'invoke');
  await ask('x = z▌');
  expect(await ask('x = ▌')).toMatchObject({ outcome: 'unsure' });
});

test('without pauses, a request chooses passages anew, and a keystroke leaves them alone', async () => {
  const generator = scriptedGenerator('?\n');
  const chunksFor = ({ lineBefore }) => (lineBefore.includes('area(') ? [{ name: 'b.py', text: 'def area\n' }] : []);
  const typing = typingOn(completerOn(generator, {}, { chunksFor }));
  await typing.complete(at('x = ▌'), 'invoke', 0, never);
  await typing.complete(at('x = area(▌'), 'automatic', 0, never);
  await typing.complete(at('x = area(a▌'), 'invoke', 0, never);
  expect(generator.prompts.map((prompt) => prompt.includes('def area'))).toEqual([false, false, true]);
});
