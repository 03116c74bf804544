import * as z from 'zod/mini';
import type { DraftCounts, Stats } from '../protocol/messages';

const KEY = 'history';
/** When the settings last changed, in milliseconds since 1970. Earlier entries do not count as recent. */
const RECENT_SINCE = 'recentSinceMs';
/** When any window last reset the stats. */
const RESET_AT = 'resetAtMs';
const FORMAT = 1;
const MOST_ENTRIES = 500;
/** The status bar's stats are over this many of the last generations. */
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
const tally = z._default(z.number(), 0);
const talliesSchema = z.object({ shown: tally, taken: tally, editsShown: tally, editsTaken: tally, characters: tally });
const storedSchema = z.object({
  format: z.literal(FORMAT),
  entries: z.array(entrySchema),
  ...talliesSchema.shape,
});

/** One generation, in numbers. It holds no code and no file name. */
export type Entry = z.infer<typeof entrySchema>;

export interface HistoryStats extends DraftCounts {
  generations: number;
  /** Every pass gives one token of the target's own, and the drafts that it accepted. */
  tokensPerPass: number;
  tokensPerSecond: number;
  medianLatencyMs: number;
  byDrafter: Record<string, DraftCounts>;
}

export interface Tallies {
  /** Suggestions that were offered to the user, and those of them that the user accepted whole. */
  shown: number;
  taken: number;
  /** Next edits that were offered, and those that the user accepted. */
  editsShown: number;
  editsTaken: number;
  /** What the accepted suggestions and edits wrote. */
  characters: number;
}

export interface Totals extends Tallies {
  entries: Entry[];
}

const COUNTS = ['shown', 'taken', 'editsShown', 'editsTaken', 'characters'] as const;

function nothing(): Totals {
  return { entries: [], shown: 0, taken: 0, editsShown: 0, editsTaken: 0, characters: 0 };
}

interface Storage {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export function statsOf(entries: readonly Entry[]): HistoryStats {
  const byDrafter: HistoryStats['byDrafter'] = {};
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

/** What one window holds beside the storage. */
interface Unshared {
  resetAtMs: number;
  /** What it has added since it last saved. Other windows share the storage, so a save merges. */
  unsaved: Totals;
  /** The last generations with the present settings. */
  current: Entry[];
  /** What a server counted over all of its users meanwhile. */
  serverWide: DraftCounts[];
}

/** The stats of past suggestions, kept in the editor's own storage on this machine. */
export class History {
  private own: Unshared;

  constructor(private readonly storage: Storage) {
    const sinceMs = Number(storage.get(RECENT_SINCE) ?? 0);
    this.own = { resetAtMs: this.resetAtMs, unsaved: nothing(), current: [], serverWide: [] };
    this.own.current = this.all.entries.filter(({ atMs }) => atMs > sinceMs).slice(-RECENT);
  }

  get resetAtMs(): number {
    return Number(this.storage.get(RESET_AT) ?? 0);
  }

  /** A reset in another window empties it too. */
  private get state(): Unshared {
    const { resetAtMs } = this;
    if (this.own.resetAtMs !== resetAtMs) this.own = { resetAtMs, unsaved: nothing(), current: [], serverWide: [] };
    return this.own;
  }

  get all(): Totals {
    const stored = storedSchema.safeParse(this.storage.get(KEY)).data ?? nothing();
    const all = { ...nothing(), entries: [...stored.entries, ...this.state.unsaved.entries].slice(-MOST_ENTRIES) };
    for (const key of COUNTS) all[key] = stored[key] + this.state.unsaved[key];
    return all;
  }

  /** The totals without the entries, which take long to check for a figure that is drawn at each keystroke. */
  get tallies(): Tallies {
    const tallies = talliesSchema.safeParse(this.storage.get(KEY)).data ?? talliesSchema.parse({});
    for (const key of COUNTS) tallies[key] += this.state.unsaved[key];
    return tallies;
  }

  get recent(): HistoryStats {
    return statsOf(this.state.current);
  }

  get recentServerWide(): DraftCounts {
    const sum = (key: keyof DraftCounts): number =>
      this.state.serverWide.reduce((total, counts) => total + counts[key], 0);
    return { drafted: sum('drafted'), accepted: sum('accepted') };
  }

  /** Records a request. If a server gave no draft counts for this request alone, only its latency is kept. */
  add({ decodeMs, passes, byDrafter, draftCounts, drafted, accepted }: Stats, latencyMs: number): void {
    const counts = draftCounts ? { decodeMs: 0, passes: 0, byDrafter: {} } : { decodeMs, passes, byDrafter };
    const entry = { atMs: Date.now(), latencyMs, ...counts };
    if (draftCounts === 'server-wide')
      this.state.serverWide = [...this.state.serverWide, { drafted, accepted }].slice(-RECENT);
    this.state.unsaved.entries.push(entry);
    this.state.current = [...this.state.current, entry].slice(-RECENT);
  }

  /** An acceptance is saved at once, since an editor stores nothing more once its window has begun to close. */
  count(what: Exclude<keyof Tallies, 'characters'>, characters = 0): void {
    this.state.unsaved.characters += characters;
    this.state.unsaved[what]++;
    if (what === 'taken' || what === 'editsTaken') void this.save();
  }

  /** What came before says nothing about the drafters in use now. */
  beginRecent(): void {
    this.state.current = [];
    this.state.serverWide = [];
    void this.store(RECENT_SINCE, Date.now());
  }

  async reset(): Promise<void> {
    this.beginRecent();
    await Promise.all([this.write(nothing()), this.store(RESET_AT, Date.now())]);
  }

  async save(): Promise<void> {
    const { unsaved } = this.state;
    if (unsaved.entries.length > 0 || COUNTS.some((key) => unsaved[key] > 0)) await this.write(this.all);
  }

  private write(totals: Totals): Promise<void> {
    this.state.unsaved = nothing();
    return this.store(KEY, { format: FORMAT, ...totals });
  }

  /** A later release's stats are left as they are. */
  private async store(key: string, value: unknown): Promise<void> {
    const format = (this.storage.get(KEY) as { format?: number } | undefined)?.format ?? FORMAT;
    if (format <= FORMAT) await this.storage.update(key, value);
  }
}
