// The languages whose scopes are not known. Those without a grammar are served by the lexer alone.
import type { Language } from '../language';
import {
  BACKTICK,
  CHARACTER,
  DOUBLE,
  hereDocument,
  interpolating,
  LIKE_C,
  LIKE_SHELL,
  REGULAR_EXPRESSION,
  SINGLE,
  SLASHES,
  TRIPLE,
  TRIPLE_SINGLE,
  WORD_HASH,
} from './marks';

const LONG_DOUBLE = { ...DOUBLE, spansLines: true };
const RAW_SINGLE = { ...SINGLE, isRaw: true };
const NESTING = { ...SLASHES, nestsComments: true };

/** The descriptor for a file of no known language. `//` between two operands, with one space before it, is taken for a division. */
export const unknown: Language = {
  ids: ['plain'],
  extensions: [],
  lexicon: {
    lineComment: /(?<!\S)#(?=\s)|(?<=^|\n|[^\w)\]]\s)\/\//,
    opaque: /(?<![\w*'"./])\/\*[\s*][^]{0,4000}?\*\/|(?<=[&<])'\w+(?=[\s,>])/,
    quotes: [TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE, BACKTICK],
  },
};

export const OTHERS: Language[] = [
  {
    ids: ['markdown'],
    extensions: ['md', 'markdown'],
    lexicon: unknown.lexicon,
    grammar: 'markdown',
    isProse: true,
    pairedMarks: ['**', '__', '~~', '*', '_', '$$', '$'],
  },
  {
    ids: ['restructuredtext', 'mdx', 'asciidoc'],
    extensions: ['rst', 'mdx', 'adoc', 'txt'],
    lexicon: unknown.lexicon,
    isProse: true,
    pairedMarks: ['**', '*'],
  },
  {
    ids: ['latex', 'tex'],
    extensions: ['tex', 'sty', 'cls'],
    lexicon: { lineComment: /%/, opaque: /\\[^A-Za-z]/, quotes: [] },
    isProse: true,
    pairedMarks: ['$$', '$'],
  },
  {
    ids: ['json', 'jsonc'],
    extensions: ['json', 'jsonc'],
    lexicon: { ...SLASHES, quotes: [DOUBLE] },
    grammar: 'json',
    endsListWithoutComma: /^[\]}]/,
  },
  {
    ids: ['yaml', 'dockercompose'],
    extensions: ['yaml', 'yml'],
    lexicon: { lineComment: WORD_HASH, quotes: [DOUBLE, RAW_SINGLE] },
    grammar: 'yaml',
    listsAtKeyDepth: true,
  },
  {
    ids: ['toml'],
    extensions: ['toml'],
    lexicon: { lineComment: /#/, quotes: [TRIPLE, { ...TRIPLE_SINGLE, isRaw: true }, DOUBLE, RAW_SINGLE] },
  },
  {
    ids: ['css'],
    extensions: ['css'],
    lexicon: { blockComments: SLASHES.blockComments, quotes: [DOUBLE, SINGLE] },
    grammar: 'css',
  },
  { ids: ['scss', 'less'], extensions: ['scss', 'less'], lexicon: { ...LIKE_C, lineComment: /(?<!:)\/\// } },
  {
    ids: ['shellscript'],
    extensions: ['sh', 'bash', 'zsh'],
    lexicon: {
      lineComment: WORD_HASH,
      opaque: /\\./,
      quotes: [hereDocument(/<<-?['"]?([A-Z_]+)['"]?\n/), ...interpolating(/\$\(/, DOUBLE), RAW_SINGLE, BACKTICK],
    },
    grammar: 'bash',
    outdents: /^(else|fi|done|esac)\s*$|^elif\b/,
  },
  {
    ids: ['powershell'],
    extensions: ['ps1', 'psm1'],
    lexicon: { ...LIKE_SHELL, blockComments: [['<#', '#>']], quotes: [{ ...DOUBLE, isRaw: true }, RAW_SINGLE] },
  },
  { ids: ['makefile'], extensions: ['mk', 'makefile', 'gnumakefile'], lexicon: LIKE_SHELL, hasSignificantTabs: true },
  { ids: ['dockerfile'], extensions: ['dockerfile'], lexicon: LIKE_SHELL },
  {
    ids: ['terraform', 'hcl'],
    extensions: ['tf', 'hcl'],
    lexicon: {
      ...SLASHES,
      lineComment: /#|\/\//,
      quotes: interpolating(/\$\{/, hereDocument(/<<-?([A-Z_]+)\n/), DOUBLE),
    },
  },
  {
    ids: ['sql'],
    extensions: ['sql'],
    lexicon: { lineComment: /--/, blockComments: SLASHES.blockComments, quotes: [{ open: /'/, isRaw: true }, DOUBLE] },
    endsListWithoutComma: /^(\)|;|(from|where|group|order|having|limit)\b)/i,
  },
  { ids: ['swift'], extensions: ['swift'], lexicon: { ...NESTING, quotes: interpolating(/\\\(/, TRIPLE, DOUBLE) } },
  {
    ids: ['dart'],
    extensions: ['dart'],
    lexicon: { ...NESTING, quotes: interpolating(/\$\{/, TRIPLE, TRIPLE_SINGLE, DOUBLE, SINGLE) },
  },
  {
    ids: ['scala'],
    extensions: ['scala', 'sc', 'sbt'],
    lexicon: {
      ...NESTING,
      opaque: CHARACTER,
      quotes: [{ ...TRIPLE, isRaw: true }, ...interpolating(/\$\{/, { open: /(?<=\w)"/ }), DOUBLE],
    },
  },
  {
    ids: ['groovy'],
    extensions: ['groovy', 'gradle'],
    lexicon: { ...SLASHES, quotes: [...interpolating(/\$\{/, TRIPLE, DOUBLE), TRIPLE_SINGLE, SINGLE] },
  },
  { ids: ['objective-c', 'objective-cpp'], extensions: ['mm'], lexicon: LIKE_C },
  { ids: ['zig'], extensions: ['zig'], lexicon: { lineComment: /\/\//, opaque: /\\\\.*/, quotes: [DOUBLE, SINGLE] } },
  {
    ids: ['lua'],
    extensions: ['lua'],
    lexicon: {
      lineComment: /--/,
      blockComments: [['--[[', ']]']],
      quotes: [{ open: /\[(=*)\[/, close: ([, level]) => `]${level}]`, spansLines: true, isRaw: true }, DOUBLE, SINGLE],
    },
    opensByWord: /\bfunction\b[^)]*\)\s*$|^\s*repeat\s*$/,
    outdents: /^(else|end)\s*$|^(elseif|until)\b/,
  },
  { ids: ['r'], extensions: ['r'], lexicon: { lineComment: /#/, quotes: [LONG_DOUBLE, SINGLE, BACKTICK] } },
  {
    ids: ['julia'],
    extensions: ['jl'],
    lexicon: {
      lineComment: /#/,
      blockComments: [['#=', '=#']],
      nestsComments: true,
      opaque: CHARACTER,
      quotes: interpolating(/\$\(/, TRIPLE, DOUBLE),
    },
    outdents: /^(else|end|finally)\s*$|^(elseif|catch)\b/,
  },
  {
    ids: ['elixir'],
    extensions: ['ex', 'exs'],
    lexicon: {
      lineComment: /#/,
      opaque: /(?<!\w)\?[^\w\s]/,
      quotes: [...interpolating(/#\{/, TRIPLE, DOUBLE), SINGLE],
    },
    outdents: /^(else|end|rescue|after|catch)\s*$/,
  },
  {
    ids: ['erlang'],
    extensions: ['erl', 'hrl'],
    lexicon: { lineComment: /%/, opaque: /\$\\?./, quotes: [DOUBLE, SINGLE] },
  },
  { ids: ['perl'], extensions: ['pl', 'pm'], lexicon: { ...LIKE_SHELL, opaque: REGULAR_EXPRESSION } },
  {
    ids: ['haskell'],
    extensions: ['hs'],
    lexicon: {
      lineComment: /--/,
      blockComments: [['{-', '-}']],
      nestsComments: true,
      opaque: CHARACTER,
      quotes: [DOUBLE],
    },
  },
  {
    ids: ['ocaml'],
    extensions: ['ml', 'mli'],
    lexicon: { blockComments: [['(*', '*)']], nestsComments: true, opaque: CHARACTER, quotes: [LONG_DOUBLE] },
  },
  {
    ids: ['lisp', 'commonlisp', 'clojure', 'scheme', 'racket', 'emacs-lisp'],
    extensions: ['lisp', 'lsp', 'cl', 'el', 'scm', 'rkt', 'clj', 'cljs', 'cljc', 'edn'],
    lexicon: {
      lineComment: /;/,
      blockComments: [['#|', '|#']],
      nestsComments: true,
      opaque: /\\./,
      quotes: [LONG_DOUBLE],
    },
  },
];
