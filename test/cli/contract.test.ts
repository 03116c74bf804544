import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { readLines, splitAt } from '../../extension/cli/input';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, REAL_HOME, SMOLLM2 } from '../support/models';

const real = (args, more = {}) =>
  foredraft([...args, '--model', SMOLLM2], { env: { FOREDRAFT_HOME: REAL_HOME }, ...more });
const tiny = (args, more) => foredraft([...args, '--model', checkpoint()], more);
const SOURCE = 'def add(a, b):\n    return a + b\n\ndef subtract(a, b):\n    \n';
const STATS = [
  'promptTokens',
  'reusedTokens',
  'generatedTokens',
  'prefillMs',
  'decodeMs',
  'passes',
  'drafted',
  'accepted',
  'byDrafter',
];

test('the stock operators and chains can be asked for', async () => {
  const args = ['generate', '--stdin', '--weights', 'float32'];
  const input = [{ prompt: 'import os\nimport numpy as', maxTokens: 6 }];
  const [{ tokens }] = (await real(args, { input })).lines;
  expect(tokens).toHaveLength(6);
  for (const flags of [['--kernels', 'stock'], ['--no-draft-branches'], ['--draft-branches']])
    expect(await real([...args, ...flags], { input })).toMatchObject({ stderr: '', lines: [{ tokens }] });
  expect(await real([...args, '--kernels', 'fast'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('auto, stock'),
  });
  const home = folderWith();
  for (const [kernels, files] of [
    ['auto', 1],
    ['stock', 2],
  ]) {
    await tiny([...args, '--kernels', kernels], { input, env: { FOREDRAFT_HOME: home } });
    expect(readdirSync(join(home, 'experience'))).toHaveLength(files); // each back end has its own
  }
});

describe('complete FILE', () => {
  test.each([
    ['clean', SOURCE],
    ['with CRLF and a byte order mark', `\uFEFF${SOURCE.replaceAll('\n', '\r\n')}`],
    ['in UTF-16, with no final newline', Buffer.from(`\uFEFF${SOURCE.slice(0, -1)}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\uFEFF${SOURCE}`, 'utf16le').swap16()],
  ])('prints the suggestion for a file that is %s', async (_, content) => {
    const file = join(folderWith({ 'a.py': content }), 'a.py');
    expect(await real(['complete', file, '--line', '5', '--column', '5'])).toMatchObject({
      status: 0,
      stdout: 'return a - b\n',
      stderr: '',
    });
  });

  test('no suggestion is a success', async () => {
    const args = ['complete', join(folderWith({ 'a.py': SOURCE }), 'a.py'), '--line', '1', '--column', '9'];
    expect(await tiny(args)).toMatchObject({ status: 0, stdout: '' });
    expect((await tiny([...args, '--json'])).lines).toEqual([{ outcome: 'mid-line' }]);
  });

  test('columns are UTF-16 units', () => {
    expect(splitAt('a\r\n🙂é漢x', 2, 5)).toEqual({ prefix: 'a\r\n🙂é漢', suffix: 'x' });
    expect(splitAt('a\n', 2, 1)).toEqual({ prefix: 'a\n', suffix: '' });
    expect(() => splitAt('🙂', 1, 2)).toThrow('inside a character');
  });
});

test('complete --stdin answers each line in order, on one warm engine, past bad lines', async () => {
  const request = { path: 'a.py', prefix: SOURCE.slice(0, -1), suffix: '\n' };
  const good = [{ ...request, trigger: 'idle' }, request, { ...request, path: '.env' }].map((line) =>
    JSON.stringify(line),
  );
  const input = ['\uFEFF{oops', '', '[]', '{"prefix": 1}', '{"prefix": "", "trigger": "now"}', ...good].join('\r\n');
  const { status, lines } = await real(['complete', '--stdin'], { input });
  expect(status).toBe(0);
  expect(lines.map(({ outcome }) => outcome)).toEqual([
    'error',
    'error',
    'error',
    'error',
    'read-ahead',
    'suggested',
    'excluded',
  ]);
  expect(
    lines
      .slice(0, 4)
      .map(({ message }) => message)
      .join('\n'),
  ).toMatch(/not valid JSON.*\n.*expected object.*\n.*"prefix".*\n.*"trigger"/);
  const { stats, ...suggestion } = lines[5];
  expect(suggestion).toMatchObject({ insertText: 'return a - b', replace: { before: 0, after: 0 } });
  expect(Object.keys(stats).sort()).toEqual(STATS.toSorted());
  expect(stats.reusedTokens).toBe(stats.promptTokens - 1);
});

test('generate gives the same tokens with each drafter, and counts their drafts', async () => {
  const prompt =
    'def read_settings(path):\n    with open(path) as handle:\n        return json.load(handle)\n\ndef read_users(path):';
  const workspace = folderWith({ 'io.py': `${prompt}\n    with open(path) as handle:\n` });
  const input = [
    { prompt, maxTokens: 0 },
    { prompt, maxTokens: 12 },
  ];
  const [ahead, plain] = (await real(['generate', '--stdin', '--drafters', 'none'], { input })).lines;
  expect(ahead).toMatchObject({ text: '', tokens: [], stats: { passes: 0, generatedTokens: 0 } });
  expect(plain).toMatchObject({
    text: expect.stringMatching(/^\n {4}with open\(path\)/),
    stats: { generatedTokens: 12, passes: 12, drafted: 0 },
  });
  for (const name of ['context', 'workspace', 'model']) {
    const flags = [
      '--drafters',
      name,
      '--draft-length',
      '3',
      '--workspace',
      workspace,
      '--draft-model',
      SMOLLM2,
      '--draft-weights',
      'int4',
    ];
    const { tokens, stats } = (await real(['generate', '--stdin', ...flags], { input })).lines[1];
    expect(tokens).toEqual(plain.tokens);
    expect(stats.byDrafter).toEqual({ [name]: { drafted: stats.drafted, accepted: 12 - stats.passes } });
    expect(stats.passes).toBeLessThan(9);
  }
});

test('a seed repeats a sample, and no seed does not', async () => {
  const sample = async (...flags) =>
    (
      await tiny(['generate', '--stdin', '--temperature', '1', ...flags], {
        input: Array(4).fill({ prompt: 'def', maxTokens: 12 }),
      })
    ).lines.map(({ text }) => text);
  const [one, other, free] = [await sample('--seed', '1'), await sample('--seed', '2'), await sample()];
  expect([new Set(one).size, new Set([...one, ...other]).size]).toEqual([1, 2]);
  expect(new Set(free).size).toBeGreaterThan(1);
});

test('a prompt beyond the context is an error line, and an empty one is served', async () => {
  const input = [
    { prompt: 'x '.repeat(40_000) },
    { prompt: 'x'.repeat(5_000_000) },
    { prompt: 'x', maxTokens: -1 },
    { prompt: '', maxTokens: 1 },
  ];
  const { lines } = await tiny(['generate', '--stdin'], { input });
  expect(lines.map(({ message }) => message)).toEqual(
    [/holds 32768 tokens/, /5000000 characters/, /"maxTokens"/]
      .map((pattern) => expect.stringMatching(pattern))
      .concat(undefined),
  );
});

test('lines are read whole across chunks, from UTF-16 too, and an overlong one is an error', async () => {
  const bytes = Buffer.from(`\uFEFF🙂\r\n\r\n${'x'.repeat(30)}\nlast`, 'utf16le');
  const lines = [];
  for await (const line of readLines(Readable.from([...bytes].map((byte) => Buffer.of(byte))), 20))
    lines.push(line.message ?? line);
  expect(lines).toEqual(['🙂', 'The line is longer than the limit of 20 characters.', 'last']);
});

test('a line may hold a line separator, and a replacement character of its own', async () => {
  const text = JSON.stringify('a\u2028b\uFFFD');
  for await (const line of readLines(Readable.from([Buffer.from(text)])))
    expect(JSON.parse(line)).toBe(JSON.parse(text));
  expect.assertions(1);
});

test('a line in Latin-1 is refused, and its UTF-8 neighbour read', async () => {
  const bytes = Buffer.concat([Buffer.from('\uFEFF\né\n'), Buffer.from('é\n', 'latin1')]);
  const lines = [];
  for await (const line of readLines(Readable.from([...bytes].map((byte) => Buffer.of(byte)))))
    lines.push(line.message ?? line);
  expect(lines).toEqual(['é', 'The line is not valid UTF-8. Send UTF-8.']);
});

test.each([
  ['complete', 'either FILE'],
  ['complete a.py', 'needs --line and --column'],
  ['complete missing.py --line 1 --column 1', 'missing.py does not exist'],
  ['complete . --line 1 --column 1', 'is a folder'],
  ['complete latin1.py --line 1 --column 1', 'not valid UTF-8'],
  ['complete image.png --line 1 --column 1', 'is binary'],
  ['complete a.py --line 0 --column 1', 'whole number from 1'],
  ['complete a.py --line 9 --column 1', 'the file has 6 lines'],
  ['complete a.py --line 1 --column 99', 'past the end of line 1'],
  ['generate', "'--stdin'"],
  ['generate --stdin --model nonsense', 'is not a preset'],
  ['generate --stdin --model ./nowhere', 'does not exist'],
  ['generate --stdin --model a.py', 'is not a GGUF file'],
  ['generate --stdin --weights int3', 'int4, int8, float32'],
  ['generate --stdin --drafters context,oracle', '"oracle" is not one of context, '],
  [`generate --stdin --drafters medusa --model ${checkpoint()}`, 'has no Medusa heads'],
  [`generate --stdin --drafters datastore --model ${checkpoint()}`, 'There is no datastore at'],
  [`generate --stdin --datastore a.py --model ${checkpoint()}`, 'is not a datastore'],
  ['generate --stdin --memory-limit lots', '--memory-limit lots: expected'],
  [`generate --stdin --memory-limit 64 --model ${checkpoint()}`, 'the memory limit is 64 MB'],
  ['serve --port 70000', 'from 0 to 65535'],
  ['serve --port 0 --host 0.0.0.0', 'needs a key'],
  ['generate --stdin --drafters model --model qwen-0.5b', 'needs a draft model'],
  ['generate --stdin --model qwen-0.5b --draft-model smollm2-360m', 'is a preset'],
  ['generate --stdin --draft-length 1.5', '--draft-length 1.5'],
  ['generate --stdin --temperature -1', '--temperature -1'],
  ['generate --stdin --threads 0', '--threads 0'],
  ['generate --stdin --workspace nowhere', 'nowhere is not a folder'],
  ['models remove smollm2-360m', 'is not installed'],
  ['translate', 'unknown command'],
])('"%s" exits with 2 and names the cause', async (command, words) => {
  const cwd = folderWith({
    'a.py': SOURCE,
    'latin1.py': Buffer.from('é = 1', 'latin1'),
    'image.png': Buffer.from([137, 80, 0, 0]),
  });
  expect(await foredraft(command.split(' '), { cwd })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
});

test('models are pulled, listed and removed', async () => {
  const env = { FOREDRAFT_HOME: folderWith() };
  const listed = async () =>
    (await foredraft(['models', 'list', '--json'], { env })).lines[0].installed.map(({ weights }) => weights);
  for (const weights of ['int4', 'float32'])
    await foredraft(['models', 'pull', checkpoint(), '--weights', weights], { env });
  expect(await listed()).toEqual(['float32', 'int4']);
  expect((await foredraft(['models'], { env })).stdout).toMatch(
    /qwen-1\.5b .* 4\.1 GB +Apache-2\.0[^]*qwen2-tied +int4/,
  );
  await foredraft(['models', 'remove', checkpoint(), '--weights', 'int4'], { env });
  expect(await listed()).toEqual(['float32']);
});

test('the demo colours tokens by drafter, and compares the drafters', async () => {
  const args = [
    'demo',
    'models/calibration.txt',
    '--line',
    '11',
    '--draft-model',
    SMOLLM2,
    '--draft-weights',
    'int4',
    '--draft-length',
    '3',
  ];
  const { stdout } = await real(args, { env: { FOREDRAFT_HOME: REAL_HOME, FORCE_COLOR: '1', NO_COLOR: undefined } });
  expect(stdout.split('\u001b[35m').length).toBeGreaterThan(5);
  expect(stdout).toMatch(/none \(plain\) .* 1\.00x +yes\ncontext .* yes\nmodel .* yes\ncontext \+ model .* yes\n$/);
});

test('input past the limits is refused within a small heap, and a 20 MB file is served within it', async () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=256' };
  const folder = folderWith({ 'huge.py': '', 'large.py': 'total = compute(a, b)\n'.repeat(900_000) });
  truncateSync(join(folder, 'huge.py'), 3e9);
  const complete = (name, line) =>
    tiny(['complete', join(folder, name), '--line', line, '--column', '1', '--json', '--trigger', 'invoke'], { env });
  expect(await complete('huge.py', '1')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('limit of 64 MB'),
  });
  expect((await complete('large.py', '800000')).lines[0].stats.promptTokens).toBeLessThanOrEqual(1024);
  const input = Buffer.concat([Buffer.alloc(300e6, 'x'), Buffer.from('\n{"prompt": "a", "maxTokens": 1}')]);
  const { lines } = await tiny(['generate', '--stdin'], { env, input });
  expect(lines).toMatchObject([
    { message: expect.stringContaining('longer than the limit') },
    { stats: { passes: 1 } },
  ]);
});
