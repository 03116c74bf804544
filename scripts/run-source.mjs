// Runs a TypeScript script that imports the extension's source. Usage: node scripts/run-source.mjs SCRIPT [ARGUMENT...]
import { run } from './dependencies.mjs';

run(process.execPath, ['scripts/build.mjs']);
const { bundleScript } = await import('./bundling.mjs');

const [script, ...args] = process.argv.slice(2);
run(process.execPath, ['--expose-gc', await bundleScript(script), ...args]);
