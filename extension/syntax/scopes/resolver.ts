// Which definition a name means. Where the text does not tell, as for a member of an untyped value, there is none.
import { fitting, isAmbiguous } from './fitting';
import { type Definition, type FileScopes, type Name, type Scope, scopesAround } from './model';
import type { Project } from './project';

/** What has members: a type with all the scopes that give it some, or a module as one file spells it. */
type Container = { type: Definition } | { module: string; importer: FileScopes };

const SUPER = /^(super|base|parent)$/;

export class Resolver {
  private readonly meanings = new Map<Name, readonly Definition[]>();
  private readonly containers = new Map<Name, Container | undefined>();
  /** The imports that are being followed, since one may lead back to itself. */
  private readonly following = new Set<Definition>();

  /**
   * `synonyms` count as one name, which lets a file be read in the middle of a rename. `extending` are files in which members
   * may be added to a type, besides the type's own and those that it sees.
   */
  constructor(
    private readonly project: Project,
    private readonly synonyms: readonly string[] = [],
    private readonly extending: readonly FileScopes[] = [],
  ) {}

  /** The name's definition, and then those which that one imports or overrides. */
  meaningOf(name: Name): readonly Definition[] {
    // The empty entry ends a circle of imports or of base types.
    if (!this.meanings.has(name)) this.meanings.set(name, []).set(name, this.resolve(name));
    return this.meanings.get(name)!;
  }

  /** All the definitions of one thing in its scope, such as the assignments to a variable, in the order of the text. */
  twinsOf({ name, scope }: Definition): Definition[] {
    const all = this.definitionsIn(scope, name.text);
    return scope.file.rules.redeclares && name.definition?.kind === 'local'
      ? all.filter((candidate) => candidate.name === name)
      : fitting(all, name, scope.kind === 'class');
  }

  /** The function that a call of this name runs. Undefined if there are overloads. */
  functionOf(callee: Name): Scope | undefined {
    // A call may not have followed a change of the parameters yet.
    const definition = this.meaningOf({ ...callee, argumentCount: undefined }).find(({ kind }) => kind !== 'import');
    const { body } = definition ?? {};
    if (!definition || !body || this.twinsOf(definition).length > 1) return undefined;
    if (body.kind !== 'class' || body.parameters.length > 0) return body;
    const { constructorName } = body.file.rules;
    if (constructorName) return this.membersOf({ type: definition }, constructorName)[0]?.body;
    return body.constructors.length === 1 ? body.constructors[0] : undefined;
  }

  /** The type that the name stands for or that its value has, with the scopes that give that type members. */
  typeOf(name: Name): { type: Definition; parts: Scope[] } | undefined {
    const container = this.containerOf(name);
    return container && 'type' in container ? { ...container, parts: this.partsOfName(name) } : undefined;
  }

  private resolve(name: Name): readonly Definition[] {
    const { definition, scope, text } = name;
    if (scope.kind === 'broken') return [];
    if (definition?.kind === 'import') return this.followed(this.twinsOf(definition)[0] ?? definition);
    if (definition && definition.scope.kind === 'class' && definition.kind !== 'parameter')
      return this.membersIn([definition.scope, ...this.partsBeside(definition.scope)], text, name);
    if (name.role === 'plain') return this.lookUp(name);
    if (name.role === 'imported') return this.membersOf({ module: name.module!, importer: scope.file }, text);
    if (name.role === 'keyword') return name.call ? this.parameterOf(name.call.callee, text) : [];
    if (!name.receiver) return [];
    if (!name.receiver.isSelf) return this.membersOf(this.containerOf(name.receiver), text, name);
    return this.membersIn(this.partsOfSelf(name.receiver), text, name);
  }

  private spellingsOf(text: string): readonly string[] {
    return this.synonyms.includes(text) ? this.synonyms : [text];
  }

  private definitionsIn(scope: Scope, text: string): Definition[] {
    return this.spellingsOf(text)
      .flatMap((spelling) => scope.definitions.get(spelling) ?? [])
      .sort((a, b) => a.name.start - b.name.start);
  }

