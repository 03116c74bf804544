// Compiles the C++ in extension/runtime/native/.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { manifest, root } from './dependencies.mjs';
import { buildCache, ensureZig, zigVersion } from './toolchain.mjs';

export const NATIVE = join(root, 'extension/runtime/native');

export const ZIG_TARGETS = {
  'linux-x64': 'x86_64-linux-gnu.2.28',
  'linux-arm64': 'aarch64-linux-gnu.2.28',
  'win32-x64': 'x86_64-windows-gnu',
  'win32-arm64': 'aarch64-windows-gnu',
  'darwin-arm64': 'aarch64-macos.11.0',
};

const AVX2 = ['avx2', 'fma', 'f16c'];
const AVX512 = [...AVX2, 'avx512f', 'avx512bw', 'avx512dq', 'avx512vl'];
/** What a file may use beyond its architecture's baseline. The scalar kernels run only beside a set that has FMA and F16C. */
const FEATURES = {
  x64: {
    scalar: ['fma', 'f16c'],
    avx2: AVX2,
    'avx-vnni': [...AVX2, 'avxvnni'],
    avx512: AVX512,
    'avx512-vnni': [...AVX512, 'avx512vnni'],
  },
  arm64: { 'neon-dotprod': ['dotprod'], 'neon-i8mm': ['dotprod', 'i8mm'] },
};

/** Fusing a product and a sum changes the bits, so it happens only where the source asks for it. */
export const FLAGS = [
  ...[
    '-std=c++20',
    '-ffp-contract=off',
    '-fno-math-errno',
    '-fvisibility=hidden',
    '-Wall',
    '-Wextra',
    '-Werror',
    '-Wno-psabi',
  ],
  ...['node-addon-api', 'node-api-headers/include'].flatMap((folder) => [
    '-isystem',
    join(root, 'node_modules', folder),
  ]),
  ...[
    'NAPI_VERSION=8',
    'NAPI_CPP_EXCEPTIONS',
    'NODE_ADDON_API_CPP_EXCEPTIONS_ALL',
    'NODE_API_NO_EXTERNAL_BUFFERS_ALLOWED',
  ].map((name) => `-D${name}`),
];

export function nativeFiles() {
  return readdirSync(NATIVE, { recursive: true })
    .filter((name) => /\.(cc|h)$/.test(name))
    .sort()
    .map((name) => join(NATIVE, name));
}

/** The files that an architecture compiles, each with the features that it may use. Those with none come first. */
export function sourcesFor(arch) {
  const isForeign = (name) => !(name in FEATURES[arch]) && /^(avx|neon)/.test(name);
  return nativeFiles()
    .filter((path) => path.endsWith('.cc') && !isForeign(basename(path, '.cc')))
    .map((path) => ({ path, features: FEATURES[arch][basename(path, '.cc')] ?? [] }))
    .sort((a, b) => a.features.length - b.features.length);
}

/** Zig's C++ compiler for a platform: the command that compiles with the given features. */
export function zigFor(target) {
  const command = [ensureZig(), 'c++', '-target', ZIG_TARGETS[target], '-O2', '-s'];
  // Without this tuning, VNNI's product of pairs is split into a product and a sum.
  const tuning = target.endsWith('x64') ? ['fast_dpwssd'] : [];
  return (features) => [...command, `-mcpu=${['baseline', ...tuning, ...features].join('+')}`];
}

/** Compiles `sources` on every core, and links them into `output`. */
export async function compile(compiler, sources, output, linkFlags = []) {
  const env = {
    ZIG_GLOBAL_CACHE_DIR: join(buildCache, 'zig'),
    ZIG_LOCAL_CACHE_DIR: join(buildCache, 'zig'),
    ...process.env,
  };
  const run = ([program, ...args]) => promisify(execFile)(program, args, { env, maxBuffer: Infinity });
  const objects = sources.map(({ path }) => `${output}.${basename(path)}.o`);
  const waiting = sources.entries();
  const work = async () => {
    for (const [index, { path, features }] of waiting)
      await run([...compiler(features), ...FLAGS, '-fPIC', '-c', path, '-o', objects[index]]);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  await run([...compiler([]), ...objects, ...linkFlags, '-o', output]);
}

/** On Windows, Node-API is in the running program, whose name is not known. So the addon fills its own import table. */
function windowsImports() {
  const { js_native_api_symbols: engine, node_api_symbols: node } = createRequire(import.meta.url)('node-api-headers')
    .symbols.v8;
  const slots = [...engine, ...node].map(
    (name) => `FARPROC __imp_${name} = GetProcAddress(GetModuleHandleW(nullptr), "${name}");`,
  );
  return ['#include <windows.h>', 'extern "C" {', ...slots, '}', ''].join('\n');
}

async function compileAddon(target, folder) {
  const [platform, arch] = target.split('-');
  const write = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const sources = sourcesFor(arch);
  const linkFlags = ['-shared'];
  let compiler = zigFor(target);
  if (platform === 'win32') {
    const plain = compiler;
    compiler = (features) => [...plain(features), '-DNAPI_EXTERN=__declspec(dllimport)'];
    sources.unshift({ path: write('imports.cc', windowsImports()), features: [] });
  } else if (platform === 'darwin') {
    linkFlags.push('-undefined', 'dynamic_lookup', '-install_name', '@rpath/foredraft.node');
  } else {
    // Otherwise the C++ library's `operator new` would be exported too.
    linkFlags.push(`-Wl,--version-script=${write('exports.map', '{ global: napi_*; node_api_*; local: *; };')}`);
  }
  await compile(compiler, sources, join(folder, 'foredraft.node'), linkFlags);
  return join(folder, 'foredraft.node');
}

/** The path of the addon for a platform. It is compiled unless these very sources have been. */
export async function buildAddon(target) {
  const { 'node-addon-api': wrapper, 'node-api-headers': headers } = manifest.devDependencies;
  const hash = createHash('sha256').update([zigVersion, wrapper, headers].join());
  for (const path of [new URL(import.meta.url), ...nativeFiles()]) hash.update(readFileSync(path));
  const addon = join(buildCache, 'addons', `${target}-${hash.digest('hex').slice(0, 16)}.node`);
  if (existsSync(addon)) return addon;
  mkdirSync(join(buildCache, 'addons'), { recursive: true });
  const folder = mkdtempSync(join(buildCache, 'addons', 'building-'));
  try {
    console.error(`Compiling the operators for ${target}. The first time takes a few minutes.`);
    renameSync(await compileAddon(target, folder), addon);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return addon;
}
