// Runs a TypeScript script that imports the extension's source. Usage: node scripts/run-source.mjs SCRIPT [ARGUMENT...]
import { basename, join } from 'node:path';
import { root, run } from './dependencies.mjs';

run(process.execPath, ['scripts/build.mjs']);
const { build } = await import('esbuild');
const { rawText } = await import('./bundling.mjs');

const [script, ...args] = process.argv.slice(2);
const outfile = join(root, '.cache', 'scripts', `${basename(script, '.ts')}.mjs`);
await build({
  entryPoints: [script],
  outfile,
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  alias: { 'vscode-jsonrpc/node': 'vscode-jsonrpc/node.js' }, // it has no exports map, so an ES module must name the file
  plugins: [rawText],
  define: { __dirname: JSON.stringify(join(root, 'dist')) }, // where the build puts the addon and the grammars
});
run(process.execPath, ['--expose-gc', outfile, ...args]);
