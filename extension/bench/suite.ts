import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { type Case, casesIn, CODE_FILES, DATA_FILES, humanEvalCases, type Picking, PROSE, rewriting } from './cases';
import type { SpeedBench, WorkloadName } from './speed';

export interface Suite {
  folders: readonly string[];
  /** Cursors in each folder. */
  cursors: number;
  /** A file of HumanEval infilling tasks. */
  humaneval?: string;
  /** By default, all of them. */
  workloads?: readonly WorkloadName[];
  onProgress?: (message: string) => void;
}

/** More lines than a block of the benchmark can reach, so that no drafter has seen the text to be predicted. */
export const HIDDEN_LINES = 24;

/** Makes `folder` the engine's workspace, and gives cases in it. */
export function enterFolder(engine: Engine, folder: string, picking: Picking): Case[] {
  engine.workspace.setFolders([folder], engine.options.exclude);
  return casesIn(engine.workspace, folder, picking);
}

/** Cases for the workloads that need fewer, as a share of the cursors. */
function some<T>(cases: readonly T[], share: number): T[] {
  return cases.slice(0, Math.ceil(cases.length * share));
}

export async function runSuite(
  engine: Engine,
  bench: SpeedBench,
  { folders, cursors, humaneval, workloads: wanted, onProgress }: Suite,
): Promise<void> {
  const tasks = humaneval ? humanEvalCases(humaneval, cursors * 2) : [];
  const measure = async (cases: readonly Case[], ...names: WorkloadName[]): Promise<void> => {
    const workloads = names.filter((name) => wanted?.includes(name) ?? true);
    for (const [index, item] of workloads.length > 0 ? cases.entries() : []) {
      onProgress?.(`${workloads.join(', ')}: ${index + 1} of ${cases.length}`);
      await engine.indexWorkspace(item.cursor.path);
      for (const workload of workloads) await bench.measure(workload, item);
    }
  };
  for (const folder of folders) {
    onProgress?.(`indexing ${folder}`);
    const code = enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: HIDDEN_LINES });
    const data = casesIn(engine.workspace, folder, {
      count: Math.max(Math.ceil(cursors / 4), cursors - code.length),
      extensions: DATA_FILES,
      hiddenLines: HIDDEN_LINES,
    });
    if (code.length + data.length === 0)
      throw new InputError(`${folder} has no source file that is long enough to measure on.`);
    await measure(code, 'blocks', 'lines', 'short', 'hot');
    await measure(some(code, 1 / 2).map(rewriting), 'editing');
    await measure(some(code.toReversed(), 1 / 8), 'cold');
    await measure(data, 'data');
  }
  engine.workspace.setFolders([], []);
  await measure(tasks, 'humaneval');
  await measure(PROSE.slice(0, cursors), 'prose');
}
