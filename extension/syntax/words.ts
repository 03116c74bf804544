// Names in text that may not parse, such as the line that is being typed. It has no dependencies, so an editor's bundle can afford it.

/** A name with the names that qualify it, such as `errors.Timeout`. */
export const DOTTED_NAME = /(?<![\p{L}\d_$]|[^.]\.)[\p{L}_$][\p{L}\d_$]*(?:\.[\p{L}\d_$]+)*/gu;
const DEFINITION =
  /\b(?:def|class|function|func|fn|interface|type|struct|enum|trait)\s+(?:\([^)]*\)\s*)?([\p{L}_][\p{L}\d_]*)/gu;

/** The names of three characters or more. */
export function namesIn(text: string): string[] {
  return text.match(/[\p{L}_][\p{L}\d_]{2,}/gu) ?? [];
}

/** The names that follow a word such as `def` or `class`. */
export function definedIn(text: string): string[] {
  return [...text.matchAll(DEFINITION)].map(([, name]) => name);
}

/** The word that the text ends in, which may be empty. */
export function lastWordOf(text: string): string {
  return /(?<![\p{L}\d_$])[\p{L}\d_$]*$/u.exec(text)![0];
}

/** The dotted name that a line ends in. */
export function nameAtEnd(line: string): string | undefined {
  const last = [...line.matchAll(DOTTED_NAME)].at(-1);
  return last && last.index + last[0].length === line.length ? last[0] : undefined;
}

/** What stands before the `.`, `?.`, `::` or `->` that the line's last word follows. */
export function receiverAtEnd(line: string): string | undefined {
  return /^(.*[\p{L}\d_$)\]])(?:\??\.|::|->)[\p{L}\d_$]*$/u.exec(line)?.[1];
}

/** The index of the last character of the function among whose arguments the line ends. */
export function calleeEndIn(line: string): number | undefined {
  return [...line.matchAll(/[\w$](?=\((?:[^()]|\([^()]*\))*$)/g)].at(-1)?.index;
}

/** The name of a variable's type, by its last declaration in `above`. That of `self` and `this` is the class that theirs extends. */
export function typeNameOf(variable: string, above: string): string | undefined {
  const last = variable.split('.').at(-1)!.replaceAll('$', '\\$');
  const declaration = /^(self|this)$/.test(variable)
    ? /^[ \t]*(?:export +)?(?:abstract +)?class +\w+(?:\(|.*?\bextends +)?([\w.]*)/gm
    : new RegExp(String.raw`\b${last}\b\?? *(?::=|[:=])? *(?:new +|[&*"'])?((?:\w+\.)?[A-Z]\w*)`, 'g');
  return [...above.matchAll(declaration)].at(-1)?.[1];
}
