// Real weights against llama.cpp's own programs. It runs after: eval "$(node scripts/llama-server.mjs)"
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { install } from '../../../extension/install/install';
import { foredraft } from '../../support/command-line';
import { folderWith } from '../../support/files';
import { ggufFile } from '../../support/gguf';
import { references, SMOLLM2, tokenizerIn } from '../../support/models';

const { LLAMA_SERVER, LLAMA_MODEL, LLAMA_DRAFT_MODEL } = process.env;
const run = (program, ...args) =>
  execFileSync(join(dirname(LLAMA_SERVER), program), args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });

test.skipIf(!LLAMA_SERVER)("token ids are llama.cpp's, on code, CRLF, emoji and CJK", async () => {
  const tokenizer = tokenizerIn(await install({ source: LLAMA_MODEL, weights: 'auto' }, { threads: 2 }));
  const texts = references()[SMOLLM2].texts.map(({ text }) => text);
  const text = [...texts, readFileSync('models/calibration.txt', 'utf8')].join('\n');
  const file = join(folderWith({ text }), 'text');
  const flags = ['--ids', '--no-parse-special', '--no-escape', '--log-disable'];
  expect(tokenizer.encode(text)).toEqual(JSON.parse(run('llama-tokenize', '-m', LLAMA_MODEL, '-f', file, ...flags)));
});

test.skipIf(!LLAMA_SERVER)('a Q8_0 file, with a Q4_0 file drafting, writes what llama.cpp writes', async () => {
  const prompt = 'import numpy as np\nimport matplotlib.';
  const flags = [
    '--model',
    LLAMA_MODEL,
    '--draft-model',
    LLAMA_DRAFT_MODEL,
    '--drafters',
    'model',
    '--draft-length',
    '2',
  ];
  const [{ text, stats }] = (await foredraft(['generate', '--stdin', ...flags], { input: [{ prompt, maxTokens: 4 }] }))
    .lines;
  expect(run('llama-simple', '-m', LLAMA_MODEL, '-n', '4', prompt).trimEnd()).toBe((prompt + text).trimEnd());
  expect(stats.accepted).toBeGreaterThan(0);
});

test.skipIf(!LLAMA_SERVER)('a file of Qwen3 writes what llama.cpp writes', async () => {
  // After this prompt, the random weights come near no tie.
  const [file, prompt] = [ggufFile('qwen3-bf16'), 'def total(orders):'];
  const flags = ['--stdin', '--model', file, '--weights', 'float32'];
  const [{ text, tokens }] = (await foredraft(['generate', ...flags], { input: [{ prompt, maxTokens: 6 }] })).lines;
  const readable = (written) => written.replaceAll('\uFFFD', '').trimEnd();
  expect([tokens.length, readable(run('llama-simple', '-m', file, '-n', '6', prompt))]).toEqual([
    6,
    readable(prompt + text),
  ]);
});
