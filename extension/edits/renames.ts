// Whether a changed word is a name that was declared, and how far that declaration holds.
import { depthOf, isBlank } from '../completion/cursor';
import { codeOf } from '../documents/text';
import type { Example, Substitution } from './examples';
import { isSolid, tokensOf } from './tokens';

export const SIGNATURE =
  /^\s*((export|default|pub|async|static|public|private|protected) )*(def|function|func|fn|constructor)\b/;
const DECLARES = /^(def|class|function|func|fn|const|let|var|mut|type|interface|struct|enum|as|for)$/;
const CONTROL =
  /^\s*([)}\]]\s*)?(if|elif|else|for|while|try|except|catch|finally|with|switch|case|match|do)\b|^\s*[)}\]]/;
const RESERVED = /^(this|self|true|false|null|none|undefined|void|any|auto|string|str|number|int|bool|boolean|float)$/i;
const NAME = /^[\p{L}_$]/u;

export interface Rename {
  from: string;
  to: string;
  /** The lines in which the old name means the same thing, from `start` up to `end`. */
  start: number;
  end: number;
  /** It is used after a dot. */
  isMember: boolean;
  /** Other files can use it. */
  isShared: boolean;
  /** The declaration has the new name already, so the uses of the old one are broken. */
  isDeclarationChanged: boolean;
}

function declares(line: string, name: string): boolean {
  const tokens = tokensOf(codeOf(line)).filter(isSolid);
  const isHead =
    SIGNATURE.test(line) || (/^\s*(\w+ )*[\w$]+\(.*\)[^()]*\{$|=> *\{?$/.test(line) && !CONTROL.test(line));
  return tokens.some((token, at) => {
    if (token !== name) return false;
    const isFirst = at === 0 || (at === 2 && /^(self|this)$/.test(tokens[0]));
    const isAssigned =
      isFirst &&
      (/^:?=$/.test(tokens[at + 1] ?? '')
        ? !line.trimEnd().endsWith(',')
        : tokens[at + 1] === ':' && tokens.includes('='));
    const isTyped = /^[\w>\]*]/.test(tokens[at - 1] ?? '') && tokens[at + 1] === '=' && line.trimEnd().endsWith(';');
    return (
      isTyped ||
      DECLARES.test(tokens[at - 1]) ||
      isAssigned ||
      (isHead && (/^[(,*]$/.test(tokens[at - 1]) || tokens[at + 1] === '('))
    );
  });
}

/** The line that opens the function or the class around a line, or -1 at the top level. */
function ownerOf(lines: readonly string[], line: number): number {
  for (let at = line - 1, depth = depthOf(lines[line]); at >= 0 && depth > 0; at--) {
    if (isBlank(lines[at]) || depthOf(lines[at]) >= depth) continue;
    if (!CONTROL.test(lines[at])) return at;
    if (/^\s*\w/.test(lines[at])) depth = depthOf(lines[at]);
  }
  return -1;
}

function endOf(lines: readonly string[], opener: number): number {
  const end = lines.findIndex(
    (text, at) => at > opener && !isBlank(text) && !/^\s*\)/.test(text) && depthOf(text) <= depthOf(lines[opener]),
  );
  return end < 0 ? lines.length : end;
}

function renameBy(
  { removed, added, before }: Substitution,
  { line, old }: Example,
  lines: readonly string[],
  earlier: readonly Example[],
): Rename | undefined {
  const [[from], [to]] = [removed, added];
  if (removed.length !== 1 || added.length !== 1 || !NAME.test(from) || !NAME.test(to)) return undefined;
  const isType = /^(:|->)$/.test(before[0] ?? '') && /^\p{Lu}/u.test(to);
  if (RESERVED.test(from) || RESERVED.test(to) || isType) return undefined;
  const original = lines.map((text, at) => earlier.find((one) => one.line === at)?.old[0] ?? text);
  const declarations = (name: string): number[] =>
    [...original.keys()].filter((at) => original[at].includes(name) && declares(original[at], name));
  const scopeOf = (at: number): Omit<Rename, 'from' | 'to'> => {
    const isParameter =
      new RegExp(String.raw`\((.*\W)?${from.replaceAll('$', '\\$')}\b`).test(original[at]) &&
      !/^\s*(for|with)\b/.test(original[at]) &&
      !/^[^(]*[^=!<>]=[^=]/.test(original[at]);
    const owner = isParameter ? at : ownerOf(original, at);
    const isMember =
      /^\s*(self|this)\./.test(original[at]) ||
      (!isParameter && /\b(class|impl|struct|interface)\b/.test(original[owner] ?? ''));
    const isShared = isMember || owner < 0;
    return {
      isDeclarationChanged: original[at] !== lines[at],
      start: isShared ? 0 : owner,
      end: isShared ? lines.length : endOf(original, owner),
      isMember,
      isShared,
    };
  };
  const isHere = ({ start, end, isMember }: ReturnType<typeof scopeOf>): boolean =>
    start <= line && line < end && (isMember || before[0] !== '.');
  const scope = declarations(from)
    .map(scopeOf)
    .filter(isHere)
    .sort((a, b) => b.start - a.start)[0];
  // Where the new name stood there before, one thing was put in the place of another.
  const isTaken =
    scope &&
    original.slice(scope.start, scope.end).some((text) => text.includes(to) && tokensOf(codeOf(text)).includes(to));
  return scope && !isTaken && tokensOf(codeOf(old[0])).includes(from) ? { from, to, ...scope } : undefined;
}

/** The rename that the example is a part of, if it changes nothing else. `lines` are its file's, and `examples` all the recent ones. */
export function renameIn(example: Example, lines: readonly string[], examples: readonly Example[]): Rename | undefined {
  const earlier = examples.filter(({ path, substitutions }) => path === example.path && substitutions.length > 0);
  const [first, ...others] = example.substitutions;
  const isAlone =
    first && others.every(({ removed, added }) => String([removed, added]) === String([first.removed, first.added]));
  return isAlone ? renameBy(first, example, lines, earlier) : undefined;
}

/** The line with the new name wherever the old one means the renamed thing. Strings and comments stay, but for what they interpolate. */
export function renamed(line: string, { from, to, isMember, isShared }: Rename): string {
  const code = codeOf(line);
  let offset = 0;
  return tokensOf(line)
    .map((token) => {
      const [before, start] = [line.slice(0, offset), offset];
      offset += token.length;
      const isCode = code[start] !== ' ' || /(\bf["'].*|\$)\{[^}]*$/.test(before);
      const isKeyword = /[(,] *$/.test(before) && /^=[^=]/.test(line.slice(offset)) && !SIGNATURE.test(line);
      const mayFollowDot = isMember || (isShared && !/\b(self|this)\.$/.test(before));
      const fits = /[^.]\.$/.test(before)
        ? mayFollowDot
        : !isMember || (declares(line, from) && !/[(,] *$/.test(before));
      return token === from && isCode && fits && !isKeyword ? to : token;
    })
    .join('');
}
