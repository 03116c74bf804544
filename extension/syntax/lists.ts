// Lists of any kind, in any grammar: variants, fields, parameters, cases, methods, statements and the rows of a table.
import type { Node } from '@vscode/tree-sitter-wasm';
import { isRigid, isShared } from './dependence';
import type { Named } from './language';
import type { Range } from './scopes/model';
import { isWord, wholesOf } from './tokens';
import { withTree } from './tree';

/** The siblings on each side of an entry that are looked at. */
const REACH = 4;
/** Grammars agree on these names, of the fields that hold a node's name and of the nodes that lead another. */
const HEAD_FIELDS = ['name', 'key', 'declarator', 'definition', 'declaration', 'left', 'pattern'];
const LEADS = /comment|decorator|annotation$|attribute_(item|list)/;
const NAMES_NOTHING = /modifier|_type$/;
const NO_KEY = /^(\d|(self|cls|this)$)/;
const MOST_WORDS = 8;

export interface Entry extends Range {
  /** The first of its words that its siblings lack. */
  key: string;
}

/** The entries that start within a range, and their siblings, in the order of the text. */
export interface Family {
  before: Entry[];
  within: Entry[];
  after: Entry[];
}

export interface ListedEntry extends Entry {
  /** Where the comments and annotations before it start. */
  leadStart: number;
  /** Where the list's previous entry ends and its next one starts, whatever their keys. */
  previousEnd?: number;
  nextStart?: number;
  /** It serves other keys too. */
  isShared: boolean;
}

/** A list that has entries for some keys. */
export interface Listing {
  entries: ListedEntry[];
  /** All keys that its entries of that kind mention, and how many such entries it has. */
  mentioned: Set<string>;
  size: number;
  /** Between two entries stand the mark, if the list has one, and then the space. */
  mark: string;
  space: string;
}

function childrenOf(node: Node): Node[] {
  return (node.namedChildren as Node[]).filter(({ type }) => !LEADS.test(type));
}

/** A list without commas, such as a class, may hold several kinds of entries. */
function kindsIn(list: Node): (child: Node) => string {
  const hasCommas = list.children.some((child) => child!.type === ',');
  return ({ type }) => (hasCommas ? '' : type);
}

/** Some grammars count a line's end as part of its statement. */
function rangeOf(node: Node, text: string): Range {
  return { start: node.startIndex, end: node.startIndex + text.slice(node.startIndex, node.endIndex).trimEnd().length };
}

/** The first words that may name the node. Keywords and types do not. */
function wordsIn(node: Node, words: string[] = []): string[] {
  const head = HEAD_FIELDS.map((field) => node.childForFieldName(field)).find(Boolean);
  if (head) return wordsIn(head, words);
  if (node.namedChildCount === 0)
    words.push(...wholesOf(node.text.slice(0, 200)).filter((word) => isWord(word) && !NO_KEY.test(word)));
  const type = node.childForFieldName('type');
  for (const child of childrenOf(node))
    if (words.length < MOST_WORDS && child.id !== type?.id && !NAMES_NOTHING.test(child.type)) wordsIn(child, words);
  return words;
}

/** The list in which the range starts an entry, or in which an empty range lies. */
function listAt(root: Node, { start, end }: Range): Node | undefined {
  let list = root.namedDescendantForIndex(start, end);
  const isWithin = (node: Node): boolean =>
    node.startIndex >= start && (node.lastNamedChild ?? node).startIndex < end && start < end;
  while (list && (isWithin(list) || list.namedChildCount === 0)) list = list.parent;
  return list ?? undefined;
}

/** Undefined without a grammar, and where the range lies in no list. */
export function familyAt(file: Named, text: string, range: Range): Family | undefined {
  return withTree(file, text, (root) => {
    const list = listAt(root, range);
    if (!list || list.isError) return undefined;
    const [all, kindOf] = [childrenOf(list), kindsIn(list)];
    const own = all.findLast(({ startIndex }) => startIndex < range.end) ?? all[0];
    const children = all.filter((child) => kindOf(child) === kindOf(own));
    const nodes = [
      ...children.filter(({ startIndex }) => startIndex < range.start).slice(-REACH),
      ...children.filter(({ startIndex }) => range.start <= startIndex && startIndex < range.end).slice(0, REACH),
      ...children.filter(({ startIndex }) => startIndex >= range.end).slice(0, REACH),
    ];
    const words = nodes.map((node) => wordsIn(node));
    const entries = nodes.flatMap((node, index) => {
      const key = words[index].find((word) => words.every((others, at) => at === index || !others.includes(word)));
      return key === undefined ? [] : { ...rangeOf(node, text), key };
    });
    return {
      before: entries.filter(({ start }) => start < range.start),
      within: entries.filter(({ start }) => range.start <= start && start < range.end),
      after: entries.filter(({ start }) => start >= range.end),
    };
  });
}

