import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './dependencies.mjs';

/** The package holds no licences of its grammars. These lines are from each grammar's own package. */
const GRAMMARS = `
Its grammars are under the same licence, with these copyrights:
Bash, C++, CSS, Go, HTML, JavaScript, JSON, Python, TypeScript: (c) 2014-2018 Max Brunsfeld
C#: (c) 2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors
Java: (c) 2017 Ayman Nadeem
Kotlin: (c) 2019 fwcd
Markdown: (c) 2021 Matthias Deiml
PHP: (c) 2017 Josh Vera, GitHub; (c) 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White
Ruby: (c) 2016 Rob Rix
Rust: (c) 2017 Maxim Sokolov
YAML: (c) 2019-2021 Ika; (c) 2024 tree-sitter-grammars contributors
`;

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
  const grammar = name === 'tree-sitter-wasm' ? GRAMMARS : '';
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
