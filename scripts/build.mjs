// Bundles the extension, the engine and the command line into dist/, with our addon and ONNX Runtime for one platform.
// Usage: node scripts/build.mjs [PLATFORM-ARCH]
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensureDependencies, root } from './dependencies.mjs';
import { buildAddon, ZIG_TARGETS } from './native.mjs';
import { writeNotices } from './notices.mjs';
import { ToolchainError } from './toolchain.mjs';

/** The macOS library is there twice under two names, and the others named here serve only providers that are not used. */
const UNUSED_BINARIES = /^libonnxruntime\.\d+\.\d+\.\d+\.dylib$|providers_(cuda|tensorrt)/;

ensureDependencies();
const { build } = await import('esbuild');
const { bundleScript, editorApiOnce, LOADED_LATER, loadedLater, nativeBinding, rawText } =
  await import('./bundling.mjs');

const platform = process.argv[2] ?? `${process.platform}-${process.arch}`;
const binaries = join(root, 'node_modules/onnxruntime-node/bin/napi-v6', ...platform.split('-'));
if (!existsSync(binaries) || !(platform in ZIG_TARGETS)) {
  console.error(`ONNX Runtime has no build for ${platform}, so Foredraft cannot run there.`);
  process.exit(1);
}

// A package is built for a named platform, and must be whole. A build for one's own use works without the addon, slowly.
const addon = await buildAddon(platform).catch((error) => {
  if (!(error instanceof ToolchainError)) throw error;
  console.error(error.message);
  if (process.argv[2]) process.exit(1);
  console.error("This build will run on ONNX Runtime's stock operators, which are slower.");
});

const dist = join(root, 'dist');
rmSync(dist, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    cli: 'extension/cli/main.ts',
    engine: 'extension/daemon/main.ts',
    extension: 'extension/editor/extension.ts',
    ...LOADED_LATER,
  },
  outdir: dist,
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: ['win-export-certificate-and-key', '@mongodb-js/macos-export-certificate-and-key'], // optional addons of system-ca
  mainFields: ['module', 'main'],
  plugins: [editorApiOnce, rawText, nativeBinding, loadedLater],
  minifyWhitespace: true, // less to parse at activation; names stay, for stack traces
  minifySyntax: true,
  metafile: true,
  logLevel: 'warning',
});
chmodSync(join(dist, 'cli.js'), 0o755);

mkdirSync(join(dist, 'native'));
for (const name of readdirSync(binaries)) {
  if (!UNUSED_BINARIES.test(name)) copyFileSync(join(binaries, name), join(dist, 'native', name));
}
if (addon) copyFileSync(addon, join(dist, 'native', 'foredraft.node'));
mkdirSync(join(dist, 'grammars'));
const languages = await import(pathToFileURL(await bundleScript(join(root, 'extension/syntax/languages/list.ts'))));
const grammars = languages.LANGUAGES.flatMap(({ grammar }) => grammar ?? []);
const wasmFiles = [languages.RUNTIME_FILE, ...grammars.map(languages.grammarFile)];
for (const file of wasmFiles) copyFileSync(join(root, file), join(dist, 'grammars', basename(file)));
mkdirSync(join(dist, 'training'));
for (const name of readdirSync(join(root, 'models/training')).filter((file) => /\.(py|txt)$/.test(file))) {
  copyFileSync(join(root, 'models/training', name), join(dist, 'training', name));
}
writeNotices([...Object.keys(metafile.inputs), ...wasmFiles], join(dist, 'THIRD-PARTY-NOTICES.txt'));
