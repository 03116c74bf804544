import { extname } from 'node:path';

/** By VS Code's language id. */
const EXTENSIONS = new Map(
  Object.entries({
    c: 'c',
    cpp: 'cpp',
    csharp: 'cs',
    go: 'go',
    java: 'java',
    javascript: 'js',
    javascriptreact: 'jsx',
    php: 'php',
    python: 'py',
    rust: 'rs',
    typescript: 'ts',
    typescriptreact: 'tsx',
  }),
);

/** The file extension that stands for a document's language. Only its id tells that of a notebook cell or an untitled buffer. */
export function extensionOf({ path, languageId = '' }: { path: string; languageId?: string }): string {
  return EXTENSIONS.get(languageId) ?? extname(path).slice(1).toLowerCase();
}
