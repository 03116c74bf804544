// A changed word that is a declared name, and the other lines in which it means the same thing.
import { parse } from 'node:path';
import { codeOf, languageGroupOf } from '../documents/language';
import { moduleSystemOf } from '../documents/outline/outline';
import { type Declaration, declarationsOf, declares, SIGNATURE } from './declarations';
import { type Example, LONGEST_LINE } from './examples';
import type { SourceFile } from './hunks';
import { tokensOf } from './tokens';

const RESERVED =
  /^(this|self|true|false|null|none|undefined|void|any|auto|string|str|number|u?int\d*|bool|boolean|float\d*)$/i;
const NAME = /^[\p{L}_$]/u;

export interface Rename extends Declaration {
  from: string;
  to: string;
  /** The file that declares it. */
  home: string;
  /** The declaration has the new name already, so the uses of the old one are broken. */
  isDeclarationChanged: boolean;
}

/** The rename that the example is a part of, if it changes nothing else. `examples` are all the recent ones. */
export function renameIn(example: Example, file: SourceFile, examples: readonly Example[]): Rename | undefined {
  const [{ removed = [], added = [], before = [] } = {}, ...others] = example.substitutions;
  const [[from = ''], [to = '']] = [removed, added];
  const isAlone =
    removed.length + added.length === 2 &&
    others.every((one) => String([one.removed, one.added]) === String([from, to]));
  const isType = /^(:|->)$/.test(before[0] ?? '') && /^\p{Lu}/u.test(to);
  const hasName = (text: string, name: string): boolean =>
    text.includes(name) && tokensOf(codeOf(text, file)).includes(name);
  if (
    !isAlone ||
    isType ||
    [from, to].some((name) => !NAME.test(name) || RESERVED.test(name)) ||
    !hasName(example.old[0], from)
  )
    return undefined;
  const original = [...file.lines];
  for (const { path, line, old, substitutions } of examples)
    if (path === file.path && substitutions.length > 0) original[line] = old[0];
  const isHere = ({ start, end, isMember }: Declaration): boolean =>
    start <= example.line && example.line < end && (isMember || before[0] !== '.');
  const isOwn = ({ line }: Declaration): number => Number(line === example.line);
  const [declaration] = declarationsOf(from, original, file)
    .filter(isHere)
    .sort((a, b) => b.start - a.start || isOwn(b) - isOwn(a));
  // Where the new name stood there before, one thing was put in the place of another.
  if (!declaration || original.slice(declaration.start, declaration.end).some((text) => hasName(text, to)))
    return undefined;
  return {
    ...declaration,
    from,
    to,
    home: file.path,
    isDeclarationChanged: original[declaration.line] !== file.lines[declaration.line],
  };
}

/** What the file calls the module that declares the name. */
function moduleNames({ home }: Rename, file: SourceFile): string[] {
  const stems = [parse(home).name, parse(parse(home).dir).name];
  const bindings = file.path === home ? [] : (moduleSystemOf(file)?.bindingsIn(file.lines.join('\n')) ?? []);
  return bindings
    .filter(({ module, name }) => (name ? [name] : module.split(/[./]/)).some((part) => stems.includes(part)))
    .map(({ local }) => local.split('.').at(-1)!);
}

/** What the old name becomes between two texts of a line. It stays where it is a key, a keyword argument or another thing's member. */
function spellingBetween(
  before: string,
  after: string,
  rename: Rename,
  file: SourceFile,
  modules: readonly string[],
): string {
  const { from, to, isMember } = rename;
  const line = before + from + after;
  const receiver = /([\w$]*)[)\]?]*(?<!\.)\.$/.exec(before)?.[1];
  if (receiver !== undefined) return isMember || modules.includes(receiver) ? to : from;
  const how = declares(line, from, file);
  if (isMember) return how === 'name' ? to : from;
  const startsItem = /(^|[({,]) *$/.test(before.trimStart());
  if (startsItem && /^=[^=]/.test(after) && !SIGNATURE.test(line)) return from;
  if (languageGroupOf(file) === 'py' || !startsItem || /^\s*(import|export)\b[^=]*$|\brequire\(|\bexports\b/.test(line))
    return to;
  if (/^:(?![:=])/.test(after) && how === undefined) return from;
  const isShorthand =
    /^[jt]s$/.test(languageGroupOf(file)) && /(?<!\$)\{ ([^{}()[\]]*, )?$/.test(before) && /^(,| \})/.test(after);
  return isShorthand ? `${from}: ${to}` : to;
}

/** Gives each line of the file with the new name. Strings and comments stay, but for what they interpolate. */
export function renamerFor(rename: Rename, file: SourceFile): (line: number) => string {
  const { from, home, isMember, isShared } = rename;
  const isHome = file.path === home;
  const modules = moduleNames(rename, file);
  const shadows = isMember
    ? []
    : declarationsOf(from, file.lines, file, rename.to).filter(
        (other) => !other.isMember && (!isHome || (!other.isShared && (isShared || other.start > rename.start))),
      );
  return (line) => {
    const text = file.lines[line];
    const holds = ({ start, end }: Declaration): boolean => start <= line && line < end;
    if (
      !text.includes(from) ||
      text.length > LONGEST_LINE ||
      !(isHome ? holds(rename) : isShared) ||
      shadows.some(holds)
    )
      return text;
    const code = codeOf(text, file);
    let end = 0;
    const spelt = tokensOf(text).map((token) => {
      const before = text.slice(0, end);
      const isCode = code[end] !== ' ' || /(\bf["'].*|\$)\{[^}]*$/.test(before);
      end += token.length;
      return token === from && isCode ? spellingBetween(before, text.slice(end), rename, file, modules) : token;
    });
    return spelt.join('');
  };
}
