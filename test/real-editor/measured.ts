import { homedir } from 'node:os';
import { join } from 'node:path';
import { openEditor } from './editor';

/** An editor on smollm2-360m, from the store that FOREDRAFT_MEASURE_HOME names. */
export const openMeasured = ({ settings = {}, ...rest }) =>
  openEditor({
    settings: { 'foredraft.model': 'smollm2-360m', ...settings },
    env: { FOREDRAFT_HOME: process.env.FOREDRAFT_MEASURE_HOME ?? join(homedir(), '.foredraft') },
    ...rest,
  });
