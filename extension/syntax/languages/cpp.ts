import type { Language } from '../language';
import query from './cpp.scm?raw';
import { DOUBLE, SINGLE, SLASHES } from './marks';

/** C too, whose headers cannot be told from those of C++. */
export const cpp: Language = {
  ids: ['cpp', 'c', 'cuda-cpp'],
  extensions: ['c', 'h', 'cc', 'cpp', 'cxx', 'hpp', 'hh', 'hxx', 'cu'],
  lexicon: {
    ...SLASHES,
    quotes: [
      { open: /(?<=\bR)"(\w{0,16})\(/, close: ([, word]) => `)${word}"`, spansLines: true, isRaw: true },
      DOUBLE,
      SINGLE,
    ],
  },
  grammar: 'cpp',
  scopes: { query, seesFiles: 'workspace', includes: /\.h\w*$/i, seesMembers: 'everywhere', overloads: true },
  statementsEndWith: 'semicolon',
};
