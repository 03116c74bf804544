// The import of a name that was just used, as other files of the workspace have it.
import { dirname, extname, join, relative, sep } from 'node:path';
import { go } from '../documents/outline/go';
import type { Binding } from '../documents/outline/module-system';
import { moduleSystemOf } from '../documents/outline/outline';
import { python } from '../documents/outline/python';
import { codeOf } from '../documents/language';
import { declarationsOf, declares } from './declarations';
import { applied, type FileHunk, type SourceFile } from './hunks';
import { tokensOf } from './tokens';
import type { Problem } from './outcome';

/** The parts of the standard libraries whose names are seldom a variable's. */
const STANDARD = new Map([
  [
    python,
    'argparse asyncio collections contextlib csv dataclasses datetime functools glob hashlib io itertools json logging math os pathlib random re shutil subprocess sys tempfile threading time typing uuid',
  ],
  [
    go,
    'bufio bytes context encoding/json errors fmt io log math net/http os path/filepath regexp slices sort strconv strings sync time',
  ],
]);
const UNDEFINED =
  /cannot find name '([\w$]+)'|['"`]([\w$]+)['"`] is not defined|undefined(?: name| variable|:) ['"`]?([\w$]+)/i;
const BUILT_IN =
  /^(abs|all|any|bytes|dict|dir|exit|filter|format|hash|id|input|iter|len|list|map|max|min|next|open|print|range|round|set|sorted|str|sum|type|zip|[A-Z]\w*Error|URL|Buffer|Map|Set|Request|Response|Headers|console|crypto|document|fetch|performance|process|require|set(Timeout|Interval|Immediate)|window)$/;
const IMPORT_START = /^(import\b|from \S+ import\b|(const|let|var) .*\brequire\()/;

/** Names that the edit's lines call or take members of, and that the file has nowhere else. */
function unboundIn(file: SourceFile, edit: FileHunk): string[] {
  const code = codeOf(edit.now.join('\n'), file);
  const used = new Set(code.match(/(?<![\w$.@])[A-Za-z_$][\w$]*(?=[.(])/g));
  const isBare = (name: string): boolean => code.match(/(?<![\w$.])[\w$]+(?![\w$.(])/g)?.includes(name) ?? false;
  const isElsewhere = (name: string): boolean =>
    applied(file.lines, { ...edit, old: edit.now, now: edit.old }).some(
      (text) => text.includes(name) && tokensOf(codeOf(text, file)).includes(name),
    );
  return [...used].filter(
    (name) =>
      !BUILT_IN.test(name) &&
      !isBare(name) &&
      !edit.now.some((text) => declares(text.replace(/\{\s*\}$/, '{'), name, file)) &&
      !isElsewhere(name),
  );
}

function specifierOf(target: string, importer: string): string {
  const path = relative(dirname(importer), target).replaceAll(sep, '/');
  if (moduleSystemOf({ path: importer }) !== python) return path.startsWith('.') ? path : `./${path}`;
  return `.${path.replaceAll('../', '.').replaceAll('/', '.')}`;
}

/** How `other` imports the name, or else how the name is imported from it. */
function bindingFrom(other: SourceFile, name: string, { path, lines }: SourceFile): Binding | undefined {
  const system = moduleSystemOf({ path })!;
  const text = other.lines.join('\n');
  const own = text.includes(name) ? system.bindingsIn(text).find(({ local }) => local === name) : undefined;
  if (own?.module.startsWith('.')) {
    const from =
      system === python
        ? own.module.replace(
            /^\.(\.*)(.*)/,
            (_, up: string, rest: string) => '../'.repeat(up.length) + rest.replaceAll('.', '/'),
          )
        : own.module;
    return { ...own, module: specifierOf(join(dirname(other.path), from), path) };
  }
  const start =
    system === python ? '(?:def|class) ' : 'export (?:async )?(?:function|class|const|interface|type|enum) ';
  if (own || system === go || !new RegExp(`^${start}${name.replaceAll('$', '\\$')}\\b`, 'm').test(text)) return own;
  const module = specifierOf(other.path.slice(0, -extname(other.path).length), path);
  const isScript = system === python && /^\.\w/.test(module) && !lines.some((line) => line.startsWith('from .'));
  const ending = lines.some((line) => /^import .*['"]\..*\.js['"]/.test(line)) ? '.js' : '';
  return { module: isScript ? module.slice(1) : module + ending, name, local: name };
}

function statementOf({ module, name, local }: Binding, { path, lines }: SourceFile): string {
  const system = moduleSystemOf({ path });
  const renamed = name === local ? local : `${name} as ${local}`;
  if (system === go) return `import ${module.endsWith(local) ? '' : `${local} `}"${module}"`;
  if (system === python)
    return name ? `from ${module} import ${renamed}` : `import ${module === local ? module : `${module} as ${local}`}`;
  const like = lines.find((line) => IMPORT_START.test(line) && /['"]/.test(line)) ?? "'';";
  const [quote, end] = [like.includes('"') ? '"' : "'", like.endsWith(';') ? ';' : ''];
  if (like.includes('require('))
    return `const ${name && name !== 'default' ? `{ ${renamed.replace(' as ', ': ')} }` : local} = require(${quote}${module}${quote})${end}`;
  return `import ${name === 'default' ? local : name ? `{ ${renamed} }` : `* as ${local}`} from ${quote}${module}${quote}${end}`;
}

/** In the list that the file has for the module, or else after its last import above the use, or before its first code. */
function hunkFor(binding: Binding, file: SourceFile, use: number): FileHunk {
  const { path, lines } = file;
  const statement = statementOf(binding, file);
  const system = moduleSystemOf({ path })!;
  const isList = (text: string): boolean =>
    /^from [^#(]*\w$|^import \{.*\}/.test(text) && system.bindingsIn(text)[0]?.module === binding.module;
  const list = binding.name === binding.local ? lines.findIndex(isList) : -1;
  if (list >= 0)
    return {
      path,
      line: list,
      old: [lines[list]],
      now: [lines[list].replace(/,?( ?\}|$)/, (_, end: string) => `, ${binding.local}${end}`)],
    };
  const block = system === go ? lines.indexOf('import (') : -1;
  if (block >= 0) return { path, line: block + 1, old: [], now: [statement.replace('import ', '\t')] };
  const code = codeOf(lines.slice(0, use + 1).join('\n'), file).split('\n');
  const last = code.findLastIndex((text) => IMPORT_START.test(text) || text.startsWith('package '));
  const isOpen = last >= 0 && /[({]\s*$/.test(code[last]);
  const end = isOpen ? code.findIndex((text, at) => at > last && /[)}]/.test(text)) : last;
  const line =
    end >= 0
      ? end + 1
      : Math.max(
          0,
          code.findIndex((text) => /\w/.test(text)),
        );
  return { path, line, old: [], now: [statement] };
}

/** With the share of the files that agree on it. `others` gives the nearest files of the same language. */
export function missingImport(
  file: SourceFile,
  edit: FileHunk,
  problems: readonly Problem[],
  others: () => readonly SourceFile[],
): { hunk: FileHunk; agreement: number } | undefined {
  const system = moduleSystemOf(file);
  if (!system) return undefined;
  const reported = problems.flatMap(({ message }) => UNDEFINED.exec(message)?.slice(1).find(Boolean) ?? []);
  const names = [...reported.filter((name) => edit.now.some((line) => line.includes(name))), ...unboundIn(file, edit)];
  const bindings = names.length > 0 ? system.bindingsIn(file.lines.join('\n')) : [];
  if (system === python && bindings.some(({ name }) => name === '*')) return undefined;
  for (const name of names.filter((one) => !bindings.some(({ local }) => local.split('.')[0] === one))) {
    const standard = STANDARD.get(system)
      ?.split(' ')
      .find((module) => module.split('/').at(-1) === name);
    const isOwn = (other: SourceFile): boolean =>
      dirname(other.path) === dirname(file.path) &&
      declarationsOf(name, other.lines, other).some(({ start, isMember }) => start === 0 && !isMember);
    if (system === go && others().some(isOwn)) continue;
    const found = others().flatMap((other) => bindingFrom(other, name, file) ?? []);
    const votes = found.length > 0 || !standard ? found : [{ module: standard, local: name }];
    const agreeing = (binding: Binding): number => votes.filter(({ module }) => module === binding.module).length;
    const [best] = votes.toSorted((a, b) => agreeing(b) - agreeing(a));
    if (best) return { hunk: hunkFor(best, file, edit.line), agreement: agreeing(best) / votes.length };
  }
  return undefined;
}
