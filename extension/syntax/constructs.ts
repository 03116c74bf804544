// The constructs of the grammar that a place lies in. By these two places are alike, whatever their words are.
import type { Node } from '@vscode/tree-sitter-wasm';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Named } from './language';
import { isComment } from './lines';
import { withTree } from './tree';

/** How many constructs describe a place. */
const DEPTH = 5;

type Source = Named & { lines: readonly string[] };

/** The types of a token and of the nodes around it, the innermost first. None where the language has no grammar. */
export type Types = readonly string[];

export class Constructs {
  private static readonly known = new WeakMap<Source, Constructs>();
  private readonly document: TextDocument;
  private readonly types = new Map<number, Types>();

  private constructor(private readonly file: Source) {
    this.document = TextDocument.create(file.path, '', 0, file.lines.join('\n'));
  }

  static of(file: Source): Constructs {
    return this.known.get(file) ?? this.known.set(file, new Constructs(file)).get(file)!;
  }

  /** By default, at the line's first token. */
  typesAt(line: number, character = this.file.lines[line]?.search(/\S/) ?? -1): Types {
    if (character < 0) return [];
    const offset = this.document.offsetAt({ line, character });
    if (!this.types.has(offset))
      this.types.set(offset, this.readAt(offset, (nodes) => nodes.map(({ type }) => type)) ?? []);
    return this.types.get(offset)!;
  }

  /** How many lines the statement or entry has that starts the line and ends one. Undefined where none does. */
  lineCountFrom(line: number): number | undefined {
    const { lines } = this.file;
    const start = this.document.offsetAt({ line, character: Math.max(0, lines[line].search(/\S/)) });
    const countOf = ({ startIndex, endPosition: { row, column } }: Node): number | undefined => {
      const rest = column === 0 ? '' : lines[row].slice(column).replace(/^[,;]?\s*/, '');
      return startIndex === start && (rest === '' || isComment(rest)) ? row + Math.sign(column) - line : undefined;
    };
    return this.readAt(start, (nodes) => nodes.map(countOf).find(Boolean));
  }

  /** The first line that is neither blank, a comment nor a docstring. */
  firstCodeLine(): number {
    return this.file.lines.findIndex((text, line) => text.trim() !== '' && textKindOf(this.typesAt(line)) === 'code');
  }

  private readAt<T>(offset: number, read: (nodes: Node[]) => T): T | undefined {
    return withTree(this.file, this.document.getText(), (root) => {
      const nodes: Node[] = [];
      for (let node = root.descendantForIndex(offset, offset + 1); node && nodes.length < DEPTH; node = node.parent)
        nodes.push(node);
      return read(nodes);
    });
  }
}

/** Grammars agree on these words in their types. */
export function textKindOf(types: Types): 'code' | 'string' | 'comment' {
  if (types.some((type) => type.includes('comment'))) return 'comment';
  return types.slice(0, 2).some((type) => type.includes('string')) ? 'string' : 'code';
}

export function isInImport(types: Types): boolean {
  return types.some((type) => /import|use_declaration|use_list|using_directive|preproc_include/.test(type));
}

/** From 0 to 1: the share of their types that two places have in common. */
export function likenessOf(first: Types, second: Types): number {
  const sharedOf = (some: Types, others: Types): number => some.filter((type) => others.includes(type)).length;
  return (sharedOf(first, second) + sharedOf(second, first)) / Math.max(1, first.length + second.length);
}
