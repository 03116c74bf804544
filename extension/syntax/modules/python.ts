import { basename, dirname, join, resolve } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import {
  type Binding,
  bindingsInList,
  childrenOf,
  type Definition,
  definitionOf,
  fieldText,
  type ModuleFiles,
  type ModuleSystem,
  type SourceTree,
} from './module-system';

const FROM_IMPORT = /^[ \t]*from +([\w.]+) +import +(?:\(([^)]{0,4000})\)|((?:.*\\\n)*.*))/gm;
const PLAIN_IMPORT = /^[ \t]*import +([\w., ]+)/gm;
const UNFINISHED_IMPORT = /^[ \t]*from +([\w.]+) +import(?: *\((?:[^)]*,)?\s*| [\w ,]*, *| *)(?![^])/m;
/** Statements whose blocks define names of the module itself. */
const TRANSPARENT =
  /^(module|block|(if|try|with|for|while|match|expression)_statement|(elif|else|except|finally|case)_clause)$/;
const OF_EVERY_MODULE = ['__name__', '__file__', '__doc__', '__dict__', '__package__', '__path__', '__spec__'];
const BOUND_BY_STATEMENT = /^for (.+?) in |^with .* as (\w+)/gm;
const MAKES_NAMES = /^def __getattr__\b|\b(globals|locals|vars)\(\)|\bsys\.modules\[|^[ \t]*global\s/m;

function bindingsIn(text: string): Binding[] {
  const named = [...text.matchAll(FROM_IMPORT)].flatMap(([, module, enclosed, plain]) =>
    bindingsInList(module, (enclosed ?? plain).replaceAll('\\\n', ''), /\sas\s/),
  );
  const whole = [...text.matchAll(PLAIN_IMPORT)]
    .flatMap(([, list]) => list.split(','))
    .map((item) => item.trim().split(/ +as +/))
    .map(([module, local = module]) => ({ module, local }));
  return [...named, ...whole];
}

function filesAt(stem: string, workspace: SourceTree): ModuleFiles | undefined {
  const moduleFile = [`${stem}.py`, `${stem}.pyi`].find((path) => workspace.fileAt(path));
  if (moduleFile) return { paths: [moduleFile] };
  const index = join(stem, '__init__.py');
  if (!workspace.fileAt(index)) return undefined;
  const entries = workspace.entriesOf(stem).filter(({ name }) => /^(?!__)\w+(\.|$)/.test(name));
  const submodules = entries.filter(({ isWithheld }) => !isWithheld).map(({ name }) => name.split('.')[0]);
  return { paths: [index], submodules, isPartial: submodules.length < entries.length };
}

/** An absolute import is looked for in the folders above the importer that are no packages themselves. */
function filesOf(module: string, importer: string, workspace: SourceTree): ModuleFiles | undefined {
  const [, dots, name] = /^(\.*)(.*)/.exec(module)!;
  const parts = name.split('.');
  if (dots) return filesAt(resolve(importer, '../'.repeat(dots.length), ...parts), workspace);
  const folders = workspace.foldersAbove(importer);
  const root = folders.at(-1);
  const homes = [
    ...folders.filter((folder) => !workspace.fileAt(join(folder, '__init__.py'))),
    ...(root ? [join(root, 'src')] : []),
    ...(root && basename(root) === parts[0] ? [dirname(root)] : []),
  ];
  return homes.map((home) => filesAt(join(home, ...parts), workspace)).find(Boolean);
}

function definitionsIn(node: Node, owner?: string): Definition[] {
  if (TRANSPARENT.test(node.type)) return childrenOf(node).flatMap((child) => definitionsIn(child, owner));
  if (node.type === 'decorated_definition') return definitionsIn(node.childForFieldName('definition')!, owner);
  if (node.type === 'assignment' || node.type === 'type_alias_statement') {
    const [left, right] = [fieldText(node, 'left') ?? '', node.childForFieldName('right')];
    const names = /\.|\w\[/.test(left) && node.type === 'assignment' ? [] : left.match(/[\p{L}\d_]+/gu);
    const chained = right?.type === 'assignment' ? definitionsIn(right, owner) : [];
    return [...(names ?? []).map((name) => definitionOf(name, node, undefined, owner)), ...chained];
  }
  if (!/^(function|class)_definition$/.test(node.type)) return [];
  const [name, body] = [fieldText(node, 'name')!, node.childForFieldName('body')!];
  const definition = definitionOf(name, node, body, owner);
  if (node.type === 'function_definition') return [{ ...definition, signature: `${definition.signature} ...` }];
  return [definition, ...(owner ? [] : definitionsIn(body, name))];
}

export const python: ModuleSystem = {
  bindingsIn,
  filesOf,
  outlineOf(root, bindings) {
    const definitions = definitionsIn(root);
    const names = [
      ...definitions.filter(({ owner }) => !owner).map(({ name }) => name),
      ...bindings.filter(({ name }) => name !== '*').map(({ local }) => local.split('.')[0]),
      ...[...root.text.matchAll(BOUND_BY_STATEMENT)].flatMap(
        ([, looped, entered]) => (looped ?? entered).match(/\w+/g) ?? [],
      ),
      ...OF_EVERY_MODULE,
    ];
    return {
      definitions,
      exports: new Map(names.map((name) => [name, name])),
      passedOn: bindings.filter(({ name }) => name === '*').map(({ module }) => module),
      isDynamic: MAKES_NAMES.test(root.text),
    };
  },
  importAt: (before) => UNFINISHED_IMPORT.exec(before)?.[1],
};
