import { copiedLines } from '../imports/import-style';
import type { Language } from '../language';
import { DOUBLE, hereDocument, interpolating, SINGLE, SLASHES } from './marks';
import query from './php.scm?raw';

export const php: Language = {
  ids: ['php'],
  extensions: ['php'],
  lexicon: {
    ...SLASHES,
    lineComment: /\/\/|#(?!\[)/,
    quotes: [hereDocument(/<<<['"]?(\w+)['"]?\n/), ...interpolating(/\{(?=\$)/, DOUBLE), SINGLE],
  },
  grammar: 'php',
  scopes: { query, seesFiles: 'workspace', separatesFunctions: 'members', constructorName: '__construct' },
  imports: copiedLines(/^use /, /^(<\?php\s*$|declare\(|namespace )/, (name) => `^use [\\w\\\\]+\\\\${name};$`),
  statementsEndWith: 'semicolon',
};
