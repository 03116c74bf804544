import { pythonImports } from '../imports/python';
import type { Language } from '../language';
import { python as modules } from '../modules/python';
import { DOUBLE, interpolating, SINGLE, TRIPLE, TRIPLE_SINGLE } from './marks';
import query from './python.scm?raw';

const PLAIN = [TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE];
const FORMATTED = PLAIN.map((quote) => ({
  ...quote,
  open: new RegExp(`(?<=\\b(?:[fF][rR]?|[rR][fF]))${quote.open.source}`),
}));

export const python: Language = {
  ids: ['python'],
  extensions: ['py', 'pyi', 'pyw'],
  lexicon: { lineComment: /#/, quotes: [...interpolating(/(?<!\{)\{(?!\{)/, ...FORMATTED), ...PLAIN] },
  grammar: 'python',
  scopes: {
    query,
    filesOf: (...asked) => modules.filesOf(...asked)?.paths,
    moduleSeparator: '.',
    seesMembers: 'in-body',
    constructorName: '__init__',
    keywordMark: '=',
  },
  modules,
  imports: pythonImports,
  builtIns:
    /^(abs|all|any|bool|bytes|dict|dir|exit|filter|float|format|hash|id|input|int|iter|len|list|map|max|min|next|object|open|print|range|round|set|sorted|str|sum|super|tuple|type|zip|property|(static|class)method|[A-Z]\w*(Error|Exception)|__\w+__)$/,
  statementsEndWith: 'line',
  outdents: /^(else|finally)\s*:|^(elif|except)\b/,
  leadsToOutdent: /^\s*(if|elif|try|except)\b/,
};
