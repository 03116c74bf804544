import { join } from 'node:path';
import { replayChart, speedChart } from '../bench/chart';
import { editsTable, measureEdits } from '../bench/edits';
import { measureQuality, qualityTable } from '../bench/quality';
import { measureReplay } from '../bench/replay';
import { replayTable } from '../bench/replay-report';
import { SPEED_COLUMNS, speedReport, speedTable, speedVerdict } from '../bench/report';
import { CLIENTS, measureServing, servingTable } from '../bench/serving';
import { SpeedBench, type WorkloadName, WORKLOADS } from '../bench/speed';
import { runSuite, type Suite } from '../bench/suite';
import { measureTyping, typingTable } from '../bench/typing';
import type { Engine } from '../engine/engine';
import { writeAtomically } from '../store/files';
import { storeHome } from '../store/home';
import { withLock } from '../store/lock';
import { existingFolder, type Flags } from './arguments';
import { print, toJson } from './json-lines';
import { outputFile } from './output-file';
import { optionsFrom } from './setting-flags';
import { say, startEngine } from './startup';
import { formatTable } from './table';

type BenchFlags = Flags & {
  cursors?: number;
  humaneval?: string;
  beside?: string;
  quality?: boolean;
  typing?: boolean;
  serving?: boolean;
  edits?: boolean;
  replay?: boolean;
  json?: boolean;
  chart?: string;
  takeTurns?: boolean;
  workloads?: WorkloadName[];
  modes?: string[];
};

async function benchSpeed(engine: Engine, suite: Suite, flags: BenchFlags): Promise<void> {
  const speed = new SpeedBench(engine, flags.modes);
  await runSuite(engine, speed, suite);
  const report = speedReport(engine, speed);
  const { model, processor, threads, prefillTokensPerSecond, peakMemoryMB } = report;
  const summary = `${model} on ${processor}, ${threads} threads: prefill ${prefillTokensPerSecond.toFixed(0)} tokens/s, peak memory ${peakMemoryMB} MB`;
  const legend = [...new Set(speed.runs.map(({ workload }) => `${workload}: ${WORKLOADS[workload].about}`))].join('\n');
  const parts = [speedVerdict(report), formatTable(speedTable(report)), SPEED_COLUMNS, legend, summary];
  await print(flags.json ? toJson(report, 2) : parts.join('\n\n'));
  if (flags.chart) writeAtomically(flags.chart, speedChart(report));
}

async function benchReplay(engine: Engine, suite: Suite, flags: BenchFlags): Promise<void> {
  const report = await measureReplay(engine, suite);
  await print(flags.json ? toJson(report, 2) : formatTable(replayTable(report)));
  if (flags.chart) writeAtomically(flags.chart, replayChart(report));
}

async function measure(names: string[], flags: BenchFlags): Promise<void> {
  const folders = (names.length > 0 ? names : [flags.workspace ?? '.']).map(existingFolder);
  const engine = await startEngine(optionsFrom(flags), undefined, flags.serving ? Math.max(...CLIENTS) : undefined);
  const cursors = flags.cursors ?? (flags.quality || flags.replay ? 40 : flags.typing ? 2 : flags.edits ? 400 : 6);
  const suite = {
    folders,
    cursors,
    humaneval: flags.humaneval,
    beside: flags.beside,
    workloads: flags.workloads,
    onProgress: say,
  };
  const show = <T>(rows: T[], tableOf: (rows: T[]) => string[][]): Promise<void> =>
    print(flags.json ? toJson({ rows }, 2) : formatTable(tableOf(rows)));
  if (flags.replay) await benchReplay(engine, suite, flags);
  else if (flags.quality) await show(await measureQuality(engine, suite), qualityTable);
  else if (flags.typing) await show(await measureTyping(engine, suite), typingTable);
  else if (flags.edits) await show(await measureEdits(engine, suite), editsTable);
  else if (flags.serving) await show(await measureServing(engine, suite), servingTable);
  else await benchSpeed(engine, suite, flags);
}

/** Two at once would measure each other, so those that an editor's windows start take turns. */
export function bench(names: string[], flags: BenchFlags): Promise<void> {
  const chart = flags.chart && outputFile(flags.chart, 'a chart', '<svg');
  const quality = flags.quality ?? (flags.beside !== undefined && !(flags.replay ?? flags.typing ?? flags.edits));
  const run = (): Promise<void> => measure(names, { ...flags, chart, quality });
  const onWait = (): void => say("waiting for another window's benchmark");
  return flags.takeTurns ? withLock(join(storeHome(), 'locks', 'bench'), { onWait }, run) : run();
}
