import type { GraphPlan, Tensors } from '../backend';
import { CachedSequence } from '../cached-sequence';

export const PAGE_SLOTS = 16;
export const CACHE_ARRAYS = { int8: Int8Array, int16: Int16Array, float32: Float32Array };
export type CacheType = keyof typeof CACHE_ARRAYS;

export function pagesFor(slots: number): number {
  return Math.ceil(slots / PAGE_SLOTS);
}

/** A head's width in the cache. */
export function paddedWidth(headWidth: number): number {
  return Math.ceil(headWidth / 16) * 16;
}

interface LayerCache {
  layer: number;
  pages: Int8Array | Int16Array | Float32Array;
  scales: Float32Array;
}

/** The KV cache of all of a model's sequences, as `kernels/kernels.h` draws it. A page costs memory once it is written. */
export class PagePool {
  private layers: LayerCache[] = [];
  /** How many sequences have each page that was ever taken. */
  private readonly users: number[] = [];
  private readonly free: number[] = [];
  private capacity = 0;
  /** A sequence that is no longer used gives its pages back. */
  readonly abandoned = new FinalizationRegistry<number[]>((table) => table.forEach((page) => this.drop(page)));
  private readonly width: number;
  private readonly pageScales: number;

  constructor(
    private readonly plan: GraphPlan,
    readonly type: CacheType,
    expectedTokens: number,
  ) {
    this.width = paddedWidth(plan.architecture.headWidth);
    this.pageScales = plan.architecture.kvHeads * 2 * PAGE_SLOTS;
    this.grow(pagesFor(expectedTokens));
  }

  get usedPages(): number {
    return this.users.length - this.free.length;
  }

  /** By the graph's input names. */
  get tensors(): Tensors {
    const tensors: Tensors = {};
    for (const { layer, pages, scales } of this.layers) {
      tensors[`${layer}.pages`] = { data: pages, dims: [pages.length] };
      tensors[`${layer}.scales`] = { data: scales, dims: [scales.length] };
    }
    return tensors;
  }

  take(): number {
    const page = this.free.pop() ?? this.users.length;
    if (page === this.capacity) this.grow(Math.ceil(1.5 * page) + 1);
    this.users[page] = 1;
    return page;
  }

  share(page: number): number {
    this.users[page]++;
    return page;
  }

  drop(page: number): void {
    if (--this.users[page] === 0) this.free.push(page);
  }

  /** The page itself if nobody else has it, or else a copy in its place. */
  own(page: number): number {
    if (this.users[page] === 1) return page;
    const copy = this.take();
    const { pageScales: count, width } = this;
    for (const { pages, scales } of this.layers) {
      pages.copyWithin(copy * count * width, page * count * width, (page + 1) * count * width);
      scales.copyWithin(copy * count, page * count, (page + 1) * count);
    }
    this.drop(page);
    return copy;
  }

  copySlot(toPage: number, toLane: number, fromPage: number, fromLane: number): void {
    const { pageScales, width } = this;
    const pair = this.type === 'float32' ? 1 : 2;
    const valueAt = (lane: number): number => (PAGE_SLOTS + lane - (lane % pair)) * width + (lane % pair);
    for (const { pages, scales } of this.layers) {
      for (let head = 0; head < pageScales; head += 2 * PAGE_SLOTS) {
        const to = toPage * pageScales + head;
        const from = fromPage * pageScales + head;
        const [toKey, fromKey] = [to * width + toLane * pair, from * width + fromLane * pair];
        for (let i = 0; i < width * PAGE_SLOTS; i += PAGE_SLOTS * pair) {
          pages[toKey + i] = pages[fromKey + i];
          pages[toKey + i + pair - 1] = pages[fromKey + i + pair - 1];
        }
        const [toValue, fromValue] = [to * width + valueAt(toLane), from * width + valueAt(fromLane)];
        for (let i = 0; i < width * pair; i += pair) pages[toValue + i] = pages[fromValue + i];
        scales[to + toLane] = scales[from + fromLane];
        scales[to + PAGE_SLOTS + toLane] = scales[from + PAGE_SLOTS + fromLane];
      }
    }
  }

  private grow(capacity: number): void {
    this.layers = this.plan.layers.map((layer, index) => {
      const pages = new CACHE_ARRAYS[this.type](capacity * this.pageScales * this.width);
      const scales = new Float32Array(capacity * this.pageScales);
      pages.set(this.layers[index]?.pages ?? []);
      scales.set(this.layers[index]?.scales ?? []);
      return { layer, pages, scales };
    });
    this.capacity = capacity;
  }
}

/** A sequence in the pool. Sequences share the pages of a common prefix, and copy one before they write to it. */
export class PagedSequence extends CachedSequence {
  readonly pageTable: number[] = [];

  constructor(private readonly pool: PagePool) {
    super();
    pool.abandoned.register(this, this.pageTable);
  }

  /** Makes the `count` slots after its tokens its own. */
  reserve(count: number): void {
    const { pageTable, pool, tokens } = this;
    for (let index = Math.floor(tokens.length / PAGE_SLOTS); index < pagesFor(tokens.length + count); index++)
      pageTable[index] = index < pageTable.length ? pool.own(pageTable[index]) : pool.take();
  }

  override truncate(length: number): void {
    super.truncate(length);
    for (const page of this.pageTable.splice(pagesFor(this.tokens.length)).reverse()) this.pool.drop(page);
  }

  copyFrom(source: this, length: number): void {
    if (source === this) return this.truncate(length);
    this.truncate(0);
    for (const token of source.tokens.slice(0, length)) this.tokens.push(token);
    for (const page of source.pageTable.slice(0, pagesFor(this.tokens.length)))
      this.pageTable.push(this.pool.share(page));
  }

  protected moveSlot(to: number, from: number): void {
    const [toPage, fromPage] = [to, from].map((slot) => this.pageTable[Math.floor(slot / PAGE_SLOTS)]);
    this.pool.copySlot(toPage, to % PAGE_SLOTS, fromPage, from % PAGE_SLOTS);
  }
}
