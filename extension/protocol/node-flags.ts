import { readFileSync } from 'node:fs';

const NO_TRAP_HANDLER = '--disable-wasm-trap-handler';

/** Node reserves 10 GB of addresses for each WebAssembly memory unless it is told not to, which `ulimit -v` does not allow. */
export function flagsForAddressLimit(): string[] {
  if (process.platform !== 'linux') return [];
  try {
    return /^Max address space +\d/m.test(readFileSync('/proc/self/limits', 'utf8')) ? [NO_TRAP_HANDLER] : [];
  } catch {
    return []; // without /proc, no limit is known
  }
}
