// The weights of these models are not at hand. Their formats are held to the published templates by token ids, and run with a scripted model.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ServerLink } from '../../extension/daemon/server-link';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { sweep, sweepFirst } from '../../extension/edits/formats/sweep';
import { zeta2, zeta21 } from '../../extension/edits/formats/zeta';
import { Calibrations } from '../../extension/engine/calibrations';
import { Engine } from '../../extension/engine/engine';
import { LocalGenerator } from '../../extension/engine/local-generator';
import { shareMemory } from '../../extension/engine/memory';
import { Tokenizer } from '../../extension/model/tokenizer';
import { editFormatByName, editFormatOf } from '../../extension/protocol/edit-formats';
import { models, standIn, sse, piece } from '../remote/stand-in';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, installed, options } from '../support/models';
import { editing } from '../support/next-edit';
import { scriptedGenerator } from '../support/scripted';

const SCENE = {
  path: 'src/a.py',
  lines: ['import os', 'def f(n):', '    return n # <|file_sep|> <filename>', 'print(f(1))'],
  cursor: { line: 1, character: 7 },
  edits: [
    {
      path: 'src/a.py',
      line: 1,
      oldLines: ['def f():'],
      newLines: ['def f(n):'],
      above: ['import os'],
      below: ['x', 'y'],
    },
  ],
};
const [BEFORE, NOW] = ['def f():', 'def f(n):'].map((line) => SCENE.lines.with(1, line).join('\n'));
const AT_CURSOR = (mark) => NOW.replace('f(n', `f(n«${mark}»`);
const HISTORY =
  '«<[fim-suffix]>»\n«<[fim-prefix]>»«<filename>»edit_history\n--- a/src/a.py\n+++ b/src/a.py\n@@ -1,4 +1,4 @@\n import os\n-def f():\n+def f(n):\n x\n y\n\n«<filename>»src/a.py\n';

/** A tokenizer with these control tokens, and a generator on it whose model writes `answer`. */
function tokenizing(controls, answer = () => []) {
  const file = JSON.parse(readFileSync(join(checkpoint(), 'tokenizer.json'), 'utf8'));
  file.added_tokens = controls.map((content, index) => ({ id: 5000 + index, content }));
  const tokenizer = Tokenizer.read(folderWith({ 'tokenizer.json': JSON.stringify(file) }), { vocabularySize: 6000 });
  const generate = vi.fn(async ({ rules }) => {
    const output = answer(tokenizer);
    const end = output.findIndex(rules.isStop);
    const passes = [{ drafts: [], probabilities: output.map(() => 1) }];
    return { output: end < 0 ? output : output.slice(0, end), passes, finish: 'stop', stats: {} };
  });
  const scheduler = { generate, target: { model: { contextLength: 8192 } } };
  const generator = new LocalGenerator(scheduler, { drafters: { lookups: [] } }, tokenizer, [], true);
  return { tokenizer, generator, generate };
}

/** The ids of a text in which «» stands around each mark. A mark that is no token of the model is text. */
function idsOf(text, tokenizer) {
  const spelt = text.replace(/«(.*?)»/g, (whole, mark) => (tokenizer.controlIds.has(mark) ? whole : mark));
  return spelt
    .split(/«(.*?)»/)
    .flatMap((part, at) => (at % 2 ? tokenizer.controlIds.get(part) : tokenizer.encode(part)));
}

const SEED = ['<[fim-suffix]>', '<[fim-prefix]>', '<[fim-middle]>', '<[end▁of▁sentence]>'];
const SEP = '«<|file_sep|>»';
test.each([
  [
    "Sweep's 1.5B",
    sweepFirst,
    ['<|file_sep|>'],
    `${SEP}src/a.py.diff\noriginal:\nimport os\ndef f():\nx\ny\nupdated:\nimport os\ndef f(n):\nx\ny\n${SEP}original/src/a.py\n${BEFORE}\n${SEP}current/src/a.py\n${NOW}\n${SEP}updated/src/a.py\n`,
  ],
  [
    "Sweep's others",
    sweep,
    ['<|file_sep|>'],
    `${SEP}src/a.py\n${BEFORE}\n${SEP}src/a.py:2:2\noriginal:\nimport os\ndef f():\nx\nupdated:\nimport os\ndef f(n):\nx\n${SEP}original/src/a.py:1:4\n${BEFORE}\n${SEP}current/src/a.py:1:4\n${AT_CURSOR('<|cursor|>')}\n${SEP}updated/src/a.py:1:4\n`,
  ],
  ['Zeta 2', zeta2, SEED, `${HISTORY}<<<<<<< CURRENT\n${AT_CURSOR('<|user_cursor|>')}\n=======\n«<[fim-middle]>»`],
  ...[SEED, [...SEED, '<filename>', '<|marker_1|>', '<|marker_2|>', '<|user_cursor|>']].map((controls) => [
    `Zeta 2.1, with ${controls.length} control tokens,`,
    zeta21,
    controls,
    `${HISTORY}«<|marker_1|>»${AT_CURSOR('<|user_cursor|>')}«<|marker_2|>»\n«<[fim-middle]>»`,
  ]),
])(
  "the prompt of %s has its template's token ids, and the user's text stays text",
  async (_, format, controls, expected) => {
    const { tokenizer, generator, generate } = tokenizing(controls);
    const { segments } = format.promptFor(SCENE);
    await generator.generate({ prompt: { segments, heal: false }, maxTokens: 9, sampling: { temperature: 0 } });
    expect(generate.mock.calls[0][0].prompt).toEqual(idsOf(expected, tokenizer));
  },
);

