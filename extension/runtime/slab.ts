import { type Logits, type Pass, range, type Sequence, sharedPrefixLength, type Slab } from '../speculation/model';
import { type CachePlan, KvRows, type Run, type StoredSequence } from './kv-rows';
import type { Forest } from './pass-inputs';

export const PAGE_ROWS = 16;
/** Room after the pages for the rows of a usual pass. */
const PASS_ROWS = 512;

interface Page {
  /** Its place in the slab, which changes when it fills a hole. */
  index: number;
  /** Sequences that have it. Only a full page has several. */
  users: number;
}

function pagesFor(tokens: number): number {
  return Math.ceil(tokens / PAGE_ROWS);
}

/** A running request's sequence. It only grows. */
class PagedSequence implements Sequence, StoredSequence {
  readonly tokens: number[] = [];
  readonly pages: Page[] = [];
  /** The tokens of the last pass, and the row that the first of them has. */
  passed = { tokens: [] as readonly number[], first: 0 };

  constructor(
    private readonly slab: PagedSlab,
    readonly mostPages: number,
  ) {}

  get rows(): KvRows {
    return this.slab.kv;
  }

  runsOf(start: number, end: number): Run[] {
    return range(Math.floor(start / PAGE_ROWS), pagesFor(end)).map((page) => {
      const [from, to] = [Math.max(start, page * PAGE_ROWS), Math.min(end, (page + 1) * PAGE_ROWS)];
      return { first: this.pages[page].index * PAGE_ROWS + (from % PAGE_ROWS), count: to - from };
    });
  }

  /** Takes the pages that `count` more tokens need. */
  reserve(count: number): void {
    while (this.pages.length < pagesFor(this.tokens.length + count)) this.pages.push(this.slab.takePage());
  }

  append(tokens: readonly number[], source: KvRows, first: number): void {
    for (const run of this.runsOf(this.tokens.length, this.tokens.length + tokens.length)) {
      this.rows.copy(run.first, source, first, run.count);
      first += run.count;
    }
    for (const token of tokens) this.tokens.push(token);
  }

  keep(path: readonly number[]): void {
    const { tokens, first } = this.passed;
    for (const row of path) this.append([tokens[row]], this.rows, first + row);
  }

  truncate(): never {
    throw new Error('A sequence in the slab is not rewound.');
  }

  copyFrom(): never {
    return this.truncate();
  }
}

/**
 * The KV cache of running requests, handed out in pages. Attention sees the whole of it, and a mask hides from each token
 * the rows of others. So the pages are kept without holes, and a prefix that requests have in common is there once.
 */
export class PagedSlab implements Slab {
  kv: KvRows;
  private readonly pages: Page[] = [];
  private readonly members = new Set<PagedSequence>();
  private readonly mostPages: number;

  constructor(
    plan: CachePlan,
    mostTokens: number,
    private readonly run: (rows: KvRows, forest: Forest) => Promise<Logits[]>,
  ) {
    this.mostPages = Math.floor(mostTokens / PAGE_ROWS);
    this.kv = new KvRows(plan, this.mostPages * PAGE_ROWS + PASS_ROWS);
  }

  get rows(): number {
    return this.pages.length * PAGE_ROWS;
  }

  admit(sequences: readonly { source: Sequence; mostLength: number }[]): Sequence[] | undefined {
    const members = [...this.members];
    let promised = members.reduce((sum, { mostPages, pages }) => sum + mostPages - pages.length, this.pages.length);
    for (const [index, { source, mostLength }] of sequences.entries()) {
      const others = [...members, ...sequences.slice(0, index).map((earlier) => earlier.source)];
      promised += pagesFor(mostLength) - Math.max(0, ...others.map((other) => sharedPages(other, source)));
    }
    if (promised > this.mostPages) return undefined;
    return sequences.map(({ source, mostLength }) => this.copyIn(source as Sequence & StoredSequence, mostLength));
  }

  release(sequence: Sequence): void {
    const leaving = sequence as PagedSequence;
    this.members.delete(leaving);
    for (const page of leaving.pages.toSorted((a, b) => b.index - a.index)) {
      if (--page.users > 0) continue;
      const last = this.pages.pop()!;
      if (last === page) continue;
      this.kv.copy(page.index * PAGE_ROWS, this.kv, last.index * PAGE_ROWS, PAGE_ROWS);
      this.pages[(last.index = page.index)] = last;
    }
  }

  async pass(parts: readonly { sequence: Sequence; pass: Pass }[]): Promise<Logits[][]> {
    // A pass writes its rows after the last page, so the pages that they may be kept in are taken first.
    for (const { sequence, pass } of parts) (sequence as PagedSequence).reserve(depthOf(pass));
    const past = this.rows;
    const forest = { tokens: [] as number[], parents: [] as number[], wanted: [] as number[], past };
    const views: NonNullable<Forest['views']>[number][] = [];
    for (const { sequence, pass } of parts) {
      const member = sequence as PagedSequence;
      const [offset, position] = [forest.tokens.length, member.tokens.length];
      const view = { position, runs: member.runsOf(0, position) };
      member.passed = { tokens: pass.tokens, first: past + offset };
      forest.tokens.push(...pass.tokens);
      forest.parents.push(...pass.parents.map((parent) => (parent < 0 ? parent : parent + offset)));
      forest.wanted.push(...pass.wanted.map((row) => row + offset));
      views.push(...pass.tokens.map(() => view));
    }
    this.kv = this.kv.withRoom(past, forest.tokens.length);
    const logits = await this.run(this.kv, { ...forest, views });
    return parts.map(({ pass }) => logits.splice(0, pass.wanted.length));
  }

  takePage(): Page {
    const page = { index: this.pages.length, users: 1 };
    this.kv = this.kv.withRoom(this.rows, PAGE_ROWS);
    this.pages.push(page);
    return page;
  }

  private copyIn(source: StoredSequence, mostLength: number): PagedSequence {
    const sequence = new PagedSequence(this, pagesFor(mostLength));
    const [nearest] = [...this.members].sort((a, b) => sharedPages(b, source) - sharedPages(a, source));
    for (const page of nearest?.pages.slice(0, sharedPages(nearest, source)) ?? []) {
      page.users++;
      sequence.tokens.push(...source.tokens.slice(sequence.tokens.length, sequence.tokens.length + PAGE_ROWS));
      sequence.pages.push(page);
    }
    sequence.reserve(source.tokens.length - sequence.tokens.length);
    for (const { first, count } of source.runsOf(sequence.tokens.length, source.tokens.length))
      sequence.append(source.tokens.slice(sequence.tokens.length, sequence.tokens.length + count), source.rows, first);
    this.members.add(sequence);
    return sequence;
  }
}

function sharedPages(a: { tokens: readonly number[] }, b: { tokens: readonly number[] }): number {
  return Math.floor(sharedPrefixLength(a.tokens, b.tokens) / PAGE_ROWS);
}

/** The tokens of its longest path. */
function depthOf({ parents }: Pass): number {
  const depths: number[] = [];
  for (const parent of parents) depths.push(parent < 0 ? 1 : depths[parent] + 1);
  return Math.max(...depths);
}
