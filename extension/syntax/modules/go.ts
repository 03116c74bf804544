import { basename, dirname, join } from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import {
  type Binding,
  childrenOf,
  type Definition,
  definitionOf,
  fieldText,
  type ModuleFiles,
  type ModuleSystem,
  type SourceTree,
} from './module-system';

const IMPORT = /^import *(?:\([^)]{0,8000}\)|.*)/gm;
const IMPORTED = /(?:(\w+) +)?"(.+?)"/g;
/** Stands for the importer's own package, whose names need no import. */
const OWN_PACKAGE = '.';

function bindingsIn(text: string): Binding[] {
  const imported = (text.match(IMPORT) ?? [])
    .flatMap((statement) => [...statement.slice('import'.length).matchAll(IMPORTED)])
    .map(([, alias, module]) => ({ module, local: alias ?? /([^/]*?)(\/v\d+)?$/.exec(module)![1] }));
  return [...imported, { module: OWN_PACKAGE, name: '*', local: '*' }];
}

/** A test sees the names of the other tests in its folder. */
function packageIn(folder: string, importer: string, workspace: SourceTree): string[] {
  const seesTests = importer.endsWith('_test.go') && dirname(importer) === folder;
  return workspace
    .entriesOf(folder)
    .filter(({ name }) => (seesTests ? /\.go$/ : /(?<!_test)\.go$/).test(name))
    .map(({ name }) => join(folder, name));
}

/** By the nearest `go.mod`. Without one, as in a GOPATH, an import path starts at `src` or at the workspace's folder. */
function folderOf(module: string, importer: string, workspace: SourceTree): string | undefined {
  const folders = workspace.foldersAbove(importer);
  const manifest = folders.map((folder) => join(folder, 'go.mod')).find((path) => workspace.fileAt(path));
  if (!manifest) {
    const home = folders.find((folder) => basename(folder) === 'src') ?? folders.at(-1);
    return home && join(home, module);
  }
  const name = /^module\s+"?([^\s"]+)/m.exec(workspace.textAt(manifest) ?? '')?.[1];
  return name && `${module}/`.startsWith(`${name}/`) ? join(dirname(manifest), module.slice(name.length)) : undefined;
}

function filesOf(module: string, importer: string, workspace: SourceTree): ModuleFiles | undefined {
  const folder = module === OWN_PACKAGE ? dirname(importer) : folderOf(module, importer, workspace);
  const paths = folder ? packageIn(folder, importer, workspace).filter((path) => path !== importer) : [];
  return paths.length > 0 ? { paths } : undefined;
}

function namesOf(node: Node): string[] {
  return (node.childrenForFieldName('name') as Node[]).filter(({ isNamed }) => isNamed).map(({ text }) => text);
}

function definitionsIn(node: Node): Definition[] {
  if (/^(function|method)_declaration$/.test(node.type)) {
    const owner = /(\w+)(\[.*\])?\)$/.exec(fieldText(node, 'receiver') ?? '')?.[1];
    return [definitionOf(fieldText(node, 'name')!, node, node.childForFieldName('body'), owner)];
  }
  if (/^(source_file|(type|const|var)_declaration|var_spec_list)$/.test(node.type))
    return childrenOf(node).flatMap(definitionsIn);
  if (!/^((type|const|var)_spec|type_alias)$/.test(node.type)) return [];
  const type = node.childForFieldName('type');
  const members = type?.type === 'struct_type' ? childrenOf(childrenOf(type)[0]) : childrenOf(type);
  return namesOf(node).flatMap((name) => {
    const definition = definitionOf(name, node);
    const signature = `${node.type.split('_')[0]} ${definition.signature.replace(/ \{$/, '')}`;
    const fields = members
      .filter((member) => /^(field_declaration|method_elem)$/.test(member.type))
      .flatMap((member) => namesOf(member).map((field) => definitionOf(field, member, undefined, name)));
    return [{ ...definition, signature }, ...fields];
  });
}

export const go: ModuleSystem = {
  bindingsIn,
  filesOf,
  outlineOf(root) {
    const definitions = definitionsIn(root);
    const names = definitions.filter(({ name, owner }) => !owner && /^\p{Lu}/u.test(name)).map(({ name }) => name);
    return { definitions, exports: new Map(names.map((name) => [name, name])), passedOn: [], isDynamic: false };
  },
};
