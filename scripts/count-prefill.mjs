// Loaded into a daemon of any release: appends to the file PREFILL_LOG how many rows of each pass gave no logits.
// Only the model of the width PREFILL_WIDTH counts.
import { appendFileSync } from 'node:fs';
import process from 'node:process';

const { dlopen, env } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  const { Session } = module.exports;
  if (!Session) return;
  const CountedSession = function (...options) {
    const session = new Session(...options);
    const run = async (inputs, outputs) => {
      await session.run(inputs, outputs);
      const [, rows, width] = inputs.hidden?.dims ?? [];
      if (width === Number(env.PREFILL_WIDTH)) appendFileSync(env.PREFILL_LOG, `${rows - inputs.wantedRows.dims[0]}\n`);
    };
    return { run, cancel: () => session.cancel(), release: () => session.release() };
  };
  module.exports = { ...module.exports, Session: CountedSession };
};
