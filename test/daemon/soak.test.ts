import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { redacted } from '../../extension/documents/credentials/redaction';
import { ClientSession } from '../../extension/daemon/session';
import { ModelPool } from '../../extension/engine/model-pool';
import { openedPlace, positionIn } from '../support/documents';
import { checkpoint, options, tinyEngine } from '../support/models';
import { seeded } from '../support/random';

const KEYSTROKES = 6000;
const SOURCE = readFileSync('models/calibration.txt', 'utf8');
const FIXED = { contextTokens: 48, maxLines: 1, minConfidence: 0, threads: 1 };
const MODELS = { model: checkpoint(), draftModel: checkpoint(), draftWeights: 'int4' };

/** A generator's cache of encodings has a limit of its own, which takes longer than a test to reach. */
function heldBytes(...generators) {
  for (const { encodings } of generators) encodings.clear();
  setFlagsFromString('--expose-gc');
  // A collection frees array buffers on another thread, and the next one waits for that.
  runInNewContext('gc(); gc();');
  return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;
}

/** A file in the session, with the cursor at the end of `before`. */
function fileIn({ documents }, path) {
  let { document } = openedPlace(documents, '▌\nend\n', path);
  return {
    before: '',
    type(removed, text) {
      const length = Math.min(removed, this.before.length);
      const changes = [{ offset: this.before.length - length, length, text }];
      documents.edit({ ...document, from: document.version, version: document.version + 1, changes });
      document = { ...document, version: document.version + 1 };
      this.before = this.before.slice(0, this.before.length - length) + text;
    },
    get place() {
      return { document, position: positionIn(this.before, this.before.length) };
    },
  };
}

/** Records what the generator is asked and gives, short of the end of a long line of random text. */
function recordGenerations(generator) {
  const generations = [];
  const generate = generator.generate.bind(generator);
  generator.generate = async (whole, signal) => {
    const request = { ...whole, maxTokens: Math.min(whole.maxTokens, 5) };
    const result = await generate(request, signal);
    generations.push({ request: { ...request, onText: undefined }, result });
    return result;
  };
  return generations;
}

test('through 6,000 keystrokes with cancels, pauses and new settings, answers are right and memory stays flat', async () => {
  const fresh = await tinyEngine({ ...FIXED, drafters: [] });
  const session = new ClientSession();
  await session.load({ options: options({ ...FIXED, ...MODELS }), standIn: false });
  const generations = recordGenerations(session.local.engine.generator);
  const generators = [fresh.generator, session.local.engine.generator];
  const random = seeded(1);
  const files = ['a.py', 'b.ts', 'c.go'].map((path) => fileIn(session, path));
  const counts = { written: 0, cancelled: 0, typedThrough: 0, readAhead: 0, accepted: 0 };
  const { generator } = session.local.engine;
  const prefill = generator.prefill.bind(generator);
  generator.prefill = (prompt, signal) => {
    counts.readAhead++;
    return prefill(prompt, signal);
  };
  let [file, shown, earlyBytes] = [files[0], '', 0];
  for (let keystroke = 0; keystroke < KEYSTROKES; keystroke++) {
    if (keystroke % 50 === 0) {
      const sampling = { temperature: random.pick([0, 0.9]), seed: keystroke };
      const drafters = random.pick(['auto', [], ['context', 'recycle'], ['model']]);
      const template = random.pick(['anchored', 'standard']);
      await session.configure(
        options({ ...FIXED, ...MODELS, ...sampling, drafters, template, draftLength: random.pick(['auto', 3]) }),
      );
      shown = '';
    }
    const [roll, start] = [random.next(), random.below(SOURCE.length - 300)];
    const isTypingThrough = /^\w\w/.test(shown) && roll < 0.7;
    if (isTypingThrough) file.type(0, shown[0]);
    else if (roll < 0.05) file = random.pick(files);
    else if (roll < 0.1) file.type(Infinity, SOURCE.slice(start, start + 150));
    else if (roll < 0.25) file.type(1 + random.below(12), '');
    else file.type(0, SOURCE.slice(start, start + 1 + random.below(4)));

    const control = new AbortController();
    if (!isTypingThrough && random.next() < 0.25) setImmediate(() => control.abort());
    const outcome = await session.complete({ place: file.place, trigger: 'automatic', delayMs: 0 }, control.signal);
    if (isTypingThrough) expect(outcome).toMatchObject({ reused: true, insertText: shown.slice(1) });
    else if (outcome.stats && !outcome.reused)
      expect(generations.at(-1).request.prompt.segments).toContainEqual(
        expect.toSatisfy((text) => text.endsWith?.(redacted(file.before).split('\n').at(-1))),
      );
    counts[isTypingThrough ? 'typedThrough' : outcome.outcome === 'cancelled' ? 'cancelled' : 'written']++;
    shown = outcome.insertText ?? '';
    if (random.next() < 0.1) await session.idle({ place: file.place, readAhead: true }, new AbortController().signal);

    for (const { request, result } of generations.splice(0)) {
      fresh.clearCaches();
      const { tokens } = await fresh.generator.generate(request);
      expect(result.tokens).toEqual(result.finish === 'cancelled' ? tokens.slice(0, result.tokens.length) : tokens);
      counts.accepted += result.stats.accepted;
    }
    if (keystroke === KEYSTROKES / 2) earlyBytes = heldBytes(...generators);
  }
  expect(Math.min(...Object.values(counts)), JSON.stringify(counts)).toBeGreaterThan(300);
  expect(heldBytes(...generators) / earlyBytes).toBeLessThan(1.15);
  await session.close();
});