  private lookUp(name: Name): readonly Definition[] {
    const { file } = name.scope;
    const { seesMembers, redeclares } = file.rules;
    const offset = name.definition?.visibleFrom ?? name.start;
    let [hasLeftFunction, isGlobal, knowsSelf] = [false, false, seesMembers === 'everywhere'];
    let assigned: Definition | undefined;
    for (const scope of scopesAround(name.scope)) {
      if (scope.kind === 'broken') return [];
      const escape = this.spellingsOf(name.text)
        .map((spelling) => scope.escapes.get(spelling))
        .find(Boolean);
      isGlobal ||= escape === 'global';
      if (scope.parent && (escape ?? isGlobal)) continue;
      const isVisible = ({ kind, visibleFrom, isForwarded, scope: home }: Definition): boolean => {
        if (kind === 'assigned') return !hasLeftFunction && visibleFrom <= offset;
        if (scope.kind !== 'class') return !isForwarded && (kind !== 'local' || !scope.parent || visibleFrom <= offset);
        const isInBody = seesMembers === 'in-body' && scope === name.scope && kind !== 'member';
        // A type parameter needs no receiver, but a field that the constructor declares does.
        return kind === 'parameter'
          ? home === scope && (knowsSelf || seesMembers !== 'everywhere')
          : isInBody && visibleFrom <= offset;
      };
      const visible = fitting(this.definitionsIn(scope, name.text).filter(isVisible), name, false);
      if (isAmbiguous(name, visible)) return [];
      const found = (redeclares ? visible.findLast(({ kind }) => kind === 'local') : undefined) ?? visible[0];
      // An assignment in a block makes a variable only if the scopes around it have none.
      if (found?.kind === 'assigned' && scope.kind === 'block') assigned = found;
      else if (found && !(assigned && found.kind === 'function')) return this.followed(found);
      knowsSelf &&= !scope.rebindsSelf;
      const members = knowsSelf && !assigned ? this.membersIn(this.partsOf(scope), name.text, name) : [];
      // In `Color.Red`, where a member is named like its type, either may be meant.
      if (members.length > 0)
        return members[0].name.type?.text === name.text && file.text[name.end] === '.' ? [] : members;
      hasLeftFunction ||= scope.kind === 'function' || scope.kind === 'class';
      if (assigned && hasLeftFunction) break;
    }
    if (assigned) return [assigned];
    const isAround = ({ namespace }: FileScopes): boolean =>
      !namespace || `${file.namespace}.`.startsWith(`${namespace}.`);
    const seen = this.project.seenBy(file, this.spellingsOf(name.text)).filter(isAround);
    const neighbours = seen.flatMap(({ top }) => this.definitionsIn(top, name.text).slice(0, 1));
    const shared = neighbours.filter(
      ({ kind, isPrivate }) => !isPrivate && !['import', 'hoisted', 'assigned'].includes(kind),
    );
    // Where several files define the name, the text does not tell which one is meant.
    if (shared.length > 0) return shared.length === 1 ? fitting(shared, name, false) : [];
    return this.throughWildcards(file, name.text, new Set());
  }

  private followed(definition: Definition, seen = new Set<FileScopes>()): readonly Definition[] {
    const { name, kind, source, scope } = definition;
    if (kind !== 'import') return [definition];
    if (name.receiver) {
      if (this.following.has(definition)) return [];
      this.following.add(definition);
      const found = this.membersOf(this.containerOf(name.receiver), name.text);
      this.following.delete(definition);
      return [definition, ...found];
    }
    if (source?.name === undefined) return [definition];
    return [definition, ...this.inModule(source.module, scope.file, source.name, seen)];
  }

  private throughWildcards(file: FileScopes, text: string, seen: Set<FileScopes>): readonly Definition[] {
    for (const module of file.wildcards) {
      const found = this.inModule(module, file, text, seen);
      if (found.length > 0) return found;
    }
    return [];
  }

  /** `seen` holds the files that were searched, since files may pass names on in a circle. */
  private inModule(module: string, importer: FileScopes, text: string, seen: Set<FileScopes>): readonly Definition[] {
    for (const file of this.project.filesOf(module, importer, this.spellingsOf(text))) {
      if (seen.has(file)) continue;
      const topLevel = this.definitionsIn(file.top, text).find(
        ({ kind }) => kind !== 'import' || !file.rules.seesFiles,
      );
      const passesOn = !topLevel && !file.rules.seesFiles;
      if (topLevel?.kind === 'import' || passesOn) seen.add(file);
      const found = topLevel ? this.followed(topLevel, seen) : passesOn ? this.throughWildcards(file, text, seen) : [];
      if (found.length > 0) return found;
    }
    return [];
  }

  private parameterOf(callee: Name, text: string): readonly Definition[] {
    const body = this.functionOf(callee);
    const takesKeyword = ({ kind, name }: Definition): boolean =>
      kind === 'parameter' &&
      (!body!.file.rules.declaresKeywords ||
        body!.parameters.some((parameter) => parameter.name === name && parameter.isKeywordOnly));
    if (body) return this.definitionsIn(body, text).filter(takesKeyword);
    // A class without a constructor, such as a data class, takes its fields.
    const type = this.meaningOf(callee).find(({ kind }) => kind === 'class');
    return type ? this.membersOf({ type }, text).filter(({ kind }) => kind === 'hoisted') : [];
  }

  private containerOf(name: Name): Container | undefined {
    if (!this.containers.has(name)) this.containers.set(name, undefined).set(name, this.findContainer(name));
    return this.containers.get(name);
  }

