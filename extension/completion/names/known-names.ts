import { isModule, WorkspaceOutline } from '../../documents/workspace/outline';
import { Projects } from '../../documents/workspace/projects';
import type { Workspace } from '../../documents/workspace/workspace';
import type { AllowedName } from '../../model/constraint';
import type { Cursor } from '../cursor';
import type { Chunk } from '../prompt/frame';
import { AllowedNames } from './allowed-names';
import { Scope } from './scope';
import { resolveNames, type ScopedNames } from './scoped-names';
import { signaturesIn, wantedDefinitions } from './signatures';

/** Of a file's imported names, the last so many are looked up ahead. The others are when the cursor's line uses them. */
const MOST_LEARNT = 512;

/** What the workspace's outline tells a suggestion. Only `learn` parses more than the one module that the cursor names. */
export class KnownNames {
  private readonly outline: WorkspaceOutline;
  private readonly projects: Projects;
  /** The names that were last resolved by scope, and their file. */
  private scoped: { path: string; names: ScopedNames } | undefined;

  constructor(workspace: Workspace) {
    this.outline = new WorkspaceOutline(workspace);
    this.projects = new Projects(workspace);
  }

  /** Outlines the files that the cursor's file imports. */
  async learn(cursor: Cursor, signal?: AbortSignal): Promise<void> {
    const scope = new Scope(this.outline, cursor);
    await this.outline.settle(() => {
      const modules = [...new Set(scope.bindings.map(({ local }) => local))]
        .slice(-MOST_LEARNT)
        .map((local) => scope.lookUp(local)?.meaning)
        .filter(isModule);
      this.outline.namesOf({ paths: modules.flatMap(({ paths }) => paths) });
      wantedDefinitions(scope, new Map());
    }, signal);
    const names = await resolveNames(cursor, this.projects, signal);
    if (names) this.scoped = { path: cursor.path, names };
  }

  signaturesFor(cursor: Cursor, budget: number, count: (text: string) => number): Chunk[] {
    return signaturesIn(new Scope(this.outline, cursor), this.scopedAt(cursor), budget, count);
  }

  /** Gives the allowed names after any text that is written at the cursor. */
  async allowedAt(cursor: Cursor, signal?: AbortSignal): Promise<(written: string) => AllowedName[]> {
    const scope = new Scope(this.outline, cursor);
    await this.outline.settle(() => new AllowedNames(scope, this.scopedAt(cursor)).after(''), signal);
    const names = new AllowedNames(scope, this.scopedAt(cursor));
    return (written) => names.after(written);
  }

  private scopedAt({ path }: Cursor): ScopedNames {
    return this.scoped?.path === path ? this.scoped.names : new Map();
  }
}
