import { extname, join } from 'node:path';
import { cursorOf } from '../completion/cursor';
import { Scope } from '../completion/names/scope';
import { DOTTED_NAME } from '../syntax/words';
import { type Defined, isModule, WorkspaceOutline } from '../documents/workspace/outline';
import { codeOf } from '../syntax/lexer';
import type { Workspace } from '../documents/workspace/workspace';
import type { Trial } from './trials';
import { type Case, CODE_FILES, isCode, lot } from './cases';

/** A cursor just before the file's first use of something that it imports from another file of the workspace. */
export interface FirstUse extends Case {
  name: string;
  defined: Defined;
  /** The module's names, where the name follows a module's and a dot. */
  members?: readonly string[];
}

type Use = Omit<FirstUse, keyof Case> & { line: number; column: number };

const IMPORTS = /^\s*(import|from|export .*\bfrom)\b|\brequire\(|^\s*(type )?[\w$]+( as \w+)?,?$/;

function firstUsesIn(outline: WorkspaceOutline, path: string, text: string): Use[] {
  const scope = new Scope(outline, cursorOf({ path, prefix: text, suffix: '' }));
  const seen = new Set<string>();
  return codeOf(text, { path })
    .split('\n')
    .flatMap((code, line) =>
      [...(IMPORTS.test(code) ? '' : code).matchAll(DOTTED_NAME)].flatMap(({ 0: dotted, index }) => {
        const found = scope.bindingOf(dotted) && scope.lookUp(dotted);
        if (!found || isModule(found.meaning)) return [];
        const parts = dotted.split('.').slice(0, -found.rest.length || undefined);
        const [used, name] = [parts.join('.'), parts.at(-1)!];
        if (seen.has(used)) return [];
        seen.add(used);
        const module = scope.lookUp(parts.slice(0, -1).join('.'))?.meaning;
        const members = isModule(module) ? outline.namesOf(module).names : undefined;
        return { name, defined: found.meaning, members, line, column: index + used.length - name.length };
      }),
    );
}

/** Up to `count` first uses in the folder, in a fixed random order that takes from each file in turn. */
export async function firstUses(workspace: Workspace, folder: string, count: number): Promise<FirstUse[]> {
  const outline = new WorkspaceOutline(workspace);
  const files = workspace
    .filesNear(join(folder, '_'))
    .filter(({ path }) => CODE_FILES.test(extname(path)))
    .sort((a, b) => lot(workspace.nameOf(a.path)) - lot(workspace.nameOf(b.path)));
  const found: { use: Use; path: string; lines: string[]; round: number }[] = [];
  for (const file of files) {
    if (found.filter(({ round }) => round === 0).length === count) break;
    const { path } = file;
    const text = workspace.read(file) ?? '';
    const lines = text.split('\n');
    const uses = await outline.settle(() => firstUsesIn(outline, path, text));
    const keyOf = ({ line, name }: Use): number => lot(`${line} ${name}`);
    const inOrder = uses.filter(({ line }) => isCode(lines[line])).sort((a, b) => keyOf(a) - keyOf(b));
    found.push(...inOrder.map((use, round) => ({ use, path, lines, round })));
  }
  return found
    .sort((a, b) => a.round - b.round)
    .slice(0, count)
    .map(({ use: { line, column, ...use }, path, lines }) => {
      const prefix = [...lines.slice(0, line), lines[line].slice(0, column)].join('\n');
      const cursor = cursorOf({ path, prefix, suffix: ['', ...lines.slice(line + 1)].join('\n') });
      return { ...use, cursor, truth: lines[line].slice(column).trimEnd() };
    });
}

const NAME = /[\p{L}_$][\p{L}\d_$]*/gu;

/** Every word of the folder's files. */
export function wordsIn(workspace: Workspace, folder: string): Set<string> {
  return new Set(workspace.filesNear(join(folder, '_')).flatMap((file) => workspace.read(file)?.match(NAME) ?? []));
}

/** A name does not exist if no file of the folder has it, or if it is given as a member of a module that lacks it. */
export function namesIn(
  { name, members, cursor }: FirstUse,
  line: string | undefined,
  words: ReadonlySet<string>,
): Pick<Trial, 'isNamed' | 'isInvented'> {
  const names =
    codeOf(cursor.lineBefore + (line ?? ''), cursor)
      .slice(cursor.lineBefore.length)
      .match(NAME) ?? [];
  const [first] = names;
  return {
    isNamed: line !== undefined && line.startsWith(name) && first === name,
    isInvented: names.some((used) => !words.has(used)) || (first !== undefined && members?.includes(first) === false),
  };
}
