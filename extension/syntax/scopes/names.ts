// Finds a file's names, with the receiver of each member.
import type { CaptureName, Captured, Captures } from './captures';
import type { Name, Range } from './model';
import type { ScopeTree } from './scope-tree';

const NAME = /^[@#$]*[\p{L}_$][\p{L}\p{N}\p{M}_$]*[?!]?$/u;
/** A node that is captured as one of these is a name, if it is a word. */
const NAMING: CaptureName[] = [
  ...(['name', 'self', 'member', 'key.unknown', 'keyword', 'imported', 'root', 'declaration'] as const),
  ...(['define', 'define.parameter', 'define.function', 'define.class', 'define.member', 'define.import'] as const),
];
const KEY_MARKS = [
  ['projection', ' = '],
  ['projection.tuple', ': '],
] as const;

export class Names {
  readonly all: Name[] = [];
  private readonly byStart = new Map<number, Name>();
  private readonly heads = new Map<number, Captured>();

  constructor(
    captures: Captures,
    private readonly scopes: ScopeTree,
    private readonly text: string,
  ) {
    const ignored = new Set(captures.sorted('ignore').map(({ start, end }) => `${start} ${end}`));
    const words = NAMING.flatMap((name) => captures.sorted(name)).filter(
      ({ start, end }) => end - start < 256 && NAME.test(text.slice(start, end)) && !ignored.has(`${start} ${end}`),
    );
    for (const word of words.sort((a, b) => a.start - b.start))
      if (word.start >= (this.all.at(-1)?.end ?? 0)) this.add(word);
    for (const [expression, { head }] of captures.each('expression'))
      if (head && head.node.id !== expression.node.id) this.heads.set(expression.node.id, head);

    const mark = (capture: CaptureName, marks: Partial<Name>): void =>
      captures.each(capture).forEach(([captured]) => Object.assign(this.at(captured) ?? {}, marks));
    mark('name.type', { isType: true });
    mark('self', { isSelf: true });
    mark('shorthand', { isShorthand: true });
    mark('member', { role: 'member' });
    const members = captures.idsOf('define.member');
    for (const [key] of captures.each('key.unknown'))
      if (!members.has(key.node.id)) Object.assign(this.at(key) ?? {}, { role: 'member' });
    mark('root', { role: 'module' });
    mark('imported', { role: 'imported' });
    mark('declaration', { isDeclaration: true });
    for (const [member, { receiver }] of captures.each('member'))
      if (receiver) Object.assign(this.at(member) ?? {}, { receiver: this.headOf(receiver) });
    for (const [typed, { type }] of captures.each('typed'))
      if (type) Object.assign(this.headOf(typed) ?? {}, { type: this.headOf(type) });
    this.readMacros(captures);
    for (const [key, { receiver }] of captures.each('key')) {
      const name = this.at(key);
      if (name) this.all.push({ ...name, role: 'member', receiver: receiver && this.headOf(receiver) });
    }
    for (const [keyword] of captures.each('keyword')) {
      const name = this.at(keyword);
      if (name?.isShorthand) this.all.push({ ...name, role: 'keyword' });
      else if (name) name.role = 'keyword';
    }
    for (const [capture, mark] of KEY_MARKS)
      for (const [value] of captures.each(capture))
        Object.assign(this.headOf(value) ?? {}, { impliedKey: { start: value.start, mark } });
    this.all.sort((a, b) => a.start - b.start);
  }

  /** The name that is exactly this range. */
  at({ start, end }: Range): Name | undefined {
    const name = this.byStart.get(start);
    return name?.end === end ? name : undefined;
  }

  /** The name that gives an expression its type: `c` in `await a.b().c`. */
  headOf(expression: Captured): Name | undefined {
    const head = this.heads.get(expression.node.id);
    return head ? this.headOf(head) : this.at(expression);
  }

  private add({ start, end }: Range): void {
    const name: Name = { start, end, text: this.text.slice(start, end), scope: this.scopes.at(start), role: 'plain' };
    this.all.push(name);
    this.byStart.set(start, name);
  }

  /** A macro's arguments are only tokens, so the marks beside a word say what it is. */
  private readMacros(captures: Captures): void {
    const tokens = new Set(captures.sorted('token').map((token) => this.at(token)));
    for (const [index, name] of this.all.entries()) {
      if (!tokens.has(name)) continue;
      const previous = this.all[index - 1];
      const [before, after] = [this.text.slice(previous?.end, name.start), this.text.slice(name.end, name.end + 3)];
      name.isCalled = after.startsWith('(');
      if (/((?<!\.)\.|::|['$])$/.test(before) || /^(:(?!:)| ?=(?![=>])|![([{])/.test(after)) name.role = 'member';
      const opening = this.text.slice(Math.max(0, name.start - 400), name.start);
      name.isShorthand =
        /\b[A-Z]\w* \{([^{}()[\]]*,|[^{}]*\),)?\s*$/.test(opening) &&
        /^(,|\s*\})/.test(this.text.slice(name.end, name.end + 40))
          ? true
          : undefined;
      if (/^(\.|::)$/.test(before)) name.receiver = previous;
    }
    for (const [{ start, end }] of captures.each('template'))
      for (const { 0: word, index } of this.text.slice(start, end).matchAll(/(?<=(?<!\{)\{)[a-z_]\w*(?=[:}])/gi))
        if (!this.byStart.has(start + index)) this.add({ start: start + index, end: start + index + word.length });
  }
}
