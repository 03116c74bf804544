// Where a name is declared and how far each declaration holds, by indentation and the shape of lines.
import { depthOf, isBlank } from '../completion/cursor';
import { codeOf, extensionOf, type Named } from '../documents/language';
import { LONGEST_LINE } from './examples';
import { isSolid, tokensOf } from './tokens';

export const SIGNATURE =
  /^\s*((export|default|pub|async|static|public|private|protected) )*(def|function|func|fn|constructor)\b/;
const DECLARES = /^(def|class|function|func|fn|const|let|var|mut|type|interface|struct|enum|as|for)$/;
const CONTROL =
  /^\s*([)}\]]\s*)?(if|elif|else|for|while|try|except|catch|finally|with|switch|case|match|do)\b|^\s*[)}\]]/;
const METHOD_OR_ARROW = /^\s*(\w+ )*[\w$]+\(.*\)[^()]*\{$|=> *\{?$/;
/** The languages in which the first assignment declares. */
const DECLARES_BY_ASSIGNING = /^(pyi?|rb|sh|r)$/;
/** A function or a class is taken to be no longer. */
const LONGEST_BLOCK = 2000;
const MOST_DECLARATIONS = 256;

export interface Declaration {
  line: number;
  /** The lines in which it holds, from `start` up to `end`. */
  start: number;
  end: number;
  /** It is used after a dot. */
  isMember: boolean;
  /** Other files can use it. */
  isShared: boolean;
}

function isHead(line: string): boolean {
  return SIGNATURE.test(line) || (METHOD_OR_ARROW.test(line) && !CONTROL.test(line));
}

/** How the line declares the name, if it does. */
export function declares(line: string, name: string, file: Named): 'parameter' | 'field' | 'name' | undefined {
  const tokens =
    line.length <= LONGEST_LINE && !/\brequire\(|^\s*(import|from)\b/.test(line)
      ? tokensOf(codeOf(line, file)).filter(isSolid)
      : [];
  for (const at of [...tokens.keys()].filter((index) => tokens[index] === name)) {
    const [previous = '', next = ''] = [tokens[at - 1], tokens[at + 1]];
    const isAssigned = (next === '=' && !line.trimEnd().endsWith(',')) || (next === ':' && tokens.includes('='));
    const isTyped = /^[\w>\]*]/.test(previous) && next === '=' && line.trimEnd().endsWith(';');
    if (isHead(line) && /^[(,*]$/.test(previous)) return 'parameter';
    if (at === 2 && /^(self|this)$/.test(tokens[0]) && isAssigned) return 'field';
    if (
      DECLARES.test(previous) ||
      isTyped ||
      next === ':=' ||
      (isHead(line) && next === '(' && previous !== '.' && !line.includes('=>'))
    )
      return 'name';
    if (at === 0 && isAssigned && DECLARES_BY_ASSIGNING.test(extensionOf(file))) return 'name';
  }
  return undefined;
}

/** The line that opens the function or the class around a line, or -1 at the top level. */
function ownerOf(lines: readonly string[], line: number): number {
  for (let at = line - 1, depth = depthOf(lines[line]); at >= Math.max(0, line - LONGEST_BLOCK) && depth > 0; at--) {
    if (isBlank(lines[at]) || depthOf(lines[at]) >= depth) continue;
    if (!CONTROL.test(lines[at])) return at;
    if (/^\s*\w/.test(lines[at])) depth = depthOf(lines[at]);
  }
  return -1;
}

function endOf(lines: readonly string[], opener: number): number {
  const [depth, last] = [depthOf(lines[opener]), Math.min(lines.length, opener + LONGEST_BLOCK)];
  let end = opener + 1;
  while (end < last && (isBlank(lines[end]) || /^\s*\)/.test(lines[end]) || depthOf(lines[end]) > depth)) end++;
  return end;
}

/** In a file with these `lines`, some of which may have the name's `newName` already. */
export function declarationsOf(name: string, lines: readonly string[], file: Named, newName = name): Declaration[] {
  const found: Declaration[] = [];
  for (let line = 0; line < lines.length && found.length < MOST_DECLARATIONS; line++) {
    const how = lines[line].includes(name) && declares(lines[line], name, file);
    if (!how) continue;
    const owner = how === 'parameter' ? line : ownerOf(lines, line);
    const isMember =
      how === 'field' || (how === 'name' && /\b(class|impl|struct|interface)\b/.test(lines[owner] ?? ''));
    const isShared = isMember || owner < 0;
    const [start, end] = isShared ? [0, lines.length] : [owner, endOf(lines, owner)];
    const isGlobal = (text: string): boolean =>
      /^\s*(global|nonlocal) /.test(text) && tokensOf(text).some((token) => token === name || token === newName);
    if (isShared || !lines.slice(start, line).some(isGlobal)) found.push({ line, start, end, isMember, isShared });
  }
  return found;
}
