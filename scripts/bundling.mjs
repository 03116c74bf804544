import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';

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

/** Keeps the reader of remote folders and its glob libraries out of the extension's bundle, which every start compiles. */
export const remoteFoldersApart = {
  name: 'remote-folders-apart',
  setup(build) {
    build.onResolve({ filter: /^\.\.\/workspace\/remote$/ }, () => ({ path: 'remote', namespace: 'apart' }));
    // The extension host loads CommonJS, so the `import()` has to come down to a `require`.
    build.onLoad({ filter: /./, namespace: 'apart' }, () => ({
      contents: "module.exports = require('./remote-folders.js');",
    }));
    build.onResolve({ filter: /./, namespace: 'apart' }, ({ path }) => ({ path, external: true }));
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
