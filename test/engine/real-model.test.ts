import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { probabilityUpTo } from '../../extension/completion/generator';
import { Engine } from '../../extension/engine/engine';
import { installed, options, realEngine, SMOLLM2, tinyEngine } from '../support/models';
import { accept, at } from '../support/scripted';

let engine;
beforeAll(async () => (engine = await realEngine({ minConfidence: 0 })));
afterAll(() => engine.close());

const SOURCE = readFileSync('models/calibration.txt', 'utf8');
const complete = async (document) => accept(document, await engine.completer.complete(at(document), 'automatic'));

/** The output, and the target's logits at each of its positions. */
async function record(changes, sampling, text) {
  const { drafters } = (engine.generator.speculator = engine.speculatorFor(options(changes)));
  const rows = new Map();
  drafters.lookups.push({
    name: 'spy',
    propose: () => [],
    observeLogits: (tokens, logits) => rows.set(tokens.join(), logits.slice()),
  });
  const { tokens, stats } = await engine.generator.generate({
    prompt: { segments: [text], heal: false },
    maxTokens: 24,
    sampling,
  });
  const prompt = engine.models.tokenizer.encode(text);
  return {
    tokens,
    stats,
    logits: Buffer.concat(
      tokens.map((_, i) => Buffer.from(rows.get([...prompt, ...tokens.slice(0, i).map(({ id }) => id)].join()).buffer)),
    ),
  };
}

test.each([{ temperature: 0 }, { temperature: 0.8, seed: 7 }])(
  'with %j, logits are the same to the bit with speculation on and off',
  async (sampling) => {
    const text = SOURCE.slice(0, SOURCE.indexOf('    return sorted')).trimEnd();
    const plain = await record({ drafters: [] }, sampling, text);
    expect(plain.stats.drafted).toBe(0);
    for (const changes of [
      { drafters: ['context'], draftLength: 5 },
      { drafters: ['model'], draftLength: 3 },
      { drafters: ['context', 'recycle', 'model'] },
    ]) {
      engine.clearCaches();
      const { tokens, stats, logits } = await record(changes, sampling, text);
      expect(tokens).toEqual(plain.tokens);
      expect(logits.equals(plain.logits)).toBe(true);
      if (changes.draftLength) expect(stats.accepted).toBeGreaterThan(0);
    }
    engine.configure(engine.options);
  },
);

test('the model stops being sure at the same token with any drafter, and scores its text as it wrote it', async () => {
  const prompt = 'def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    return';
  const request = { prompt: { segments: [prompt], heal: false }, maxTokens: 48, sampling: { temperature: 0 } };
  const written = [];
  for (const changes of [{ drafters: [] }, { drafters: ['context', 'model'], draftLength: 8 }]) {
    engine.generator.speculator = engine.speculatorFor(options(changes));
    written.push(await engine.generator.generate({ ...request, leastProbability: 0.3 }));
  }
  engine.configure(engine.options);
  const [plain, drafted] = written;
  expect([drafted.finish, drafted.tokens, drafted.stats.accepted > 0]).toEqual(['unsure', plain.tokens, true]);
  expect(probabilityUpTo(plain.tokens.slice(0, -1))).toBeGreaterThanOrEqual(0.3);
  expect(probabilityUpTo(plain.tokens)).toBeLessThan(0.3);
  const { probability } = await engine.generator.score(prompt, plain.text);
  expect(probability).toBeCloseTo(probabilityUpTo(plain.tokens), 5);
});

test.each([
  ['import os\nimport sys\nimport colle▌', /^import collections$/m],
  ['import nu▌', /^import numpy as np$/],
  ['def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    ▌', /\n {4}return a - b$/],
  ['def add(a, b):\r\n\treturn a + b\r\n\r\ndef subtract(a, b):\r\n\t▌\r\n', /:\r\n\treturn a - b\r\n$/],
  ['first = len(rows)\nprint(first)\nsecond = len(columns)\nprint(▌)', /\nprint\(second\)$/],
  ['a = "🙂é漢字"\nb = "🙂é漢字"\nc = "🙂é漢▌"', /c = "🙂é漢字"$/],
])('%j is completed', async (document, expected) => {
  expect(await complete(document)).toMatch(expected);
});

test('drafts branch by default on our operators alone, and an explicit choice holds on both', async () => {
  const stock = await tinyEngine({ kernels: 'stock' });
  const branching = ({ models }) =>
    ['auto', true, false].map((draftBranches) => models.controllers.policyFor(options({ draftBranches })).branches);
  expect([branching(engine), branching(stock)]).toEqual([
    [true, true, false],
    [false, true, false],
  ]);
  expect(stock.models.controllers.file.path).not.toBe((await tinyEngine()).models.controllers.file.path);
});

