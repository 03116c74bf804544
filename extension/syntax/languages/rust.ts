import { basename, dirname, join } from 'node:path';
import { copiedLines } from '../imports/import-style';
import type { Language } from '../language';
import type { SourceTree } from '../modules/module-system';
import { CHARACTER, DOUBLE, SLASHES } from './marks';
import query from './rust.scm?raw';

/** The files of a path such as `crate::a::b` or `self::a`. A module's children lie in the folder of its name. */
function filesOf(module: string, importer: string, files: SourceTree): string[] | undefined {
  const fileOf = (folder: string): string | undefined =>
    [`${folder}.rs`, ...['mod', 'lib', 'main'].map((name) => join(folder, `${name}.rs`))].find((path) =>
      files.fileAt(path),
    );
  const isRoot = (folder: string): boolean => ['lib.rs', 'main.rs'].some((name) => files.fileAt(join(folder, name)));
  let folder = /^(mod|lib|main)\.rs$/.test(basename(importer)) ? dirname(importer) : importer.replace(/\.rs$/, '');
  for (const part of module.split('::')) {
    if (part === 'crate') folder = files.foldersAbove(importer).find(isRoot) ?? folder;
    else if (part !== 'self') folder = part === 'super' ? dirname(folder) : join(folder, part);
  }
  const path = fileOf(folder);
  return path ? [path] : undefined;
}

export const rust: Language = {
  ids: ['rust'],
  extensions: ['rs'],
  lexicon: {
    ...SLASHES,
    nestsComments: true,
    quotes: [
      { open: /(?<=\bb?)r(#*)"/, close: ([, hashes]) => `"${hashes}`, spansLines: true, isRaw: true },
      { ...DOUBLE, spansLines: true },
    ],
    opaque: CHARACTER,
  },
  grammar: 'rust',
  scopes: { query, filesOf, moduleSeparator: '::', separatesFunctions: 'members', redeclares: true },
  imports: copiedLines(/^(pub )?use /, /^#!\[.*\]$/, (name) => `^use (?!self|super)[\\w:]+::${name};$`),
  builtIns: /^(Box|Option|Some|None|Result|Ok|Err|String|Vec|Default|From|Into|Iterator|drop)$/,
  statementsEndWith: 'semicolon',
};