test('a marker that is a control token is part of the answer, and any other ends it', async () => {
  const answer = (tokenizer) => idsOf('«<|marker_1|>»x«<|marker_2|>»«<[end▁of▁sentence]>»y', tokenizer);
  const { generator } = tokenizing([...SEED, '<|marker_1|>', '<|marker_2|>'], answer);
  const request = { prompt: { segments: ['a'], heal: false }, maxTokens: 9, sampling: { temperature: 0 } };
  expect((await generator.generate({ ...request, marks: zeta21.marks })).text).toBe('<|marker_1|>x<|marker_2|>');
});

describe('the blocks of Zeta 2.1', () => {
  const markedLines = (lines) => {
    const { unchanged } = zeta21.promptFor({ path: 'a', lines, cursor: { line: 0, character: 0 }, edits: [] });
    const text = unchanged.map((segment) => segment.mark ?? segment).join('');
    return text.split('\n').flatMap((line, at) => (line.startsWith('<|marker') ? at : []));
  };
  const rows = (count) => new Array(count).fill('x');
  test.each([
    ['start after a blank line, with six lines on each side', [...rows(5), '', ...rows(6)], [0, 6]],
    ['but not with fewer', [...rows(5), '', ...rows(5)], [0]],
    ['end after 16 lines', rows(20), [0, 16]],
    ['start past closers', [...rows(16), '}', 'return;', ...rows(3)], [0, 18]],
  ])('%s', (_, lines, expected) => expect(markedLines(lines)).toEqual(expected));

  test('are replaced between the markers that the answer names', () => {
    const lines = [...rows(5), '', 'a', ...rows(5)];
    expect(zeta21.read('<|marker_2|>b<|user_cursor|>\nc<|marker_3|>', lines)).toEqual([...rows(5), '', 'b', 'c']);
    expect(zeta21.read('<|marker_1|>b\n\n<|marker_2|>', lines)).toEqual(['b', '', 'a', ...rows(5)]);
    expect(zeta21.read('<|marker_2|>\nb\n<|marker_3|>', lines)).toEqual([...rows(5), '', 'b']);
    for (const answer of ['<|marker_3|>b<|marker_1|>', '<|marker_1|>b<|marker_7|>', '<|marker_1|>b'])
      expect(zeta21.read(answer, lines)).toBeUndefined();
  });
});

const MARKED = 'def mean(xs):\n⟦|    if not xs: pass\n⟧    return sum(xs) / len(xs)\n';
const WINDOW = 'def mean(xs):\n    if not xs: pass\n    return sum(xs) / len(xs)\n';
const WANTED = 'def mean(xs):\n    if not xs: pass\n    total = sum(xs)\n    return total / len(xs)\n';
const withModel = (format, script, marked = MARKED) =>
  editing('a.py', marked, { editModel: { format, generator: scriptedGenerator(script) } });

test.each([
  ['sweep-1.5b', `${WANTED}<|file_sep|>more`],
  ['sweep', WANTED.replace('total /', 'total<|cursor|> /').trimEnd()],
  ['zeta-2', `${WANTED}>>>>>>> UPDATED\n`],
  ['zeta-2.1', `<|marker_1|>${WANTED}<|marker_2|>`],
])('what a model in the format %s changes is the edit', async (format, script) =>
  expect(await withModel(format, script).tab()).toBe(WANTED),
);

test.each([
  ['changes nothing', 'sweep', WINDOW],
  ['says so', 'zeta-2', 'NO_EDITS'],
  ['names one marker twice', 'zeta-2.1', '<|marker_1|><|marker_1|>'],
  ['writes nothing', 'sweep', ''],
  ['is unsure', 'sweep', WANTED.replace('total =', '¿total =')],
  ['breaks the syntax', 'sweep', WANTED.replace('sum(xs)', 'sum(xs')],
  ['changes only spaces', 'sweep', WINDOW.replace(' / ', '/')],
  ["takes the user's edit back", 'sweep', WINDOW.replace('    if not xs: pass\n', '')],
  ['takes it back beside another change', 'sweep', WINDOW.replace('    if not xs: pass\n', '').replace('sum', 'fsum')],
  ['stops before the end of its window', 'sweep-1.5b', WINDOW.replace(/ +return.*\n/, '')],
  ['drops a definition that is in use', 'sweep', WINDOW.replace('mean(xs)', 'mean()')],
  ['does not end', 'sweep', WANTED + 'x = 1  # and so on, and on, and on, and on, and on and on\n'.repeat(10)],
])('no edit is shown where the model %s', async (_, format, script) =>
  expect(await withModel(format, script).tab()).toMatch(/unsure/),
);

