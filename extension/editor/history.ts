import * as z from 'zod';
import type { DraftCounts, Stats } from '../engine/protocol';

const KEY = 'history';
const FORMAT = 1;
const MOST_ENTRIES = 500;
/** The status bar's figures are over this many of the last generations. */
export const RECENT = 50;

const countsSchema = z.object({ drafted: z.number(), accepted: z.number() });
const entrySchema = z.object({
  atMs: z.number(),
  /** From the request to its answer. */
  latencyMs: z.number(),
  decodeMs: z.number(),
  passes: z.number(),
  byDrafter: z.record(z.string(), countsSchema),
});
const storedSchema = z.object({
  format: z.literal(FORMAT),
  entries: z.array(entrySchema),
  shown: z.number(),
  taken: z.number(),
});

/** One generation, in numbers. It holds no code and no file name. */
export type Entry = z.infer<typeof entrySchema>;

export interface Figures extends DraftCounts {
  generations: number;
  /** Every pass gives one token of the target's own, and the drafts that it accepted. */
  tokensPerPass: number;
  tokensPerSecond: number;
  medianLatencyMs: number;
  byDrafter: Record<string, DraftCounts>;
}

interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export function figuresOf(entries: readonly Entry[]): Figures {
  const byDrafter: Figures['byDrafter'] = {};
  const all = { drafted: 0, accepted: 0, passes: 0, decodeMs: 0 };
  for (const entry of entries) {
    all.passes += entry.passes;
    all.decodeMs += entry.decodeMs;
    for (const [name, { drafted, accepted }] of Object.entries(entry.byDrafter)) {
      for (const counts of [all, (byDrafter[name] ??= { drafted: 0, accepted: 0 })]) {
        counts.drafted += drafted;
        counts.accepted += accepted;
      }
    }
  }
  const tokens = all.passes + all.accepted;
  return {
    generations: entries.length,
    drafted: all.drafted,
    accepted: all.accepted,
    tokensPerPass: tokens / all.passes || 0,
    tokensPerSecond: (1000 * tokens) / all.decodeMs || 0,
    medianLatencyMs: entries.map((entry) => entry.latencyMs).sort((a, b) => a - b)[entries.length >> 1] ?? 0,
    byDrafter,
  };
}

export function acceptanceText({ accepted, drafted }: DraftCounts): string {
  return drafted > 0 ? `${Math.round((100 * accepted) / drafted)}%` : '–';
}

/** The figures of past suggestions, kept in the editor's own storage on this machine. */
export class History {
  entries: Entry[] = [];
  /** Suggestions that were offered to the user, and those of them that the user accepted whole. */
  shown = 0;
  taken = 0;
  /** Entries since the model last changed. */
  private current = 0;
  private readonly isWritable: boolean;

  constructor(private readonly storage: Storage) {
    const stored = storage.get(KEY) as { format?: number } | undefined;
    this.isWritable = (stored?.format ?? FORMAT) <= FORMAT; // a later release's figures are left as they are
    const { data } = storedSchema.safeParse(stored);
    if (data) ({ entries: this.entries, shown: this.shown, taken: this.taken } = data);
  }

  get recent(): Figures {
    return figuresOf(this.entries.slice(this.entries.length - Math.min(RECENT, this.current)));
  }

  add({ decodeMs, passes, byDrafter }: Stats, latencyMs: number): void {
    this.entries = [
      ...this.entries.slice(1 - MOST_ENTRIES),
      { atMs: Date.now(), latencyMs, decodeMs, passes, byDrafter },
    ];
    this.current++;
  }

  /** What came before says nothing about the drafters in use now. */
  beginRecent(): void {
    this.current = 0;
  }

  async reset(): Promise<void> {
    this.entries = [];
    this.shown = this.taken = this.current = 0;
    await this.save();
  }

  async save(): Promise<void> {
    if (this.isWritable)
      await this.storage.update(KEY, { format: FORMAT, entries: this.entries, shown: this.shown, taken: this.taken });
  }
}
