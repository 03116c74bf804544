// What has to be prefilled again after a move, an edit or a new passage.
import { describe, expect, test } from 'vitest';
import { sharedPrefixLength } from '../../../extension/speculation/model';
import { at, completerOn, scriptedGenerator } from '../../support/scripted';

const numbered = (from, to) =>
  Array.from({ length: to - from }, (_, i) => `value_${from + i} = compute(${from + i});\n`).join('');
const onLine = (line, more = {}) => ({ ...at(`${numbered(0, line)}▌\n${numbered(line + 1, 2000)}`), ...more });
const EDIT = { path: 'b.py', line: 0, oldLines: ['old()'], newLines: ['new()'] };

describe.each([
  ['infills', undefined],
  ['does not', []],
])('for a model that %s', (_, controls) => {
  /** The prompts at the cursors, each with what it can keep of the one before. */
  async function promptsAt(cursors, surroundings = {}) {
    const generator = Object.assign(scriptedGenerator('', { controls }), { contextLength: 32768 });
    const completer = completerOn(generator, { contextTokens: 4096 }, surroundings);
    let frame;
    for (const cursor of cursors)
      await completer.readAhead(cursor, (frame = completer.prompter.frameAfter(frame, cursor)));
    return generator.prompts;
  }
  const newShareOf = ([before, after]) => 1 - sharedPrefixLength(before, after) / after.length;
  const edits = [EDIT];

  test.each([
    ['a move down', onLine(1030, { edits })],
    ['a move up', onLine(960, { edits })],
    ['another edit', onLine(1000, { edits: [EDIT, { ...EDIT, line: 9, newLines: ['newer()'] }] })],
  ])('%s keeps most of the prompt', async (__, cursor) =>
    expect(newShareOf(await promptsAt([onLine(1000, { edits }), cursor]))).toBeLessThan(0.3),
  );

  test('each line above the cursor is there once, in order, and the last edit is near it', async () => {
    const [prompt] = await promptsAt([onLine(1000, { edits })]);
    const lines = [...prompt.matchAll(/value_(\d+)/g)].map(([, line]) => Number(line)).filter((line) => line < 1000);
    expect(lines).toEqual(lines.map((__, index) => 1000 - lines.length + index));
    expect(prompt.indexOf('+new()') / prompt.length).toBeGreaterThan(0.7);
  });

  test('a new passage that is too long to come late takes the place of the old ones', async () => {
    const chunksFor = ({ line }, budget) => (budget > 300 ? [{ name: 'b.py', text: `passage for ${line}\n` }] : []);
    expect((await promptsAt([onLine(5), onLine(40)], { chunksFor }))[1]).toContain('passage for 40');
  });

  test('a far jump gets the prompt that a new file would', async () =>
    expect((await promptsAt([onLine(1500), onLine(600)]))[1]).toBe((await promptsAt([onLine(600)]))[0]));

  test('a new passage comes late, and one that has left its file is dropped', async () => {
    const chunksFor = ({ line }) => [{ name: 'b.py', text: `passage for ${line}\n` }];
    const prompts = await promptsAt([onLine(250), onLine(252)], { chunksFor });
    expect(prompts[1]).toMatch(/passage for 250[^]*value_100 [^]*passage for 252/);
    expect((await promptsAt([onLine(250), onLine(252)], { chunksFor, isCurrent: () => false }))[1]).not.toContain(
      'for 250',
    );
  });
});

test.each([
  ['what precedes it', /\w+|[^\w\s]+\n*|\s/g],
  ['what follows it', /\w+|\s+|\S/g],
])("the lines' tokens are counted right where a line feed joins %s", (_, token) => {
  const generator = Object.assign(scriptedGenerator('', { controls: [] }), {
    countTokens: (text) => text.match(token)?.length ?? 0,
  });
  const cursor = at(`${'  a();\n'.repeat(100)}▌`);
  const size = generator.countTokens(cursor.above.join('\n'));
  const startAt = (contextTokens) => completerOn(generator, { contextTokens }).prompter.frameAt(cursor, []).start;
  expect([startAt(size + 1), startAt(size - 2) > 0]).toEqual([0, true]);
});
