import { execFileSync } from 'node:child_process';
import { cpus, homedir } from 'node:os';
import { join } from 'node:path';
import { openEditor, standInExtension } from './editor';

/** Times are wall times, so the extension host gets the last core to itself, unless FOREDRAFT_MEASURE_CROWDED is set. */
const OWN_CORE = process.env.FOREDRAFT_MEASURE_CROWDED ? undefined : cpus().length - 1;
const PINNER = standInExtension(
  'test.pinner',
  `exports.activate = () =>
    void require('child_process').execSync('taskset -pc ${OWN_CORE} ' + process.pid);`,
);

/** What the process starts later stays off it too. */
export function keepOffHostCore(pid) {
  if (OWN_CORE) execFileSync('taskset', ['-apc', `0-${OWN_CORE - 1}`, String(pid)]);
}

/** An editor on smollm2-360m, from the store that FOREDRAFT_MEASURE_HOME names. */
export function openMeasured({ settings = {}, extensions = {}, isTimed = true, ...rest }) {
  if (isTimed) keepOffHostCore(process.pid);
  return openEditor({
    settings: { 'foredraft.model': 'smollm2-360m', ...(isTimed && { 'foredraft.threads': 1 }), ...settings },
    extensions: { ...extensions, ...(isTimed && OWN_CORE && PINNER) },
    env: { FOREDRAFT_HOME: process.env.FOREDRAFT_MEASURE_HOME ?? join(homedir(), '.foredraft') },
    ...rest,
  });
}