test('while several clients type, ask for edits, cancel and leave, each answer is that of a fresh engine and memory stays flat', async () => {
  const fresh = await tinyEngine({ ...FIXED, drafters: [] });
  const [pool, random] = [new ModelPool(), seeded(2)];
  const join = async () => {
    const session = new ClientSession({ pool });
    await session.load({ options: options({ ...FIXED, ...MODELS }), standIn: false });
    const { generator, editGenerator } = session.local.engine;
    return { session, file: fileIn(session, 'a.py'), records: [generator, editGenerator].map(recordGenerations) };
  };
  const act = async ({ session, file }) => {
    const start = random.below(SOURCE.length - 300);
    file.type(
      file.before.length > 300 ? Infinity : 0,
      `${SOURCE.slice(start, start + 9)}${random.pick(['', '\nx = total(1)\ny = '])}`,
    );
    const control = new AbortController();
    if (random.next() < 0.3) setImmediate(() => control.abort());
    const edits = [{ path: 'a.py', line: 0, oldLines: ['w = total(1)'], newLines: ['w = total(1, 2)'] }];
    await (random.next() < 0.2
      ? session.predictEdit({ place: file.place, edits, problems: [], refused: [] }, control.signal)
      : session.complete({ place: file.place, trigger: 'invoke', delayMs: 0 }, control.signal));
  };
  const clients = [await join(), await join(), await join()];
  let [checked, earlyBytes] = [0, 0];
  for (let round = 0; round < 600; round++) {
    const acting = Promise.allSettled(clients.map(act));
    const leaving = round % 10 === 9 ? random.below(clients.length) : -1;
    await clients[leaving]?.session.close();
    for (const [index, { reason }] of (await acting).entries()) if (index !== leaving) expect(reason).toBeUndefined();
    for (const { request, result } of clients.flatMap(({ records }) => records.flatMap((own) => own.splice(0)))) {
      if (request.sampling.temperature > 0 || result.finish === 'cancelled') continue;
      fresh.clearCaches();
      expect(result.tokens).toEqual((await fresh.generator.generate(request)).tokens);
      checked++;
    }
    if (leaving >= 0) clients[leaving] = await join();
    if (round === 299) earlyBytes = heldBytes(fresh.generator);
  }
  expect([checked > 500, heldBytes(fresh.generator) / earlyBytes < 1.15]).toEqual([true, true]);
  for (const { session } of clients) await session.close();
});
