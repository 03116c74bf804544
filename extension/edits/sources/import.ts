// A name that was just used gets its import, as other files of the workspace have it.
//
//     import os                        import os
//     ⟦print(json.dumps(1))⟧      →    import json
import type { ImportStyle } from '../../syntax/imports/import-style';
import { languageOf } from '../../syntax/languages/list';
import { codeOf } from '../../syntax/lexer';
import { type FileScopes, namesOnLine } from '../../syntax/scopes/model';
import type { Project } from '../../syntax/scopes/project';
import { Resolver } from '../../syntax/scopes/resolver';
import type { FileHunk, SourceFile } from '../../documents/history/hunks';
import type { Problem } from '../outcome';

const UNDEFINED =
  /cannot find name '([\w$]+)'|['"`]([\w$]+)['"`] is not defined|undefined(?: name| variable|:) ['"`]?([\w$]+)/i;
/** The nearest files with the name that have a say in where it comes from. */
const MOST_VOTERS = 96;

/** Names in the edit that are called, decorate or have members, that nothing defines, and that the file did not use before. */
function unboundIn(file: FileScopes, edit: FileHunk, project: Project): string[] {
  const { builtIns } = languageOf(file);
  const resolver = new Resolver(project);
  const used = edit.newLines.flatMap((_, index) => namesOnLine(file, edit.line + index));
  const isImportable = ({ start, end, isType }: (typeof used)[number]): boolean =>
    isType === true || file.text[start - 1] === '@' || /^([.(]|::)/.test(file.text.slice(end, end + 2));
  return used
    .filter((name) => name.role === 'plain' && !name.isSelf && name.scope.kind !== 'broken' && isImportable(name))
    .filter(({ text }) => !builtIns?.test(text) && !edit.oldLines.some((line) => line.includes(text)))
    .filter(({ text }) => !file.names.some((use) => use.text === text && use.role === 'plain' && !used.includes(use)))
    .filter((name) => resolver.meaningOf(name).length === 0)
    .map(({ text }) => text);
}

/** After the last import above the use. A file's first goes before its first code, with a blank line. */
function newStatement(statement: string, style: ImportStyle, file: SourceFile, use: number): FileHunk | undefined {
  const { path, lines } = file;
  const code = codeOf(lines.slice(0, use + 1).join('\n'), file).split('\n');
  const last = code.findLastIndex((text) => style.start.test(text));
  if (last >= 0) {
    // The statement goes on over lines that are indented, or that close its brackets.
    const end = code.findIndex(
      (text, at) =>
        at > last && !/^(\s+\S|[)}\]])/.test(lines[at]) && !(text === '' && /^\s+\S/.test(lines[at + 1] ?? '')),
    );
    return { path, line: end < 0 ? last + 1 : end, oldLines: [], newLines: [statement] };
  }
  const header = code.findLastIndex((text) => style.header?.test(text));
  if (header >= 0) return { path, line: header + 1, oldLines: [], newLines: ['', statement] };
  let line = Math.max(
    0,
    code.findIndex((text) => /\w/.test(text)),
  );
  // A comment right above the first code belongs to that code, unless it opens the file and is no documentation.
  const commentStart = lines.slice(0, line).findLastIndex((text) => !text.trim()) + 1;
  if (commentStart > 0 || /^\/(\/\/|\*\*)/.test(lines[0])) line = commentStart;
  if (code[line].startsWith('<')) return undefined; // markup, as in a PHP template
  return { path, line, oldLines: [], newLines: [statement, ''] };
}

/** With the share of the files that agree on it. */
export function missingImport(
  file: SourceFile,
  edit: FileHunk,
  problems: readonly Problem[],
  project: Project,
): { hunk: FileHunk; agreement: number } | undefined {
  const { imports: style } = languageOf(file);
  const scopes = style && edit.path === file.path && project.at(file.path);
  if (!scopes || scopes.wildcards.some((module) => project.pathsOf(module, scopes).length === 0)) return undefined;
  const reported = problems
    .flatMap(({ message }) => UNDEFINED.exec(message)?.slice(1).find(Boolean) ?? [])
    .filter((name) => edit.newLines.some((line) => line.includes(name)) && !scopes.top.definitions.has(name));
  for (const name of [...reported, ...unboundIn(scopes, edit, project)]) {
    const found = project
      .pathsWith(name)
      .filter((path) => path !== file.path)
      .slice(0, MOST_VOTERS)
      .flatMap((path) => style.bindingFrom({ path, text: project.textAt(path)! }, name, scopes) ?? []);
    const standard = style.standard?.find((module) => module.split('/').at(-1) === name);
    const votes = found.length > 0 || !standard ? found : [{ module: standard, local: name }];
    const agreeing = votes.map((vote) => votes.filter(({ module }) => module === vote.module).length);
    const best = votes[agreeing.indexOf(Math.max(...agreeing))];
    if (!best || project.pathsOf(best.module, scopes).includes(file.path)) continue;
    const listed = style.inList?.(best, file.lines);
    const hunk = listed
      ? { path: file.path, ...listed }
      : newStatement(style.statementOf(best, scopes), style, file, edit.line);
    return hunk && { hunk, agreement: Math.max(...agreeing) / votes.length };
  }
  return undefined;
}
