import type { Binding, ModuleFiles, ModuleSystem } from '../../syntax/modules/module-system';
import { isModule, type Meaning, type WorkspaceOutline } from '../../documents/workspace/outline';
import { languageOf } from '../../syntax/languages/list';
import type { Cursor } from '../cursor';

/** Each is searched for every name that no other import binds. */
const MOST_STARRED = 256;

/** The names that the cursor's file takes from the rest of the workspace. */
export class Scope {
  readonly system: ModuleSystem | undefined;
  readonly bindings: readonly Binding[];
  /** The place in `bindings` of the last import of each name. */
  private readonly places: Map<string, number>;
  /** The workspace's modules all of whose names are taken. */
  private starred: ModuleFiles[] | undefined;

  constructor(
    readonly outline: WorkspaceOutline,
    readonly cursor: Cursor,
  ) {
    this.system = languageOf(cursor).modules;
    this.bindings = this.system?.bindingsIn([...cursor.farImports, ...cursor.above].join('\n')) ?? [];
    this.places = new Map(this.bindings.map(({ local }, place) => [local, place]));
  }

  /** The import that a dotted name starts with. */
  bindingOf(dotted: string): Binding | undefined {
    const starts = dotted.split('.').map((_, count, parts) => parts.slice(0, count + 1).join('.'));
    return this.bindings[Math.max(...starts.map((start) => this.places.get(start) ?? -1))];
  }

  /** What the longest known start of a dotted name stands for, and the parts that follow that start. */
  lookUp(dotted: string): { meaning: Meaning; rest: string[] } | undefined {
    const { outline, cursor } = this;
    const binding = this.bindingOf(dotted);
    const parts = dotted.split('.');
    let rest = parts.slice(binding ? binding.local.split('.').length : 1);
    let meaning = binding ? outline.meaningOf(binding, cursor.path) : this.takenWholesale(parts[0]);
    while (isModule(meaning) && rest.length > 0) {
      const member = outline.memberOf(meaning, rest[0]);
      if (!member) break;
      [meaning, rest] = [member, rest.slice(1)];
    }
    return meaning && { meaning, rest };
  }

  private takenWholesale(name: string): Meaning | undefined {
    const { outline, cursor } = this;
    this.starred ??= [...new Set(this.bindings.filter((binding) => binding.name === '*').map(({ module }) => module))]
      .slice(-MOST_STARRED)
      .flatMap((module) => outline.moduleOf(module, cursor.path) ?? []);
    return this.starred.map((files) => outline.definitionIn(files, name)).find(Boolean);
  }
}
