import { dirname, relative, sep } from 'node:path';
import type { Binding } from '../modules/module-system';

export interface SourceText {
  path: string;
  text: string;
}

/** `newLines` takes the place of `oldLines`, from this line on. */
export interface LineChange {
  line: number;
  oldLines: string[];
  newLines: string[];
}

/** How a language's imports are written. */
export interface ImportStyle {
  /** Matches the first line of an import at the top level. */
  start: RegExp;
  /** Matches a line that has to precede the imports. */
  header?: RegExp;
  /** Modules of the standard library whose names are seldom a variable's. */
  standard?: readonly string[];
  /** How `importer` would import the name, going by a file that imports or exports it. */
  bindingFrom(donor: SourceText, name: string, importer: SourceText): Binding | undefined;
  /** In the form of the imports that the file has. */
  statementOf(binding: Binding, importer: SourceText): string;
  /** Adds it to a list of imports that the file has already. */
  inList?(binding: Binding, lines: readonly string[]): LineChange | undefined;
}

export function escaped(name: string): string {
  return name.replaceAll('$', '\\$');
}

export function pathFrom(importer: string, target: string): string {
  return relative(dirname(importer), target).replaceAll(sep, '/');
}

/** Adds a name to the list that opens on line `first`: on that line, or as the last line of a wrapped list. */
export function addedToList(name: string, lines: readonly string[], first: number): LineChange | undefined {
  const line = lines.findIndex(
    (text, at) => at >= first && (/[)}]/.test(text) || (at === first && !/[({]/.test(text))),
  );
  if (line < 0) return undefined;
  if (line === first || !/^\s*[)}]/.test(lines[line]))
    return {
      line,
      oldLines: [lines[line]],
      newLines: [lines[line].replace(/,?( ?[)}]|$)/, (_, end: string) => `, ${name}${end}`)],
    };
  const above = lines[line - 1];
  const item = /^\s*/.exec(above)![0] + name;
  if (/,\s*((#|\/\/).*)?$/.test(above)) return { line, oldLines: [], newLines: [`${item},`] };
  return /\w$/.test(above) && !/#|\/\//.test(above)
    ? { line: line - 1, oldLines: [above], newLines: [`${above},`, item] }
    : undefined;
}

/** The import style of a language in which one line imports a name in the same way in every file. `lineFor` gives that line's pattern. */
export function copiedLines(start: RegExp, header: RegExp | undefined, lineFor: (name: string) => string): ImportStyle {
  return {
    start,
    header,
    bindingFrom({ text }, name) {
      const line = new RegExp(lineFor(escaped(name)), 'm').exec(text)?.[0];
      return line ? { module: line, local: name } : undefined;
    },
    statementOf: ({ module }) => module,
  };
}
