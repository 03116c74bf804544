import { install } from '../../extension/install/install';
import { defaultThreads } from '../../extension/runtime/threads';
import { REAL_HOME, SMOLLM2 } from './models';

/** Installs SmolLM2-135M from the hub in each weight type. It stays in .cache/ for later runs. */
export default async function setup() {
  process.env.FOREDRAFT_HOME = REAL_HOME;
  for (const weights of ['int8', 'int4', 'float32'] as const)
    await install({ source: SMOLLM2, weights }, { threads: defaultThreads() });
}
