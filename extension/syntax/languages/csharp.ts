import type { Language } from '../language';
import query from './csharp.scm?raw';
import { DOUBLE, interpolating, SINGLE, SLASHES, TRIPLE } from './marks';

export const csharp: Language = {
  ids: ['csharp'],
  extensions: ['cs'],
  lexicon: {
    ...SLASHES,
    quotes: [
      { ...TRIPLE, isRaw: true },
      { open: /(?<=@\$?)"/, spansLines: true, isRaw: true },
      ...interpolating(/(?<!\{)\{(?!\{)/, { open: /(?<=\$)"/ }),
      DOUBLE,
      SINGLE,
    ],
  },
  grammar: 'c_sharp',
  scopes: { query, seesFiles: 'workspace', seesMembers: 'everywhere', overloads: true, keywordMark: ': ' },
  statementsEndWith: 'semicolon',
};
