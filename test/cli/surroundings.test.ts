// The command line where its surroundings are unkind.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderNameOf } from '../../extension/model/folders';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, checkpointCopy, installed } from '../support/models';

const MODEL = ['--model', checkpoint()];
const REQUEST = JSON.stringify({ path: 'a.py', prompt: 'x', prefix: 'x = ', maxTokens: 2 });

function shell(script, env = {}) {
  const variables = {
    ...process.env,
    CLI: 'dist/cli.js',
    NODE: process.execPath,
    MODEL: checkpoint(),
    REQUEST,
    ...env,
  };
  return new Promise((resolve) =>
    execFile('bash', ['-c', script], { env: variables }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('it works under a limit on addresses', async () => {
    const { stdout, stderr } = await shell(
      'ulimit -v 8000000; echo "$REQUEST" | "$NODE" $CLI complete --stdin --model "$MODEL"',
    );
    expect(stdout, stderr).toContain('"passes"');
  });

  test('a pipe named .gitignore is passed over', async () => {
    const folder = folderWith({ 'b.py': 'y = 1\n' });
    execFileSync('mkfifo', [join(folder, '.gitignore')]);
    expect(
      (await foredraft(['complete', '--stdin', '--workspace', folder, ...MODEL], { input: `${REQUEST}\n` })).lines,
    ).toHaveLength(1);
  });

  test('a server under a memory limit ends with the process that was started', async () => {
    const child = spawn(process.execPath, ['dist/cli.js', 'serve', '--port', '0', '--memory-limit', '500', ...MODEL]);
    const [url] = /http\S+/.exec((await once(child.stdout, 'data'))[0]);
    child.kill('SIGKILL');
    await expect
      .poll(
        () =>
          fetch(`${url}/health`).then(
            () => 'serving',
            () => 'gone',
          ),
        { timeout: 30_000 },
      )
      .toBe('gone');
  });

  test('a full output is a plain message, and a reader that leaves spoils no install', async () => {
    expect(await shell('echo "$REQUEST" | "$NODE" $CLI generate --stdin --model "$MODEL" >/dev/full')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/foredraft: the output cannot be written \(ENOSPC.*\)\.\n$/),
    });
    const home = folderWith();
    await shell('"$NODE" $CLI models pull "$MODEL" 2>&1 | head -1', { FOREDRAFT_HOME: home });
    expect(readdirSync(join(home, 'models'))).toEqual([expect.stringMatching(/-int8$/)]);
  });
});

test('auto runs an installed model where its record cannot be written, and an install there names the store', async () => {
  const home = folderWith({ file: '' });
  await foredraft(['models', 'pull', checkpoint()], { env: { FOREDRAFT_HOME: home } });
  const path = join(home, 'models', readdirSync(join(home, 'models'))[0], 'manifest.json');
  mkdirSync(join(home, 'auto.json'));
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), source: 'Qwen/Qwen2.5-Coder-0.5B' }));
  renameSync(join(path, '..'), join(home, 'models', `${folderNameOf('Qwen/Qwen2.5-Coder-0.5B')}-int8`));
  const env = { FOREDRAFT_HOME: home, HF_ENDPOINT: 'not to be asked' };
  const generated = await foredraft(['generate', '--stdin', '--memory-limit', '1000'], { env, input: `${REQUEST}\n` });
  expect(generated.stdout, generated.stderr).toContain('"tokens"');
  const refused = await foredraft(['models', 'pull', checkpointCopy()], {
    env: { FOREDRAFT_HOME: join(home, 'file', 'store') },
  });
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('cannot be written') });
});

test.each([
  ['fewer layers', (manifest) => manifest.architecture.layers--],
  ['another offset', (manifest) => (manifest.matrices['0.q'].tiles.offset += 64)],
  ['another offset, and no checksum', (manifest) => ((manifest.vectors.norm.offset = 0), delete manifest.crc32)],
  ['fewer layers, and no checksum', (manifest) => (manifest.architecture.layers--, delete manifest.crc32)],
  ['another epsilon', (manifest) => (manifest.architecture.normEpsilon = 1)],
])('a manifest with %s is noticed and repaired', async (_, change) => {
  const path = join(await installed('qwen2-tied', 'int8'), 'manifest.json');
  const text = readFileSync(path, 'utf8');
  const manifest = JSON.parse(text);
  change(manifest);
  writeFileSync(path, JSON.stringify(manifest));
  expect((await foredraft(['models', 'list'])).stdout).toContain('has changed since it was installed');
  await foredraft(['models', 'pull', checkpoint()]);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('doctor says that no model is installed, and models names an unknown command', async () => {
  expect((await foredraft(['doctor'], { env: { FOREDRAFT_HOME: folderWith() } })).stdout).toContain(
    'model: none is installed',
  );
  expect(await foredraft(['models', 'get', 'x'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no command "get"'),
  });
});

test('a line of CJK that outgrows a small context is cut, and answered', async () => {
  const model = checkpointCopy('qwen2-tied', { max_position_embeddings: 2048 });
  const input = [{ path: 'a.py', prefix: `# ${'合'.repeat(700)}`, trigger: 'invoke' }];
  const [{ stats }] = (await foredraft(['complete', '--stdin', '--model', model], { input })).lines;
  expect([stats.passes > 0, stats.promptTokens <= 819]).toEqual([true, true]);
});
