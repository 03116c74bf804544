import { cpus } from 'node:os';
import type { Engine } from '../engine/engine';
import { tunedThreads } from '../install/auto/record';
import type { DraftCounts } from '../speculation/request';
import { ALL, PLAIN, type Run, type SpeedBench, type WorkloadName, WORKLOADS } from './speed';

export interface Row {
  workload: WorkloadName;
  mode: string;
  requests: number;
  tokens: number;
  tokensPerSecond: number;
  /** Plain decoding's time over this mode's, for whole requests. */
  speedUp: number;
  tokensPerPass: number;
  /** The median. */
  firstTokenMs: number;
  /** Requests whose output is that of plain decoding. */
  equal: number;
  byDrafter: Record<string, DraftCounts>;
  byDepth: Record<string, DraftCounts>;
}

export interface SpeedReport {
  model: string;
  processor: string;
  threads: number;
  prefillTokensPerSecond: number;
  peakMemoryMB: number;
  rows: Row[];
}

export function sum<T>(items: readonly T[], valueOf: (item: T) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

/** The peak memory of this process, mapped files included. */
export function peakMemoryMB(): number {
  return Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
}

/** The value that `share` of the values do not exceed. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)] ?? 0;
}

function rowOf(runs: readonly Run[], plain: readonly Run[]): Row {
  const counts = { drafter: {} as Row['byDrafter'], depth: {} as Row['byDepth'] };
  for (const token of runs.flatMap(({ result }) => result.trace.flat()).filter(({ drafter }) => drafter)) {
    for (const key of ['drafter', 'depth'] as const) {
      const count = (counts[key][token[key]!] ??= { drafted: 0, accepted: 0 });
      count.drafted++;
      if (token.probability !== undefined) count.accepted++;
    }
  }
  const tokens = sum(runs, ({ result }) => result.tokens.length);
  const passes = sum(runs, ({ result }) => result.stats.passes);
  const ms = sum(runs, (run) => run.requestMs);
  return {
    workload: runs[0].workload,
    mode: runs[0].mode,
    requests: runs.length,
    tokens,
    tokensPerSecond: (tokens / ms) * 1000,
    speedUp: sum(plain, (run) => run.requestMs) / ms,
    tokensPerPass: (passes + sum(runs, ({ result }) => result.stats.accepted)) / passes,
    firstTokenMs: quantile(
      runs.map((run) => run.firstTokenMs),
      0.5,
    ),
    equal: runs.filter((run) => run.isEqual).length,
    byDrafter: counts.drafter,
    byDepth: counts.depth,
  };
}

export function speedReport(engine: Engine, { runs, prefill }: Pick<SpeedBench, 'runs' | 'prefill'>): SpeedReport {
  const rows = Object.keys(WORKLOADS).flatMap((workload) => {
    const ofWorkload = runs.filter((run) => run.workload === workload);
    const runsOf = (mode: string): Run[] => ofWorkload.filter((run) => run.mode === mode);
    return [...new Set(ofWorkload.map((run) => run.mode))].map((mode) => rowOf(runsOf(mode), runsOf(PLAIN)));
  });
  return {
    model: `${engine.models.manifest.source} (${engine.models.manifest.weights})`,
    processor: cpus()[0]?.model ?? 'unknown',
    threads: tunedThreads(engine.options),
    prefillTokensPerSecond: (prefill.tokens / prefill.ms) * 1000,
    peakMemoryMB: peakMemoryMB(),
    rows,
  };
}

export function percent(part: number, whole: number): string {
  return whole > 0 ? `${Math.round((100 * part) / whole)}%` : '-';
}

/** The result in a sentence, for the first workload that all drafters ran together. */
export function speedVerdict({ rows }: SpeedReport): string {
  const drafted = rows.filter(({ mode }) => mode !== PLAIN);
  const row = drafted.find(({ mode }) => mode === ALL) ?? drafted.at(0);
  if (!row) return 'Only plain decoding was measured.';
  const [equal, requests] = [sum(drafted, (row) => row.equal), sum(drafted, (row) => row.requests)];
  return (
    `With drafts, ${WORKLOADS[row.workload].about} came ${row.speedUp.toFixed(2)} times as fast as without. ` +
    `${equal} of ${requests} drafted outputs were the same as without drafts.`
  );
}

export const SPEED_COLUMNS = `drafters: what guessed the next tokens; plain is the model without drafts
speed-up: plain decoding's time over this row's
tokens/pass: what one run of the model gives; without drafts it is 1
first token: the median wait for it
equal: outputs that are the same as plain decoding's
accepted by drafter: the share of each drafter's guesses that the model kept
by depth: the same for the 1st, 2nd, 4th and 8th token of a draft`;

export function speedTable({ rows }: SpeedReport): string[][] {
  const shares = (counts: [string, DraftCounts][]): string =>
    counts.map(([key, { accepted, drafted }]) => `${key} ${percent(accepted, drafted)}`).join(', ');
  return [
    [
      'workload',
      'drafters',
      'speed-up',
      'tokens/s',
      'tokens/pass',
      'first token',
      'equal',
      'accepted by drafter',
      'by depth',
    ],
    ...rows.map((row) => [
      row.workload,
      row.mode,
      `${row.speedUp.toFixed(2)}x`,
      row.tokensPerSecond.toFixed(1),
      row.tokensPerPass.toFixed(2),
      `${Math.round(row.firstTokenMs)} ms`,
      `${row.equal}/${row.requests}`,
      shares(Object.entries(row.byDrafter)),
      shares(
        Object.entries(row.byDepth)
          .filter(([depth]) => ['1', '2', '4', '8'].includes(depth))
          .map(([depth, count]) => [`${depth}:`, count]),
      ),
    ]),
  ];
}
