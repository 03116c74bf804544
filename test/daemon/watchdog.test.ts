import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { causeOf } from '../../extension/client/launch';
import { folderWith } from '../support/files';

/** Runs `script` beside a watchdog that checks every 100 ms. */
function watched(script) {
  const outfile = join(folderWith(), 'main.js');
  const contents = `import { Watchdog } from './extension/daemon/watchdog'; const watchdog = new Watchdog(100); ${script}`;
  buildSync({ stdin: { contents, resolveDir: '.' }, bundle: true, platform: 'node', outfile });
  return spawnSync(process.execPath, [outfile], { encoding: 'utf8', timeout: 60_000 });
}

test.each(['for (;;);', 'void watchdog.patiently(() => { for (;;); });'])(
  'a process that spins in %j ends itself',
  (script) => {
    const { status, signal, stderr, error } = watched(script);
    expect([error, signal, causeOf(status, signal, stderr)]).toEqual([undefined, 'SIGKILL', 'it stopped responding']);
  },
);

test('one that waits lives on, and the watchdog does not keep it from ending', () => {
  expect(watched('setTimeout(() => {}, 3000);').status).toBe(0);
});

test('a crash on Windows that an old C++ runtime causes names the version that cures it', () => {
  expect(causeOf(3221225477, null, '')).toMatch(/Install or update.*14\.40 or later/);
});
