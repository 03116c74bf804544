import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { cursorOf } from '../../extension/completion/cursor';
import { options, tinyEngine } from '../support/models';
import { seeded } from '../support/random';

const REQUESTS = 10_000;
const SOURCE = readFileSync('models/calibration.txt', 'utf8');
const FIXED = { contextTokens: 48, maxLines: 1, minConfidence: 0, threads: 1 };

test('through 10,000 requests with cancels, edits and setting changes, each answer is that of an engine with nothing cached', async () => {
  const [engine, fresh] = [await tinyEngine(FIXED), await tinyEngine({ ...FIXED, drafters: [] })];
  const random = seeded(1);
  const files = ['a.py', 'b.ts', 'c.go'].map((path) => ({ path, prefix: '', suffix: '' }));
  setFlagsFromString('--expose-gc');
  const heldBytes = () => (
    runInNewContext('gc')(),
    process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers
  );
  const counts = { answered: 0, cancelled: 0, accepted: 0 };
  let file = files[0];
  let earlyBytes;
  for (let request = 0; request < REQUESTS; request++) {
    const roll = random.next();
    const start = random.below(SOURCE.length - 300);
    if (roll < 0.05) file = random.pick(files);
    else if (roll < 0.1)
      Object.assign(file, {
        prefix: SOURCE.slice(start, start + 150),
        suffix: `\n${SOURCE.slice(start + 150, start + 200)}`,
      });
    else if (roll < 0.25) file.prefix = file.prefix.slice(0, -1 - random.below(12));
    else file.prefix += SOURCE.slice(start, start + 1 + random.below(4));
    if (request % 50 === 0) {
      const shared = {
        ...FIXED,
        template: random.pick(['anchored', 'standard']),
        temperature: random.pick([0, 0.9]),
        seed: request,
      };
      engine.configure(
        options({
          ...shared,
          drafters: random.pick(['auto', [], ['context', 'recycle'], ['model']]),
          draftLength: random.pick(['auto', 3]),
        }),
      );
      fresh.configure(options({ ...shared, drafters: [] }));
    }
    const cursor = cursorOf(file);
    const asked = {
      prompt: engine.completer.promptAt(cursor, engine.completer.frameAt(cursor)),
      maxTokens: random.below(7),
      sampling: engine.completer.options.sampling,
    };
    const control = new AbortController();
    if (random.next() < 0.25) setImmediate(() => control.abort());
    const { tokens, finish, stats } = await engine.generator.generate(asked, control.signal);
    fresh.generator.decoder.forget();
    const expected = (await fresh.generator.generate(asked)).tokens;
    expect(tokens).toEqual(finish === 'cancelled' ? expected.slice(0, tokens.length) : expected);
    counts[finish === 'cancelled' ? 'cancelled' : 'answered']++;
    counts.accepted += stats.accepted;
    if (request === REQUESTS / 2) earlyBytes = heldBytes();
  }
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(1000);
  expect(heldBytes() / earlyBytes).toBeLessThan(1.15);
});
