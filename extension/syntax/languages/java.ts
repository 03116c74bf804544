import { join } from 'node:path';
import { copiedLines } from '../imports/import-style';
import type { Language } from '../language';
import type { SourceTree } from '../modules/module-system';
import javaQuery from './java.scm?raw';
import kotlinQuery from './kotlin.scm?raw';
import { DOUBLE, interpolating, SINGLE, SLASHES, TRIPLE } from './marks';

/** A package is a folder below one of the importer's own, or below its twin in `main`. A name in upper case is a class's file. */
function filesOf(module: string, importer: string, files: SourceTree): string[] | undefined {
  const roots = files
    .foldersAbove(importer)
    .flatMap((folder) => [folder, folder.replace(/([\\/])test([\\/]\w+)$/, '$1main$2')]);
  const sourcesIn = (folder: string): string[] =>
    files
      .entriesOf(folder)
      .map(({ name }) => join(folder, name))
      .filter((path) => /\.(java|kt)$/.test(path));
  const found = [...new Set(roots)].flatMap((root) => sourcesIn(join(root, ...module.split('.'))));
  return found.length > 0 ? found : undefined;
}

const ON_THE_JVM = {
  filesOf,
  moduleSeparator: '.',
  seesFiles: 'folder',
  seesMembers: 'everywhere',
  overloads: true,
} as const;
const IMPORTS = copiedLines(/^import /, /^package /, (name) => `^import [\\w. ]+\\.${name};?$`);

export const java: Language = {
  ids: ['java'],
  extensions: ['java'],
  lexicon: { ...SLASHES, quotes: [TRIPLE, DOUBLE, SINGLE] },
  grammar: 'java',
  scopes: { ...ON_THE_JVM, query: javaQuery, separatesFunctions: 'everywhere' },
  imports: IMPORTS,
  statementsEndWith: 'semicolon',
};

export const kotlin: Language = {
  ids: ['kotlin'],
  extensions: ['kt', 'kts'],
  lexicon: {
    ...SLASHES,
    nestsComments: true,
    quotes: [...interpolating(/\$\{/, { ...TRIPLE, isRaw: true }, DOUBLE), SINGLE],
  },
  grammar: 'kotlin',
  scopes: { ...ON_THE_JVM, query: kotlinQuery, separatesFunctions: 'members', keywordMark: ' = ' },
  imports: IMPORTS,
};
