import type { Edit as TreeEdit, Node, Parser, Point, Range, Tree } from '@vscode/tree-sitter-wasm';
import { LRUCache } from 'lru-cache';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { parserFor } from './grammars';
import type { Named } from './language';

export type { Tree };

/** In UTF-16 units. A longer document is parsed only around the cursor. */
const LONGEST_WHOLE = 512 * 1024;
/** The parsed part of a long text reaches this far to each side, and moves once the cursor is within the margin of an end. */
const PART = { reach: 64 * 1024, margin: 16 * 1024 };
/** A line that is not indented, after a blank one, starts something at the top level in most languages. */
const TOP_LEVEL_START = /\n\r?\n(?=[^\s)\]}])/;

/**
 * The parser is given the text in chunks of this size, and may read it this many times over. Some grammars take quadratic
 * time, as Python's does in a long run of comments after a statement. Counting reads bounds that, and unlike a clock gives the
 * same result every time.
 */
const READING = { chunk: 4096, times: 16, spareChunks: 1024 };

/** Undefined if the parser reads too much. */
function parseBounded(parser: Parser, text: string, old: Tree | undefined, part: Range | undefined): Tree | undefined {
  const length = part ? part.endIndex - part.startIndex : text.length;
  let chunksLeft = (READING.times * length) / READING.chunk + READING.spareChunks;
  const read = (index: number): string | undefined =>
    --chunksLeft < 0 ? undefined : text.slice(index, index + READING.chunk);
  const tree = parser.parse(read, old, { includedRanges: part && [part] })!;
  if (chunksLeft < 0) return void tree.delete();
  chunksLeft = Infinity; // a node reads its text in the same way
  return tree;
}

/** One request reads the same few texts for their scopes, their lists and their constructs. */
const lastTrees = new LRUCache<string, { parser: Parser; tree: Tree }>({
  max: 8,
  maxSize: 2 * LONGEST_WHOLE + 2,
  sizeCalculation: (_, text) => text.length + 1,
  dispose: ({ tree }) => tree.delete(),
});

/** The tree is valid only within `read`. Undefined without a grammar, and for a text that is too long or too slow to parse. */
export function withTree<T>(file: Named, text: string, read: (root: Node) => T): T | undefined {
  const parser = text.length <= LONGEST_WHOLE && parserFor(file);
  if (!parser) return undefined;
  const known = lastTrees.get(text);
  if (known?.parser === parser) return read(known.tree.rootNode);
  const tree = parseBounded(parser, text, undefined, undefined);
  if (!tree) return undefined;
  lastTrees.set(text, { parser, tree });
  return read(tree.rootNode);
}

export interface SyntaxErrors {
  /** The errors that touch a given part of the text. */
  here: number;
  elsewhere: number;
  /** The errors that lie before that part. */
  above: number;
}

export function errorsIn({ rootNode: root }: Tree, start: number, end: number): SyntaxErrors {
  const errors = { here: 0, elsewhere: 0, above: 0 };
  for (const pending = root.hasError ? [root] : []; pending.length > 0;) {
    const node = pending.pop()!;
    // A missing token that the grammar hides, such as a line end, shows only as an error of its parent.
    const faulty = node.isError ? [] : (node.children as Node[]).filter(({ hasError }) => hasError);
    if (faulty.length === 0) errors[node.startIndex <= end && node.endIndex >= start ? 'here' : 'elsewhere']++;
    if (faulty.length === 0 && node.endIndex < start) errors.above++;
    pending.push(...faulty);
  }
  return errors;
}

function pointAt(lines: TextDocument, offset: number): Point {
  const { line, character } = lines.positionAt(offset);
  return { row: line, column: character };
}

/** The first start of something at the top level from `offset` on, if one is near, and else of a line. */
function boundaryAfter(text: string, offset: number): number {
  const near = text.slice(offset, offset + PART.margin);
  const found = TOP_LEVEL_START.exec(near) ?? /\n/.exec(near);
  return Math.min(text.length, offset + (found ? found.index + found[0].length : 0));
}

/** A document's syntax tree. Changes are only noted, and the next `at` parses what they touched. */
export class SyntaxTree {
  private tree: Tree | undefined;
  private isCurrent = false;
  private isTooSlow = false;

  /** Runs `change`, which makes the `length` units at `offset` of `lines` into `inserted` units. */
  follow(lines: TextDocument, offset: number, length: number, inserted: number, change: () => void): void {
    if (!this.tree) return change();
    const [startPosition, oldEndPosition] = [offset, offset + length].map((at) => pointAt(lines, at));
    change();
    const edit: TreeEdit = {
      startIndex: offset,
      oldEndIndex: offset + length,
      newEndIndex: offset + inserted,
      startPosition,
      oldEndPosition,
      newEndPosition: pointAt(lines, offset + inserted),
    };
    this.tree.edit(edit);
    this.isCurrent = false;
  }

  /**
   * A tree that covers `offset`, with the document's own offsets. It is valid until the next change or call.
   * A document that has once been too slow to parse has none.
   */
  at(parser: Parser, lines: TextDocument, offset: number): Tree | undefined {
    if (this.isTooSlow) return undefined;
    const text = lines.getText();
    const held = this.tree?.getIncludedRanges()[0];
    const part = text.length > LONGEST_WHOLE ? partAround(lines, offset, held) : undefined;
    if (this.tree && this.isCurrent && (!part || part === held)) return this.tree;
    const tree = parseBounded(parser, text, this.tree, part);
    this.dispose();
    this.isTooSlow = !tree;
    [this.tree, this.isCurrent] = [tree, true];
    return tree;
  }

  /** A tree lives in WebAssembly's memory, which is not collected. */
  dispose(): void {
    this.tree?.delete();
    this.tree = undefined;
  }
}

/** The part that was parsed last if it still serves, so that its nodes are reused, or else a new one. */
function partAround(lines: TextDocument, offset: number, held: Range | undefined): Range {
  const text = lines.getText();
  const [least, most] = [Math.max(0, offset - PART.margin), Math.min(text.length, offset + PART.margin)];
  if (held && held.startIndex <= least && held.endIndex >= most && held.endIndex - held.startIndex <= 3 * PART.reach)
    return held;
  const startIndex = offset > PART.reach ? boundaryAfter(text, offset - PART.reach) : 0;
  const endIndex = boundaryAfter(text, offset + PART.reach);
  return { startIndex, endIndex, startPosition: pointAt(lines, startIndex), endPosition: pointAt(lines, endIndex) };
}
