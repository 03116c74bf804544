import { LRUCache } from 'lru-cache';
import { loadGrammar } from '../../syntax/grammars';
import { languageOf } from '../../syntax/languages/list';
import type { Binding, Definition, FileOutline, ModuleFiles } from '../../syntax/modules/module-system';
import { outlineOf } from '../../syntax/modules/outline';
import { inSlices } from './slices';
import type { Workspace, WorkspaceFile } from './workspace';

const MOST_FILES = 2048;
const MOST_IMPORTS = 32 * MOST_FILES;
/** How many rounds of parsing a question gets, where each file passes a name on to the next. */
const MOST_HOPS = 6;
const NEIGHBOURS = { lookedAt: 1000, outlined: 48 };

/** A definition, with its file and the members that its module gives it. */
export interface Defined extends Definition {
  path: string;
  members: Definition[];
}

/** What a name stands for. */
export type Meaning = Defined | ModuleFiles;

export function isModule(meaning: Meaning | undefined): meaning is ModuleFiles {
  return meaning !== undefined && 'paths' in meaning;
}

/**
 * What the workspace's files define, import and export. Its answers come at once, from the files that it has parsed so far.
 * `settle` parses those that a question needs.
 */
export class WorkspaceOutline {
  private readonly parsed = new LRUCache<string, { changedMs: number; outline?: FileOutline }>({ max: MOST_FILES });
  private readonly modules = new LRUCache<string, { files?: ModuleFiles }>({ max: MOST_IMPORTS });
  /** The files that answers have lacked. */
  private readonly lacking = new Set<WorkspaceFile>();

  constructor(readonly workspace: Workspace) {}

  /** Asks `question` until no file is lacking for its answer, and gives that. */
  async settle<T>(question: () => T, signal?: AbortSignal): Promise<T> {
    for (let hop = 0; ; hop++) {
      this.lacking.clear();
      const answer = question();
      const files = [...this.lacking].slice(0, MOST_FILES / MOST_HOPS);
      if (files.length === 0 || hop === MOST_HOPS || signal?.aborted) return answer;
      await Promise.all(files.map(loadGrammar));
      await inSlices(this.parse(files), signal);
    }
  }

  moduleOf(module: string, importer: string): ModuleFiles | undefined {
    const key = `${this.workspace.version} ${module} ${importer}`;
    if (!this.modules.has(key))
      this.modules.set(key, {
        files: languageOf({ path: importer }).modules?.filesOf(module, importer, this.workspace),
      });
    return this.modules.get(key)!.files;
  }

  /** `seen` holds the names that have been sought in each file, since files may pass names on in a circle. */
  meaningOf({ module, name }: Binding, importer: string, seen = new Set<string>()): Meaning | undefined {
    const files = this.moduleOf(module, importer);
    if (files && name) return this.memberOf(files, name, seen);
    // `require` gives the one thing that a file assigns to its exports, where it does that.
    const isAssigned = files && this.outlineAt(files.paths[0])?.isDynamic;
    return (isAssigned ? this.memberOf(files, 'default', seen) : undefined) ?? files;
  }

  memberOf(module: ModuleFiles, name: string, seen = new Set<string>()): Meaning | undefined {
    for (const path of module.paths) {
      if (seen.has(`${name} ${path}`)) continue;
      seen.add(`${name} ${path}`);
      const { exports, bindings = [], passedOn = [] } = this.outlineAt(path) ?? {};
      const localName = exports?.get(name);
      const defined = localName && this.definitionIn(module, localName);
      if (defined) return defined;
      const candidates = localName
        ? bindings.filter(({ local }) => local === localName)
        : passedOn.map((module) => ({ module, name, local: name }));
      for (const binding of candidates) {
        const meaning = this.meaningOf(binding, path, seen);
        if (meaning) return meaning;
      }
    }
    return module.submodules?.includes(name) ? this.moduleOf(`.${name}`, module.paths[0]) : undefined;
  }

  /** A definition that is not exported is found too. */
  definitionIn({ paths }: ModuleFiles, name: string): Defined | undefined {
    const all = paths.map((path) => this.outlineAt(path)?.definitions ?? []);
    for (const [index, definitions] of all.entries()) {
      const found = definitions.find((definition) => definition.name === name && !definition.owner);
      if (found)
        return {
          ...found,
          path: paths[index],
          members: all.flatMap((inFile) => inFile.filter(({ owner }) => owner === name)),
        };
    }
    return undefined;
  }

  definitionAt(path: string, line: number): Defined | undefined {
    const found = this.outlineAt(path)?.definitions.find((definition) => definition.line === line);
    return found && (found.owner ? { ...found, path, members: [] } : this.definitionIn({ paths: [path] }, found.name));
  }

  /** The module's names, and whether it can have no others. */
  namesOf(module: ModuleFiles): { names: string[]; isComplete: boolean } {
    const [names, paths] = [new Set<string>(), new Set<string>()];
    let isComplete = true;
    const take = (files: ModuleFiles | undefined): void => {
      isComplete &&= files !== undefined && !files.isPartial;
      for (const path of files?.paths ?? []) paths.add(path);
      for (const name of files?.submodules ?? []) names.add(name);
    };
    take(module);
    // The loop also visits the paths that it adds.
    for (const path of paths) {
      const outline = this.outlineAt(path);
      isComplete &&= outline?.isDynamic === false;
      for (const name of outline?.exports.keys() ?? []) names.add(name);
      for (const passed of outline?.passedOn ?? []) take(this.moduleOf(passed, path));
    }
    return { names: [...names], isComplete };
  }

  /** What the nearest files of the same language use of the modules that they import. */
  usesNear(path: string): ReadonlySet<string>[] {
    const system = languageOf({ path }).modules;
    return this.workspace
      .filesNear(path)
      .slice(0, NEIGHBOURS.lookedAt)
      .filter((file) => file.path !== path && languageOf(file).modules === system)
      .slice(0, NEIGHBOURS.outlined)
      .flatMap((file) => this.outlineAt(file.path)?.uses ?? []);
  }

  private outlineAt(path: string): FileOutline | undefined {
    const file = this.workspace.fileAt(path);
    const known = this.parsed.get(path);
    if (file && known?.changedMs === file.changedMs) return known.outline;
    if (file) this.lacking.add(file);
    return undefined;
  }

  private *parse(files: readonly WorkspaceFile[]): Generator<void> {
    for (const file of files) {
      const text = file.bytes === 0 ? '' : this.workspace.read(file);
      this.parsed.set(file.path, {
        changedMs: file.changedMs,
        outline: text === undefined ? undefined : outlineOf(file, text),
      });
      yield;
    }
  }
}