  private findContainer(name: Name): Container | undefined {
    if (name.role === 'module') return { module: name.module!, importer: name.scope.file };
    if (name.isSelf) {
      const { owner } = (!SUPER.test(name.text) && this.scopeOfSelf(name)) || {};
      return owner && this.containerOf(owner);
    }
    const meaning = this.meaningOf(name);
    const definition = meaning.find(({ kind }) => kind !== 'import') ?? meaning.at(-1);
    if (!definition) return this.submodule(name.receiver && this.containerOf(name.receiver), name.text);
    const { kind, source, scope } = definition;
    if (kind === 'class') return { type: definition };
    if (source) {
      const module = { module: source.module, importer: scope.file };
      return source.name === undefined ? module : this.submodule(module, source.name);
    }
    if (kind === 'import')
      return this.submodule(definition.name.receiver && this.containerOf(definition.name.receiver), name.text);
    // A variable that is given values of several types has none that can be relied on.
    const typed = [...new Set([definition, ...this.twinsOf(definition)])].flatMap((twin) => twin.name.type ?? []);
    const [first, ...others] = typed.map((type) => this.containerOf(type));
    const isSame = (compared?: Container): boolean =>
      !!first && !!compared && Object.values(compared)[0] === Object.values(first)[0];
    return others.every(isSame) ? first : undefined;
  }

  private submodule(parent: Container | undefined, text: string): Container | undefined {
    const separator = parent && 'module' in parent ? parent.importer.rules.moduleSeparator : undefined;
    if (!parent || !('module' in parent) || !separator) return undefined;
    return { ...parent, module: parent.module + (parent.module.endsWith(separator) ? '' : separator) + text };
  }

  private membersOf(container: Container | undefined, text: string, use?: Name): readonly Definition[] {
    if (!container) return [];
    if ('module' in container) return this.inModule(container.module, container.importer, text, new Set());
    return this.membersIn(this.partsOfType(container.type, text, use?.scope.file), text, use);
  }

  /** The member in the `parts` of one type, and then in its bases. */
  private membersIn(parts: readonly Scope[], text: string, use?: Name, seen = new Set<Scope>()): readonly Definition[] {
    const fresh = parts.filter((part) => !seen.has(part) && seen.add(part));
    const members = fitting(
      fresh.flatMap((part) => this.definitionsIn(part, text)),
      use,
      true,
    );
    if (isAmbiguous(use, members)) return [];
    const inherited = fresh
      .flatMap(({ bases }) => bases)
      .flatMap((base) => this.membersIn(this.partsOfName(base, text), text, use, seen));
    return [...members.slice(0, 1), ...inherited];
  }

  private partsOfName(name: Name, text?: string): Scope[] {
    const container = this.containerOf(name);
    return container && 'type' in container ? this.partsOfType(container.type, text, name.scope.file) : [];
  }

  /** The type's own bodies, and the extensions of it that may have the member `text`. */
  private partsOfType(type: Definition, text?: string, asker?: FileScopes): Scope[] {
    const home = type.scope.file;
    const seen = home.rules.seesFiles === 'folder' && text ? this.project.seenBy(home, this.spellingsOf(text)) : [];
    const spellings = this.spellingsOf(type.name.text);
    const extensions = [...new Set([home, asker ?? home, ...this.extending, ...seen])]
      .flatMap((file) => file.extensions)
      .filter(({ owner }) => spellings.includes(owner!.text) && this.meaningOf(owner!).includes(type));
    return [...this.twinsOf(type).flatMap(({ body }) => body ?? []), ...extensions];
  }

  /** The parts of the type whose members the scope holds or sees. */
  private partsOf(scope: Scope): Scope[] {
    return [...(scope.kind === 'class' ? [scope] : []), ...(scope.owner ? this.partsOfName(scope.owner) : [])];
  }

  /** An extension's members are the type's own, unless it implements a trait: that one's namesake is another thing. */
  private partsBeside(scope: Scope): Scope[] {
    return scope.file.extensions.includes(scope) ? [] : this.partsOf(scope);
  }

  /** The class or the method that `this` belongs to. A function that is no method has a `this` of its own. */
  private scopeOfSelf(self: Name): Scope | undefined {
    const [parameter] = this.meaningOf(self);
    for (const scope of scopesAround(parameter?.kind === 'parameter' ? parameter.scope : self.scope)) {
      if (scope.rebindsSelf) return undefined;
      if (scope.kind === 'class' || scope.owner) return scope;
      if (scope.kind === 'function' && scope.parent?.kind !== 'class') return undefined;
    }
    return undefined;
  }

  private partsOfSelf(self: Name): Scope[] {
    const scope = this.scopeOfSelf(self);
    if (!scope) return [];
    if (SUPER.test(self.text)) return scope.bases.flatMap((base) => this.partsOfName(base));
    // The type's own members come before those of a trait that is being implemented.
    return this.partsOf(scope).toSorted((a, b) => Number(a.bases.length > 0) - Number(b.bases.length > 0));
  }
}
