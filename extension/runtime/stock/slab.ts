import { range, sharedPrefixLength } from '../../speculation/model';
import type { KvCache } from './kv-cache';
import { type CachePlan, KvRows, type Run } from './kv-rows';

export const PAGE_ROWS = 16;
/** Room after the pages for the rows of a usual pass. */
const PASS_ROWS = 512;

interface Page {
  /** Its place in the slab, which changes when it fills a hole. */
  index: number;
  /** Copies that have it. Only a full page has several. */
  users: number;
}

/** What the slab holds of a sequence. It only grows. */
interface Copy {
  tokens: number[];
  pages: Page[];
}

function pagesFor(tokens: number): number {
  return Math.ceil(tokens / PAGE_ROWS);
}

function sharedPages(a: { tokens: readonly number[] }, b: { tokens: readonly number[] }): number {
  return Math.floor(sharedPrefixLength(a.tokens, b.tokens) / PAGE_ROWS);
}

/** Where a copy's tokens from `start` up to `end` are, in order. */
function runsOf({ pages }: Copy, start: number, end: number): Run[] {
  return range(Math.floor(start / PAGE_ROWS), pagesFor(end)).map((page) => {
    const [from, to] = [Math.max(start, page * PAGE_ROWS), Math.min(end, (page + 1) * PAGE_ROWS)];
    return { first: pages[page].index * PAGE_ROWS + (from % PAGE_ROWS), count: to - from };
  });
}

/** The rows that a slab needs for these sequences. */
export function slabRowsFor(caches: readonly KvCache[]): number {
  const ownPages = (cache: KvCache, index: number): number =>
    pagesFor(cache.tokens.length) - Math.max(0, ...caches.slice(0, index).map((other) => sharedPages(other, cache)));
  return PAGE_ROWS * caches.reduce((sum, cache, index) => sum + ownPages(cache, index), 0);
}

/**
 * Stock attention reads one buffer, so a pass over several sequences runs on copies of their caches, side by side. A mask
 * hides from each token the rows of others. So the pages are kept without holes, and a common prefix is there once.
 */
export class Slab {
  kv: KvRows;
  private readonly pages: Page[] = [];
  private readonly copies = new Map<KvCache, Copy>();

  constructor(plan: CachePlan, mostRows: number) {
    this.kv = new KvRows(plan, Math.floor(mostRows) + PASS_ROWS);
  }

  get rows(): number {
    return this.pages.length * PAGE_ROWS;
  }

  /** Makes it hold these sequences and no others, and gives where each is. Only what has changed is copied. */
  hold(caches: readonly KvCache[]): Run[][] {
    for (const [cache, copy] of this.copies) {
      if (caches.includes(cache) && sharedPrefixLength(copy.tokens, cache.tokens) === copy.tokens.length) continue;
      this.copies.delete(cache);
      this.release(copy);
    }
    return caches.map((cache) => {
      const copy = this.copies.get(cache) ?? this.startCopy(cache);
      this.catchUp(copy, cache);
      return runsOf(copy, 0, copy.tokens.length);
    });
  }

  private startCopy(cache: KvCache): Copy {
    const [nearest] = [...this.copies.values()].sort((a, b) => sharedPages(b, cache) - sharedPages(a, cache));
    const pages = nearest?.pages.slice(0, sharedPages(nearest, cache)) ?? [];
    for (const page of pages) page.users++;
    const copy = { tokens: cache.tokens.slice(0, pages.length * PAGE_ROWS), pages };
    this.copies.set(cache, copy);
    return copy;
  }

  private catchUp(copy: Copy, { tokens, rows }: KvCache): void {
    while (copy.pages.length < pagesFor(tokens.length)) {
      this.kv = this.kv.withRoom(this.rows, PAGE_ROWS);
      const page = { index: this.pages.length, users: 1 };
      this.pages.push(page);
      copy.pages.push(page);
    }
    for (const { first, count } of runsOf(copy, copy.tokens.length, tokens.length)) {
      const start = copy.tokens.length;
      this.kv.copy(first, rows, start, count);
      copy.tokens.push(...tokens.slice(start, start + count));
    }
  }

  private release({ pages }: Copy): void {
    for (const page of pages.toSorted((a, b) => b.index - a.index)) {
      if (--page.users > 0) continue;
      const last = this.pages.pop()!;
      if (last === page) continue;
      this.kv.copy(page.index * PAGE_ROWS, this.kv, last.index * PAGE_ROWS, PAGE_ROWS);
      this.pages[(last.index = page.index)] = last;
    }
  }
}
