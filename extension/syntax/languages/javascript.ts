import { javascriptImports } from '../imports/javascript';
import type { Language, ScopeRules } from '../language';
import { javascript as modules } from '../modules/javascript';
import shared from './ecmascript.scm?raw';
import untyped from './javascript.scm?raw';
import markup from './jsx.scm?raw';
import { BACKTICK, DOUBLE, interpolating, REGULAR_EXPRESSION, SINGLE, SLASHES } from './marks';
import typed from './typescript.scm?raw';

function scopesBy(...queries: string[]): ScopeRules {
  const filesOf: ScopeRules['filesOf'] = (...asked) => modules.filesOf(...asked)?.paths;
  return { query: [shared, ...queries].join('\n'), filesOf, constructorName: 'constructor' };
}

export const javascript: Language = {
  ids: ['javascript', 'javascriptreact'],
  extensions: ['js', 'jsx', 'mjs', 'cjs'],
  lexicon: { ...SLASHES, quotes: [DOUBLE, SINGLE, ...interpolating(/\$\{/, BACKTICK)], opaque: REGULAR_EXPRESSION },
  grammar: 'javascript',
  scopes: scopesBy(untyped, markup),
  modules,
  imports: javascriptImports,
  builtIns:
    /^([A-Z]\w*Error|URL|Buffer|Map|Set|Request|Response|Headers|console|crypto|document|fetch|globalThis|performance|process|require|set(Timeout|Interval|Immediate)|window|arguments|NaN|Infinity)$/,
  statementsEndWith: 'line',
};

export const typescript: Language = {
  ...javascript,
  ids: ['typescript'],
  extensions: ['ts', 'mts', 'cts'],
  grammar: 'typescript',
  scopes: scopesBy(typed),
};

export const tsx: Language = {
  ...typescript,
  ids: ['typescriptreact'],
  extensions: ['tsx'],
  family: 'typescript',
  grammar: 'tsx',
  scopes: scopesBy(typed, markup),
};
