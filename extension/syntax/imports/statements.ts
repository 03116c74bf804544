// Import statements of any language, by their look.
import { namesIn } from '../words';

export const IMPORT =
  /^(?:import|from|use|using|#include)\b(?:[^\n({]*[({][^)}]{0,2000}[)}])?.*|^.{0,200}\brequire\(.*/gm;
const KEYWORD = /\b(?:import|from|use|using|include|require|const|type)\b/g;
const RELATIVE_PATH = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/(?:[^'"/\n]*\/)*|(?=\.\.?$))([^'"/\n]*)$/;

export function importsIn(text: string): string[] {
  return text.match(IMPORT) ?? [];
}

export function withoutImports(code: string): string {
  return code.replace(/^[ \t]*(import|from)\b.*|^.*\brequire\(.*/gm, '');
}

/** The names of a statement's module, and those that it takes from there. */
export function namesInImport(statement: string): string[] {
  return namesIn(statement.replace(KEYWORD, ''));
}

/** Where a line of JavaScript ends in an import's relative path: its folders, and what is typed of its last part. */
export function relativePathAtEnd(line: string): { folder: string; typed: string } | undefined {
  const [, folder, typed] = RELATIVE_PATH.exec(line) ?? [];
  return typed === undefined ? undefined : { folder, typed };
}
