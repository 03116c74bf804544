import { goImports } from '../imports/go';
import type { Language } from '../language';
import { go as modules } from '../modules/go';
import query from './go.scm?raw';
import { BACKTICK, DOUBLE, SINGLE, SLASHES } from './marks';

export const go: Language = {
  ids: ['go'],
  extensions: ['go'],
  lexicon: { ...SLASHES, quotes: [DOUBLE, SINGLE, { ...BACKTICK, isRaw: true }] },
  grammar: 'go',
  scopes: { query, filesOf: (...asked) => modules.filesOf(...asked)?.paths, seesFiles: 'folder' },
  modules,
  imports: goImports,
  builtIns:
    /^(any|append|bool|byte|cap|close|copy|delete|error|len|make|max|min|new|panic|print|rune|string|(u?int|float)\d*)$/,
  statementsEndWith: 'line',
};
