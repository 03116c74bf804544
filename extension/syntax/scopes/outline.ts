// What a name of one file stands for in another, as far as a prompt can use it.
import { balanceOf } from '../brackets';
import type { Definition as Outlined } from '../modules/module-system';
import { wordsOf } from '../tokens';
import type { Definition, Name, Scope } from './model';
import type { Resolver } from './resolver';

const LONGEST_HEAD = { lines: 8, characters: 200 };

export interface NameOutline extends Outlined {
  path: string;
  members: Outlined[];
  isImported: boolean;
  /** For a type that inherits nothing: the capitalized words of its source, among which are all its constants and variants. */
  capitalized?: string[];
}

/** A definition's signature is the line of its name, and further lines for as long as the parameters go on. */
function outlined({ name, scope: { file } }: Definition): Outlined {
  const { line } = file.lines.positionAt(name.start);
  const [start, end] = [line, line + LONGEST_HEAD.lines].map((at) => ({ line: at, character: 0 }));
  let head = '';
  for (const text of file.lines.getText({ start, end }).split('\n')) {
    head += ` ${text.trim().replace(/\s*\{$/, '')}`;
    if (balanceOf(head, file) <= 0) break;
  }
  return { name: name.text, line, signature: head.trim().slice(0, LONGEST_HEAD.characters) };
}

function capitalizedIn(parts: readonly Scope[]): string[] {
  const words = wordsOf(parts.map(({ file, start, end }) => file.text.slice(start, end)));
  return [...new Set(words.filter((word) => /^[A-Z]/.test(word)))];
}

/** A variable gives the outline of its type. Undefined where the name's own file defines it, or no file is known to. */
export function outlineOfName(name: Name, resolver: Resolver): NameOutline | undefined {
  const meaning = resolver.meaningOf(name);
  const named = meaning.find(({ kind }) => kind !== 'import');
  const { type, parts = [] } = (named?.kind !== 'function' && resolver.typeOf(name)) || {};
  const definition = type ?? named;
  if (!definition || definition.scope.file === name.scope.file) return undefined;
  const members = parts.flatMap(({ definitions }) => [...definitions.values()].map(([first]) => first));
  const isClosed = named === type && type?.body?.bases.length === 0;
  // The copy keeps no slice of a file's text in memory.
  return structuredClone({
    ...outlined(definition),
    path: definition.scope.file.path,
    members: members.filter(({ isPrivate, kind }) => !isPrivate && kind !== 'parameter').map(outlined),
    isImported: meaning.at(0)?.kind === 'import',
    capitalized: isClosed ? capitalizedIn(parts) : undefined,
  });
}
