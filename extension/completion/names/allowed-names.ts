import { dirname, join } from 'node:path';
import { javascript } from '../../syntax/modules/javascript';
import type { ModuleFiles } from '../../syntax/modules/module-system';
import { isModule } from '../../documents/workspace/outline';
import { relativePathAtEnd, withoutImports } from '../../syntax/imports/statements';
import { DOTTED_NAME, lastWordOf, nameAtEnd, receiverAtEnd } from '../../syntax/words';
import { codeOf, literalAtEnd } from '../../syntax/lexer';
import { bytesOf, type AllowedName, keepsTo } from '../../model/constraint';
import { statementAround } from '../cursor';
import type { Scope } from './scope';
import type { ScopedNames } from './scoped-names';

type Names = readonly string[] | undefined;

/** Characters before the end of the text in which an unfinished import statement is looked for. */
const IMPORT_REACH = 2000;
const WORD = /^[\w$\x80-\xff]*/;
/** Right after `import` a name has to come. Later in the list, its end or a comment may. */
const BEFORE_IMPORTED = { first: /^/, later: /^\s*(?=[\w*])/ };
const PATH_SEGMENT = /^[^/'"?\n]*/;
/** A type's constants, variants and inner types start with a capital. Its functions may come from anywhere. */
const BEFORE_CAPITAL = /^(?=[A-Z])/;

/** Where what is typed starts no name of the list, the user means something new. */
function allowedOf(lead: RegExp, part: RegExp, typed: string, names: Names): AllowedName[] {
  // Every Python module has names such as `__dict__`, which are hardly ever the one that is meant.
  const fitting = names?.filter((name) => name.startsWith(typed) && (typed !== '' || !name.startsWith('__'))) ?? [];
  return fitting.length > 0 ? [{ lead, part, rests: fitting.map((name) => name.slice(typed.length)) }] : [];
}

/** An import may give a script's name with its extension, without it, or with that of the JavaScript that it becomes. */
function spellingsOf(file: string): string[] {
  return [file, file.replace(/(\.d)?\.([cm]?[jt]sx?|json)$/, ''), file.replace(/(\.d)?\.([cm]?)tsx?$/, '.$2js')];
}

/**
 * Finds the places, in text that is written at the cursor, at which only the names of a known list can stand. Each list is
 * fetched once, so that the answers stay the same throughout a generation.
 */
export class AllowedNames {
  private readonly lists = new Map<string, Names>();
  private readonly around: { before: string; after: string };

  constructor(
    private readonly scope: Scope,
    private readonly scoped: ScopedNames,
  ) {
    this.around = statementAround(scope.cursor);
  }

  after(written: string): AllowedName[] {
    const { system } = this.scope;
    const text = this.around.before + written;
    const line = text.slice(text.lastIndexOf('\n') + 1);
    const path = system === javascript && relativePathAtEnd(line);
    if (path) {
      const { folder, typed } = path;
      return [
        ...(folder ? allowedOf(/^/, PATH_SEGMENT, typed, this.entriesOf(folder)) : []),
        ...(typed ? allowedOf(/^\//, PATH_SEGMENT, '', this.entriesOf(`${folder}${typed}/`)) : []),
      ];
    }
    const typed = lastWordOf(line);
    const inType = this.scoped.get(lastWordOf(receiverAtEnd(line) ?? ''))?.capitalized;
    if (!(system ?? inType) || literalAtEnd(text, this.scope.cursor)) return [];
    if (inType) return allowedOf(typed ? /^/ : BEFORE_CAPITAL, WORD, typed, inType);
    const stem = line.slice(0, line.length - typed.length);
    const begun = stem.endsWith('.')
      ? this.membersOf(nameAtEnd(stem.slice(0, -1)), text)
      : typed
        ? this.importableAfter(text.slice(0, -typed.length))
        : undefined;
    return [
      ...allowedOf(/^/, WORD, typed, begun),
      ...allowedOf(/^\./, WORD, '', this.membersOf(nameAtEnd(line), text)),
      ...allowedOf(BEFORE_IMPORTED[/\bimport $/.test(line) ? 'first' : 'later'], WORD, '', this.importableAfter(text)),
    ];
  }

  /** Where the statement has the module's name otherwise than before a dot, it may be a variable's. */
  private membersOf(receiver: string | undefined, text: string): Names {
    if (!receiver || !this.scope.bindingOf(receiver)) return undefined;
    const names = this.listed(`members of ${receiver}`, () => {
      const isRebound = this.scope.cursor.above.some((line) => line.startsWith(`${receiver} = `));
      const found = isRebound ? undefined : this.scope.lookUp(receiver);
      return found?.rest.length === 0 && isModule(found.meaning) ? this.allOf(found.meaning) : undefined;
    });
    if (!names) return undefined;
    const code = withoutImports(codeOf(text.slice(0, text.lastIndexOf(receiver)), this.scope.cursor));
    return code.match(DOTTED_NAME)?.includes(receiver) ? undefined : names;
  }

  private importableAfter(text: string): Names {
    const { outline, cursor, system } = this.scope;
    const module = system?.importAt?.(text.slice(-IMPORT_REACH), this.around.after);
    const names = module && this.listed(`names of ${module}`, () => this.allOf(outline.moduleOf(module, cursor.path)));
    return names ? [...names, ...(system === javascript ? ['type'] : [])] : undefined;
  }

  private entriesOf(folder: string): Names {
    const { outline, cursor } = this.scope;
    return this.listed(`entries of ${folder}`, () => {
      const path = join(dirname(cursor.path), folder);
      const entries = outline.workspace.entriesOf(path).filter(({ name }) => join(path, name) !== cursor.path);
      if (entries.some(({ isWithheld }) => isWithheld)) return undefined;
      const names = entries.flatMap(({ name, isFolder }) => (isFolder ? name : spellingsOf(name)));
      return names.length > 0 ? [...new Set(names), ...(/^(\.\.\/)+$/.test(folder) ? ['..'] : [])] : undefined;
    });
  }

  private allOf(module: ModuleFiles | undefined): Names {
    const found = module && this.scope.outline.namesOf(module);
    return found?.isComplete ? found.names : undefined;
  }

  private listed(key: string, list: () => Names): Names {
    if (!this.lists.has(key)) this.lists.set(key, list());
    return this.lists.get(key);
  }
}

/** The text's lines before the first that strays from the allowed names. A server's model cannot be kept to them. */
export function upToUnknownName(text: string, allowedAfter: (written: string) => readonly AllowedName[]): string {
  const starts = [0, ...[...text.matchAll(/[.,/({ ]/g)].map(({ index }) => index + 1)];
  const strays = (at: number): boolean =>
    at < text.length &&
    !allowedAfter(text.slice(0, at)).every((allowed) => keepsTo(allowed)(bytesOf(`${text.slice(at)}\n`)).passes);
  const at = starts.find(strays);
  return at === undefined ? text : text.slice(0, Math.max(0, text.lastIndexOf('\n', at)));
}
