import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './dependencies.mjs';

/** The MIT terms after their copyright line. They stand in where a package ships no licence file. */
const mitTerms = () => readFileSync(join(root, 'LICENSE'), 'utf8').replace(/^[^]*?(?=Permission)/, '');

const HOLDERS = { 'onnxruntime-node': 'Microsoft Corporation', 'onnxruntime-common': 'Microsoft Corporation' };

/** In the addon. */
const COMPILED = ['node_modules/node-addon-api', 'node_modules/node-api-headers'];
const TOOLCHAIN = `The addon is linked with parts of libc++, libc++abi and libunwind (Apache-2.0 WITH LLVM-exception,
https://llvm.org/LICENSE.txt), of Zig's compiler runtime (MIT, Copyright (c) Zig contributors), and on Windows of the
MinGW-w64 runtime (ZPL-2.1, Copyright (c) the mingw-w64 project).
`;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const holder = HOLDERS[name] ?? author?.name ?? author ?? `the authors of ${name}`;
  const terms = license === 'MIT' ? mitTerms() : `Licensed under ${license}: see https://spdx.org/licenses/\n`;
  const text = file ? readFileSync(join(folder, file), 'utf8') : `Copyright (c) ${holder}\n\n${terms}`;
  const components =
    name === 'onnxruntime-node'
      ? `\nIts own components: https://github.com/microsoft/onnxruntime/blob/v${version}/ThirdPartyNotices.txt\n`
      : '';
  const grammar =
    name === 'tree-sitter-wasm' ? '\nIts Markdown grammar is MIT too, Copyright (c) 2021 Matthias Deiml.\n' : '';
  return `${name} ${version} (${license})\n\n${text}${components}${grammar}`;
}

/** Writes the licence of every package that one of the bundled `files` comes from. */
export function writeNotices(files, path) {
  const folders = new Set(
    [...files, ...COMPILED].map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]).filter(Boolean),
  );
  const notices = [...folders].sort().map((folder) => noticeOf(join(root, folder)));
  writeFileSync(
    path,
    ['Foredraft contains the following software.\n', ...notices, TOOLCHAIN].join(`\n${'-'.repeat(80)}\n`),
  );
}
