import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runCommandLine } from '../../../extension/editor/commands/command-line';
import { folderWith } from '../../support/files';

vi.mock('vscode', () => import('../../support/stand-in-editor'));

function run(ending, options) {
  const folder = folderWith({
    'cli.js': `process.stdout.write('half'); console.error('foredraft: it broke'); ${ending}`,
  });
  return runCommandLine(
    { launch: {}, context: { asAbsolutePath: () => join(folder, 'cli.js') }, log: { error() {} } },
    [],
    options,
  );
}

test('a command that fails or is cancelled after printing something has failed', async () => {
  await expect(run('process.exitCode = 1', {})).rejects.toThrow('it broke');
  const control = new AbortController();
  await expect(
    run('process.on("disconnect", () => {})', { signal: control.signal, onProgress: () => control.abort() }),
  ).rejects.toThrow();
});

test('one that reports a problem gives its report', async () => {
  expect(await run('process.exitCode = 1', { reportsFailure: true })).toBe('half');
});
