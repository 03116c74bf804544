import { basename, extname } from 'node:path';

/** By VS Code's language id. */
const EXTENSIONS = new Map(
  Object.entries({
    c: 'c',
    cpp: 'cpp',
    csharp: 'cs',
    css: 'css',
    go: 'go',
    html: 'html',
    java: 'java',
    javascript: 'js',
    javascriptreact: 'jsx',
    json: 'json',
    jsonc: 'json',
    makefile: 'mk',
    markdown: 'md',
    php: 'php',
    python: 'py',
    ruby: 'rb',
    rust: 'rs',
    shellscript: 'sh',
    typescript: 'ts',
    typescriptreact: 'tsx',
    yaml: 'yaml',
  }),
);

/** Other extensions, and whole names, that stand for one of those. */
const ALIASES = new Map(
  Object.entries({
    bash: 'sh',
    gnumakefile: 'mk',
    htm: 'html',
    jsonc: 'json',
    makefile: 'mk',
    markdown: 'md',
    yml: 'yaml',
  }),
);

/** A file, with its language as VS Code names it where that is known. */
export interface Named {
  path: string;
  languageId?: string;
}

/** The file extension that stands for a document's language. Only its id tells that of a notebook cell or an untitled buffer. */
export function extensionOf({ path, languageId = '' }: Named): string {
  const extension = extname(path).slice(1).toLowerCase();
  return EXTENSIONS.get(languageId) ?? ALIASES.get(extension || basename(path).toLowerCase()) ?? extension;
}

/** In prose, brackets and quotes need not pair, and a paragraph is one line. */
export function isProse(file: Named): boolean {
  return /^(md|mdx|txt|rst|adoc)$/.test(extensionOf(file));
}

/** Languages whose files import each other count as one. A file without an extension is like those of its own name only. */
export function languageGroupOf(document: Named): string {
  return (extensionOf(document) || basename(document.path).toLowerCase())
    .replace(/^(tsx|[cm]ts)$/, 'ts')
    .replace(/^(jsx|[cm]js)$/, 'js')
    .replace(/^(h|hpp|cc|cpp|cxx)$/, 'c');
}

const STRING = /(["'`])(?:\\.|(?!\1)[^\\\n])*(?:\1|$)/.source;
const NOT_CODE = {
  hash: new RegExp(String.raw`"""[^]*?"""|'''[^]*?'''|${STRING}|#.*`, 'gm'),
  slashes: new RegExp(String.raw`/\*[^]*?(?:\*/|(?![^]))|${STRING}|//.*`, 'gm'),
};

/** The text with spaces for its strings and its comments. It needs no parser, and so serves a few lines or a broken file. */
export function codeOf(text: string, file: Named): string {
  const marks = /^(pyi?|rb|sh|yaml|mk|r|toml)$/.test(extensionOf(file)) ? 'hash' : 'slashes';
  return text.replace(NOT_CODE[marks], (own) => own.replace(/./g, ' '));
}
