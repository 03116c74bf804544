import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { type Case, casesIn, CODE_FILES, DATA_FILES, humanEvalCases, type Picking, PROSE, rewriting } from './cases';
import { type SpeedBench, type WorkloadName, WORKLOADS } from './speed';

export interface Suite {
  folders: readonly string[];
  /** Cursors in each folder. */
  cursors: number;
  /** A file of HumanEval infilling tasks. */
  humaneval?: string;
  /** The `cli.js` of another release, which is to be measured too. */
  beside?: string;
  /** By default, all of them. */
  workloads?: readonly WorkloadName[];
  onProgress?: (message: string) => void;
}

interface Step {
  workload: WorkloadName;
  item: Case;
}

/** More lines than a block of the benchmark can reach, so that no drafter has seen the text to be predicted. */
export const HIDDEN_LINES = 24;

/** Makes `folder` the engine's workspace, and gives cases in it. */
export function enterFolder(engine: Engine, folder: string, picking: Picking): Case[] {
  engine.workspace.setFolders([folder], engine.options.exclude, { areNamed: true });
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
  const stepsOf = (cases: readonly Case[], ...names: WorkloadName[]): Step[] =>
    cases.flatMap((item) =>
      names.filter((name) => wanted?.includes(name) ?? true).map((workload) => ({ workload, item })),
    );
  const outsideFolders = [
    ...stepsOf(humaneval ? humanEvalCases(humaneval, cursors * 2) : [], 'humaneval'),
    ...stepsOf(PROSE.slice(0, cursors), 'prose'),
  ];
  // A folder's steps are known only once it is entered, so with several folders the total grows.
  const progress = { done: 0, total: outsideFolders.length };
  const measure = async (steps: readonly Step[]): Promise<void> => {
    for (const [index, { workload, item }] of steps.entries()) {
      onProgress?.(`step ${++progress.done} of ${progress.total}: ${WORKLOADS[workload].about}`);
      if (item !== steps[index - 1]?.item) await engine.indexWorkspace(item.cursor.path);
      await bench.measure(workload, item);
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
    const steps = [
      ...stepsOf(code, 'blocks', 'lines', 'short', 'hot'),
      ...stepsOf(some(code, 1 / 2).map(rewriting), 'editing'),
      ...stepsOf(some(code.toReversed(), 1 / 8), 'cold'),
      ...stepsOf(data, 'data'),
    ];
    progress.total += steps.length;
    await measure(steps);
  }
  engine.workspace.setFolders([], []);
  await measure(outsideFolders);
}
