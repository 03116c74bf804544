import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { build as bundle } from 'esbuild';
import { root } from './dependencies.mjs';

/** `import text from './file?raw'`, as Vitest reads it. */
export const rawText = {
  name: 'raw-text',
  setup(build) {
    build.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(/\?raw$/, '')),
      suffix: '?raw',
    }));
    build.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === '?raw'
        ? { contents: (await readFile(path, 'utf8')).replaceAll('\r\n', '\n'), loader: 'text' }
        : undefined,
    );
  },
};

/** Makes a TypeScript script that imports the extension's source into a module that Node runs, and gives its path. */
export async function bundleScript(script) {
  const outfile = join(root, '.cache', 'scripts', `${basename(script, '.ts')}.mjs`);
  await bundle({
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
  return outfile;
}

/** Bundles that the extension loads when it first needs them, since every start of the editor compiles its own. */
export const LOADED_LATER = {
  'engine-client': 'extension/client/connection.ts',
  'remote-folders': 'extension/documents/workspace/remote.ts',
};

export const loadedLater = {
  name: 'loaded-later',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ path, kind, namespace, resolveDir }) => {
      if (namespace === 'later') return { path, external: true };
      const isImported = (source) =>
        resolve(build.initialOptions.absWorkingDir, source) === resolve(resolveDir, `${path}.ts`);
      const name = kind === 'dynamic-import' && Object.keys(LOADED_LATER).find((key) => isImported(LOADED_LATER[key]));
      return name ? { path: name, namespace: 'later' } : undefined;
    });
    // The extension host loads CommonJS, so the `import()` has to come down to a `require`.
    build.onLoad({ filter: /./, namespace: 'later' }, ({ path }) => ({
      contents: `module.exports = require('./${path}.js');`,
    }));
  },
};

/** esbuild copies a CommonJS module's exports for each file that imports it. Through one module, that happens once. */
export const editorApiOnce = {
  name: 'editor-api-once',
  setup(build) {
    build.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'editor-api' ? { path, external: true } : { path, namespace: 'editor-api' },
    );
    build.onLoad({ filter: /./, namespace: 'editor-api' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** Points onnxruntime-node at the one binding that the build copies beside the bundles. */
export const nativeBinding = {
  name: 'native-binding',
  setup(build) {
    build.onResolve({ filter: /\.node$/ }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /onnxruntime-node[\\/]dist[\\/]binding\.js$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const contents = source.replace(/`\.\.\/bin\/napi-v6\/[^`]+`/, "'./native/onnxruntime_binding.node'");
      if (contents === source) throw new Error('onnxruntime-node loads its binding in a new way.');
      return { contents };
    });
  },
};