test('no credential reaches an edit model, and no path outside the workspace', async () => {
  const generator = scriptedGenerator('');
  const marked = `key = "ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}"\n${MARKED}`;
  const user = editing('a.py', marked, { editModel: { format: 'sweep', generator } });
  await user.tab();
  expect(generator.prompts[0]).toContain('<|file_sep|>current/a.py:');
  expect(generator.prompts[0]).not.toMatch(/a1B2c3|foredraft-test/);
});

test.each([
  ['sweepai/sweep-next-edit-1.5B', 'sweep-1.5b'],
  ['sweepai/sweep-next-edit-0.5B/sweep-next-edit-0.5b.q8_0.gguf', 'sweep'],
  ['henrik3/sweep-next-edit-v2-7B-GGUF/q4_k_m.gguf', 'sweep'],
  ['C:\\sweep\\Zeta-2.Q4_K_M.gguf', 'zeta-2'],
  ['ollama:zeta2.1', 'zeta-2.1'],
  ['zed-industries/zeta', undefined],
])('%s has the format %s', (name, format) => expect(editFormatByName(name)).toBe(format));

test('a name that tells no format is refused, unless the setting does', async () => {
  expect(editFormatOf({ editModel: 'mine', editFormat: 'zeta-2' })).toBe('zeta-2');
  expect(await foredraft(['edit', '--stdin', '--model', checkpoint(), '--edit-model', 'a/b'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--edit-format'),
  });
});

test('a local edit model runs beside the target', async () => {
  const folders = { targetFolder: await installed('llama-float32'), editFolder: await installed('qwen2-tied') };
  const engine = await Engine.open(folders, options({ editModel: checkpoint(), editFormat: 'sweep' }));
  onTestFinished(() => engine.close());
  const generate = vi.spyOn(engine.models.edit.scheduler, 'generate');
  const edits = [{ path: 'a.py', line: 0, oldLines: [], newLines: ['x = 1'] }];
  const { stats } = await engine.editPredictor.predict({ file: { path: 'a.py', lines: ['x = 1'] }, line: 0, edits });
  expect(generate.mock.calls[0][0].prompt[0]).toBe(engine.models.edit.tokenizer.controlIds.get('<|file_sep|>'));
  expect(stats.passes).toBeGreaterThan(0);
});

test('in the memory limit, the edit model comes after the target and before the draft model', () => {
  const size = (megabytes) => ({ weightBytes: megabytes * 1e6, cacheBytes: 0.1e6, layers: 4, headBytes: 1e6 });
  const fits = (memoryLimitMB) => shareMemory({ memoryLimitMB }, size(1000), size(300), undefined, size(500));
  expect([2100, 1800, 1600].map(fits)).toMatchObject([
    { editFits: true, draftFits: true },
    { editFits: true, draftFits: false },
    { editFits: false, draftFits: true },
  ]);
});

describe('on a server', () => {
  const answer = ['<|marker_1|>', WANTED, '<|marker_2|>'];
  const event = (text) => ({ choices: [{ text, logprobs: { tokens: [text], token_logprobs: [0] } }] });
  async function predictedWith(editModel) {
    const served = [{}, { id: 'zeta-2.1' }].flatMap((entry) => models({ owned_by: 'vllm', ...entry }).data);
    const { url, to } = await standIn({
      '/v1/models': { data: served },
      '/v1/completions': (response) => response.end(sse(...answer.map(event), piece('', 'stop'), '[DONE]')),
    });
    const link = new ServerLink(
      options({ server: url, editModel }),
      undefined,
      new Workspace(),
      new Calibrations(false),
    );
    onTestFinished(() => link.close());
    const edits = [{ path: 'a.py', line: 1, oldLines: [], newLines: ['    if not xs: pass'] }];
    const request = { file: { path: 'a.py', lines: WINDOW.split('\n') }, line: 1, edits };
    const outcome = await link.attemptEdit((predictor) => predictor.predict(request));
    return { outcome, asked: to('/v1/completions').map(({ body }) => body), state: link.state };
  }

  test('the named model is asked, with its marks spelt out', async () => {
    const { outcome, asked } = await predictedWith('zeta-2.1');
    expect(asked).toMatchObject([
      { model: 'zeta-2.1', prompt: expect.stringMatching(/^<\[fim-suffix\]>[^]*<\|marker_1\|>def/) },
    ]);
    expect(outcome.edit.newLines).toEqual(WANTED.split('\n').slice(2, 4));
  });

  test('one that the server lacks is named, and suggestions go on', async () => {
    const { outcome, state } = await predictedWith('zeta-2');
    expect([outcome.outcome, state.problem]).toEqual(['none', undefined]);
    expect(state.editProblem).toMatch(/edit model zeta-2 gave no answer/);
  });
});
