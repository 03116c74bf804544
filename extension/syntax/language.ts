// What a language's descriptor holds. docs/development.md says how to add one.
import type { ImportStyle } from './imports/import-style';
import type { ModuleSystem, SourceTree } from './modules/module-system';

/** A kind of string. Its patterns must have no capturing group, but for one that `close` is made from. */
export interface Quote {
  open: RegExp;
  /** The text that ends it, or how that follows from the opening's match. By default it is the opening's last character. */
  close?: string | ((opening: RegExpExecArray) => string);
  spansLines?: boolean;
  /** A backslash escapes nothing in it. */
  isRaw?: boolean;
  /** Starts code inside it, and ends in the bracket whose partner ends that code. */
  interpolation?: RegExp;
}

/** What tells code from strings and comments. */
export interface Lexicon {
  /** Each starts a comment that runs to the end of its line. */
  lineComment?: RegExp;
  blockComments?: readonly (readonly [open: string, close: string])[];
  nestsComments?: boolean;
  /** The first that matches counts. */
  quotes: readonly Quote[];
  /** Tokens whose brackets and quotes pair with nothing, such as a character or a regular expression. */
  opaque?: RegExp;
  /** Parts in another language, which is named by its id. `open` ends where such a part starts. */
  embedded?: readonly { open: RegExp; close: RegExp; languageId: string }[];
}

/** How names find their definitions. `scopes/captures.ts` lists what the query may capture. */
export interface ScopeRules {
  query: string;
  /** The files of an imported module. Without it, imports are not followed. */
  filesOf?: (module: string, importer: string, files: SourceTree) => readonly string[] | undefined;
  /** Joins a module's name to that of one inside it. */
  moduleSeparator?: string;
  /** The other files whose top-level names need no import. */
  seesFiles?: 'folder' | 'workspace';
  /** The paths of files that become part of others, so that nothing in them is private. */
  includes?: RegExp;
  /** Only a parameter that is declared as a keyword takes one. */
  declaresKeywords?: boolean;
  /** Where a class's members need no receiver: `everywhere` in it, or only `in-body`, outside its methods. */
  seesMembers?: 'everywhere' | 'in-body';
  /** A function and a variable of one name are different things: among `members`, or `everywhere`. */
  separatesFunctions?: 'members' | 'everywhere';
  /** Functions of one name may differ in their parameters. */
  overloads?: boolean;
  /** A second declaration in one block makes a new variable. */
  redeclares?: boolean;
  /** The method that a call of a class runs. By default it has the class's name. */
  constructorName?: string;
  /** Between a keyword argument's name and its value, where the language has those. */
  keywordMark?: string;
}

export interface Language {
  /** VS Code's ids for it. The first is its name. */
  ids: readonly string[];
  /** In lower case, without the dot. A whole file name, such as `makefile`, may stand here too. */
  extensions: readonly string[];
  /** Languages whose files import each other have the same. By default it is the name. */
  family?: string;
  lexicon: Lexicon;
  /** The grammar's folder in the package `tree-sitter-wasm`. */
  grammar?: string;
  scopes?: ScopeRules;
  /** For a language that holds script in markup: that language's id, and the text with all else blanked out. */
  script?: { languageId: string; extract: (text: string) => string };
  modules?: ModuleSystem;
  imports?: ImportStyle;
  /** Names that a file has without defining or importing them. */
  builtIns?: RegExp;
  /** Brackets and quotes need not pair, and a paragraph is one line. */
  isProse?: boolean;
  /** Marks that stand on both sides of a text in prose, such as `**`. */
  pairedMarks?: readonly string[];
  statementsEndWith?: 'line' | 'semicolon';
  /** Lines that open a block with no mark at their end. */
  opensByWord?: RegExp;
  /** Lines that stand further out than the block above them. */
  outdents?: RegExp;
  /** The lines whose blocks such a line may follow. By default that is any block. */
  leadsToOutdent?: RegExp;
  /** A list's last item has no comma after it. This matches the start of a line that follows the list. */
  endsListWithoutComma?: RegExp;
  /** A tab and spaces mean different things. */
  hasSignificantTabs?: boolean;
  /** A key's list may stand at the key's own depth. */
  listsAtKeyDepth?: boolean;
}

/** A file, with its language as VS Code names it where that is known. */
export interface Named {
  path: string;
  languageId?: string;
}
