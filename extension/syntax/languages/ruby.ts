import type { Language } from '../language';
import { BACKTICK, DOUBLE, hereDocument, interpolating, REGULAR_EXPRESSION, SINGLE } from './marks';
import query from './ruby.scm?raw';

export const ruby: Language = {
  ids: ['ruby'],
  extensions: ['rb', 'rake', 'gemspec', 'gemfile', 'rakefile'],
  lexicon: {
    lineComment: /#/,
    blockComments: [['\n=begin', '\n=end']],
    quotes: [...interpolating(/#\{/, hereDocument(/<<[~-]([A-Z_]+)\n/), DOUBLE, BACKTICK), SINGLE],
    opaque: REGULAR_EXPRESSION,
  },
  grammar: 'ruby',
  scopes: {
    query,
    seesFiles: 'workspace',
    seesMembers: 'everywhere',
    constructorName: 'initialize',
    keywordMark: ': ',
    declaresKeywords: true,
  },
  opensByWord: /^\s*(def|class|module|if|unless|while|until|case|for)\b(?!.*\bend\s*$)|\bdo\s*\|[^|]*\|\s*$/,
  outdents: /^(else|end|ensure)\s*$|^(elsif|when|rescue)\b/,
};