test('a keystroke cuts reading ahead short, and what was prefilled stays right', async () => {
  const { generator } = engine;
  const request = { prompt: { segments: [SOURCE], heal: false }, maxTokens: 4, sampling: { temperature: 0 } };
  const { tokens } = await generator.generate(request);
  engine.clearCaches();
  const { model } = engine.models;
  const pass = model.pass.bind(model);
  const control = new AbortController();
  const passes = vi.spyOn(model, 'pass').mockImplementationOnce(pass);
  passes.mockImplementationOnce((...args) => (control.abort(), pass(...args)));
  expect((await generator.generate({ ...request, maxTokens: 0 }, control.signal)).finish).toBe('cancelled');
  expect(passes.mock.settledResults.map(({ type }) => type)).toEqual(['fulfilled', 'rejected']);
  passes.mockRestore();
  expect((await generator.generate(request)).tokens).toEqual(tokens);
});

test('an output keeps off the starts that it is to avoid, with drafts and healing too', async () => {
  const request = {
    prompt: { segments: ['import numpy as np\nimport os\nimport nu'], heal: true },
    maxTokens: 4,
    sampling: { temperature: 0 },
  };
  const first = await engine.generator.generate(request);
  const second = await engine.generator.generate({ ...request, avoid: [first.tokens.slice(0, 2).map(({ id }) => id)] });
  expect([second.tokens[0], second.tokens[1].id === first.tokens[1].id]).toEqual([first.tokens[0], false]);
});

test('a keystroke prefills only what was typed', async () => {
  const above = SOURCE.slice(0, SOURCE.indexOf('    return sorted'));
  await engine.completer.complete(at(`${above}    ▌`), 'idle');
  for (const typed of ['r', 'ret', 'return ', 'return result\n', 'return result\n\nd']) {
    const { stats } = await engine.completer.complete(at(`${above}    ${typed}▌`), 'automatic');
    expect(stats.promptTokens).toBeGreaterThan(190);
    expect(stats.promptTokens - stats.reusedTokens).toBeLessThanOrEqual(3);
  }
});

test('a draft model with another tokenizer is refused', async () => {
  await expect(
    Engine.open(
      { targetFolder: await installed(SMOLLM2, 'int8'), draftFolder: await installed('qwen2-tied') },
      options(),
    ),
  ).rejects.toThrow(/qwen2-tied has another tokenizer than HuggingFaceTB\/SmolLM2-135M/);
});

test('a draft model whose vocabulary is only padded differently is taken', async () => {
  for (const [target, draft] of [
    ['qwen2-tied', 'qwen2-sharded'],
    ['qwen2-sharded', 'qwen2-tied'],
  ]) {
    const tiny = await Engine.open(
      { targetFolder: await installed(target), draftFolder: await installed(draft) },
      options({ drafters: ['model'], draftLength: 2 }),
    );
    const request = { prompt: { segments: ['def f'], heal: false }, maxTokens: 20, sampling: { temperature: 0 } };
    const { tokens, stats } = await tiny.generator.generate(request);
    tiny.configure(options({ drafters: [] }));
    expect([stats.drafted > 0, tokens]).toEqual([true, (await tiny.generator.generate(request)).tokens]);
  }
});

test("Qwen's template holds each control token once, by id, though the file spells one", async () => {
  const tiny = await tinyEngine();
  const generate = vi.spyOn(tiny.models.scheduler, 'generate');
  await tiny.completer.complete(at('TAG = "<|fim_middle|>"\nx = 1 +▌\nend\n', '/repo/a.py'), 'automatic');
  const { prompt, rules } = generate.mock.calls[0][0];
  const names = new Map([...tiny.models.tokenizer.controlIds].map(([name, id]) => [id, `[${name.slice(2, -2)}]`]));
  expect(prompt.map((token) => names.get(token) ?? tiny.models.tokenizer.pieces[token]).join('')).toMatch(
    /^\[repo_name\]repo\n\[file_sep\]a\.py\n\[fim_prefix\]\[fim_suffix\]\nend\n\[fim_middle\]TAG = "<\|fim_middle\|>"\nx = 1 ?$/,
  );
  expect([...names.keys(), 495].every(rules.isStop)).toBe(true);
});

test('with a model that infills too, a keystroke prefills only what was typed', async () => {
  const { completer } = await tinyEngine();
  const typedAt = (typed) => at(`${SOURCE.slice(0, 200)}\nx = ${typed}▌\nprint(x)\n`);
  await completer.complete(typedAt(''), 'idle');
  for (const typed of ['r', 're', 'ret', 'ret ', 'ret +']) {
    const { stats } = await completer.complete(typedAt(typed), 'automatic');
    expect(stats.promptTokens).toBeGreaterThan(80);
    expect(stats.promptTokens - stats.reusedTokens).toBeLessThanOrEqual(3);
  }
});
