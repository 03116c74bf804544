// Where a list's entries depend on each other, so that one more or one fewer changes what the others do.
import type { Node } from '@vscode/tree-sitter-wasm';

/** The cases that run into the next unless they end in a jump, in JavaScript, C, PHP, Java and C#. */
const CASE = /^(switch_case|switch_default|(case|default)_statement|switch_block_statement_group|switch_section)$/;
const JUMP = /^(break|continue|return|throw|goto|yield)_statement$/;
const BLOCK = /block$|^compound_statement$/;
const POSITIONAL = /argument|^(expression|pattern)_list$|^tuple|^array_pattern$/;
const SELF_NAMING = /keyword|named|pair|string/;
const HAS_ALTERNATIVES = /^[^[{=]*[|,][^=]*?(=>|->|:)/;

function lastStatementOf(node: Node): Node {
  const last = node.namedChildren.findLast((child) => !child!.type.includes('comment')) ?? node;
  return last !== node && BLOCK.test(last.type) ? lastStatementOf(last) : last;
}

function fallsThrough(entry: Node): boolean {
  const isDefault = entry.text.startsWith('default') && !entry.nextNamedSibling;
  return CASE.test(entry.type) && !isDefault && !JUMP.test(lastStatementOf(entry).type);
}

/** Whether a case falls through, or something counts on the entries' positions, as a call does on its arguments'. */
export function isRigid(list: Node, entries: readonly Node[]): boolean {
  const mayName = list.type === 'tuple' || list.type.includes('argument');
  const isNamed = ({ type }: Node): boolean =>
    SELF_NAMING.test(type) && (type === 'string') === (list.type === 'tuple');
  return entries.some(fallsThrough) || (POSITIONAL.test(list.type) && !(mayName && entries.every(isNamed)));
}

/** Whether the entry also serves other values than its own, by an `else` or by further patterns. */
export function isShared(entry: Node): boolean {
  const [head] = entry.text.slice(0, 200).split('\n');
  return entry.childForFieldName('alternative') !== null || HAS_ALTERNATIVES.test(head.replace(/\([^()]*\)/g, ''));
}