function leadStartOf(node: Node, text: string): number {
  const lead = node.previousNamedSibling;
  const startsLine = ({ startIndex }: Node): boolean =>
    text.slice(text.lastIndexOf('\n', startIndex) + 1, startIndex).trim() === '';
  return lead && LEADS.test(lead.type) && startsLine(lead) ? leadStartOf(lead, text) : node.startIndex;
}

/** What stands between a list's child and the one before it. Undefined where they are parts of one thing, as a call's name and arguments are. */
function separatorBefore(node: Node, previous: Node, text: string): Pick<Listing, 'mark' | 'space'> | undefined {
  const start = leadStartOf(node, text);
  const gap = text.slice(rangeOf(previous, text).end, start);
  const [mark, space] = [/^[,;]?/.exec(gap)![0], /\s*(?:\| +)?$/.exec(gap)![0]];
  const rest = gap.slice(mark.length, gap.length - space.length).trim();
  const isComment = node.previousNamedSibling!.id !== previous.id;
  return (mark || /[\n|]/.test(space)) && (rest === '' || isComment) ? { mark, space } : undefined;
}

/** Each kind of entries is a listing of its own. */
function listingsOf(list: Node, keys: ReadonlyMap<number, Set<string>>, text: string): Listing[] {
  const children = childrenOf(list);
  const kindOf = kindsIn(list);
  const kinds = new Set(children.filter(({ id }) => keys.has(id)).map(kindOf));
  return [...kinds].flatMap((kind) => {
    const indices = [...children.keys()].filter((at) => kindOf(children[at]) === kind);
    const separatorAt = (at: number): ReturnType<typeof separatorBefore> => {
      // What precedes the first entry may be the list's head, such as the value of a switch.
      const second = at === 0 || (at === indices[0] && indices[1] === at + 1) ? at + 1 : at;
      return second < children.length ? separatorBefore(children[second], children[second - 1], text) : undefined;
    };
    const keyed = indices.filter((at) => keys.get(children[at].id)?.size === 1 && separatorAt(at));
    if (keyed.length === 0) return [];
    const entries: ListedEntry[] = [];
    for (const at of keyed) {
      const [node, [key]] = [children[at], keys.get(children[at].id)!];
      // Two definitions in a row with one key, such as a getter and its setter, are one entry.
      const goesOn = entries.at(-1)?.key === key && keyed.includes(at - 1) && node.childForFieldName('body');
      const first = goesOn ? entries.pop()! : undefined;
      entries.push({
        key,
        start: first?.start ?? node.startIndex,
        end: rangeOf(node, text).end,
        leadStart: first?.leadStart ?? leadStartOf(node, text),
        previousEnd: first ? first.previousEnd : children[at - 1] && rangeOf(children[at - 1], text).end,
        nextStart: children[at + 1] && leadStartOf(children[at + 1], text),
        isShared: isShared(node),
      });
    }
    const mentioned = new Set(indices.flatMap((at) => [...(keys.get(children[at].id) ?? [])]));
    return { entries, mentioned, size: indices.length, ...separatorAt(keyed.at(-1)!)! };
  });
}

/** The lists in which the mentions of at least `leastKeys` keys lie in different entries, and which may grow or shrink. */
export function listingsWith(file: Named, text: string, mentions: readonly Entry[], leastKeys: number): Listing[] {
  const found = withTree(file, text, (root) => {
    /** For each node above a mention, the keys in each of its children. */
    const lists = new Map<number, { list: Node; keys: Map<number, Set<string>> }>();
    for (const { start, end, key } of mentions) {
      let child = root.namedDescendantForIndex(start, end)!;
      for (let list = child.parent; list && !LEADS.test(child.type); [child, list] = [list, list.parent]) {
        const { keys } = lists.get(list.id) ?? lists.set(list.id, { list, keys: new Map() }).get(list.id)!;
        if (keys.get(child.id)?.has(key)) break;
        keys.set(child.id, new Set(keys.get(child.id)).add(key));
      }
    }
    return [...lists.values()]
      .filter(({ list, keys }) => keys.size >= leastKeys && !list.isError && !isRigid(list, childrenOf(list)))
      .flatMap(({ list, keys }) => listingsOf(list, keys, text));
  });
  return (found ?? []).filter(({ entries }) => new Set(entries.map(({ key }) => key)).size >= leastKeys);
}
