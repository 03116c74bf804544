import { distance } from 'fastest-levenshtein';
import { MOST_TOKENS } from '../completion/completer';
import type { Outcome } from '../completion/outcome';
import type { Engine } from '../engine/engine';
import { type Case, casesIn, CODE_FILES, humanEvalCases, midLineCases } from './cases';
import { type FirstUse, firstUses, namesIn, wordsIn } from './first-uses';
import { BenchEditor } from './editor';
import { OTHER_RELEASE, otherRelease } from './release';
import { percent, sum } from './report';
import { enterFolder, type Suite } from './suite';
import { type Trial, trialOf } from './trials';

export interface QualityRow {
  tasks: string;
  mode: string;
  count: number;
  shown: number;
  exact: number;
  /** The mean of 1 - edit distance / length. Showing nothing scores 0. */
  editSimilarity: number;
  /** The mean edit similarity of the suggestions that were shown. */
  shownSimilarity: number;
  /** Cases that only this mode has right, and that only the first mode has. Chance would make the two alike. */
  won: number;
  lost: number;
  /** Suggestions that add a syntax error. */
  addedErrors: number;
  /** At first uses: prompts with the definition, and suggestions with the author's name, and with one that does not exist. */
  defined?: number;
  named?: number;
  invented?: number;
}

function isRight({ line, truth }: Trial): boolean {
  return line === truth;
}

function similarity({ line = '', truth }: Trial): number {
  return 1 - distance(line, truth) / Math.max(1, line.length, truth.length);
}

/** `baselines` are the same cases, in the same order. */
export function rowOf(tasks: string, mode: string, trials: readonly Trial[], baselines: readonly Trial[]): QualityRow {
  const shown = trials.filter(({ line }) => line !== undefined);
  const countOf = (key: 'isDefined' | 'isNamed' | 'isInvented'): number | undefined =>
    trials.some((trial) => trial[key] !== undefined) ? trials.filter((trial) => trial[key]).length : undefined;
  return {
    tasks,
    mode,
    count: trials.length,
    shown: shown.length,
    exact: trials.filter(isRight).length,
    editSimilarity: sum(trials, similarity) / trials.length,
    shownSimilarity: sum(shown, similarity) / Math.max(1, shown.length),
    won: trials.filter((trial, i) => isRight(trial) && !isRight(baselines[i])).length,
    lost: trials.filter((trial, i) => !isRight(trial) && isRight(baselines[i])).length,
    addedErrors: trials.filter(({ addsError }) => addsError).length,
    defined: countOf('isDefined'),
    named: countOf('isNamed'),
    invented: countOf('isInvented'),
  };
}

/** The baseline: the text before the cursor, healed, and the model's first line as it comes. */
async function healingAlone({ completer, generator }: Engine, { cursor, truth }: Case): Promise<Trial> {
  const { text } = await generator.generate({
    prompt: completer.prompter.promptAt(cursor, completer.prompter.frameAt(cursor, [])),
    maxTokens: MOST_TOKENS.line,
    sampling: completer.options.sampling,
    isComplete: (written) => written.includes('\n'),
  });
  const [first] = text.split('\n');
  return {
    line: first.trim() ? (first + cursor.lineAfter).trim() : undefined,
    truth: (truth + cursor.lineAfter).trim(),
  };
}

/** The trials of each kind of task, by mode. */
type Results = Map<string, Map<string, Trial[]>>;

/** A kind of task, and how an outcome in it is judged. */
interface Tasks<C extends Case> {
  name: string;
  cases: readonly C[];
  judge?: (item: C, trial: Trial) => Trial;
}

async function askOnceRead(editor: BenchEditor, { cursor }: Case): Promise<Outcome> {
  editor.openAt(cursor);
  await editor.idle(new AbortController().signal);
  return editor.suggest();
}

async function measure<C extends Case>(
  engine: Engine,
  other: BenchEditor | undefined,
  { name, cases, judge = (_, trial): Trial => trial }: Tasks<C>,
  results: Results,
  onProgress: Suite['onProgress'],
): Promise<void> {
  const { completer } = engine;
  const hasBaseline = name === 'humaneval' || name === 'repositories';
  const add = (mode: string, trial: Trial): void => {
    const modes = results.get(name) ?? new Map<string, Trial[]>();
    results.set(name, modes.set(mode, [...(modes.get(mode) ?? []), trial]));
  };
  for (const [index, item] of cases.entries()) {
    onProgress?.(`${name}: ${index + 1} of ${cases.length}`);
    if (hasBaseline) add('healing alone', await healingAlone(engine, item));
    const trial = await trialOf(item, await completer.complete(item.cursor, 'automatic'));
    add(hasBaseline ? 'pipeline' : 'automatic', judge(item, trial));
    if (other)
      add(OTHER_RELEASE, { ...judge(item, await trialOf(item, await askOnceRead(other, item))), isDefined: undefined });
  }
}

async function measureFolder(engine: Engine, folder: string, suite: Suite, results: Results): Promise<void> {
  const { completer, workspace } = engine;
  const picking = { count: suite.cursors, extensions: CODE_FILES, hiddenLines: 1 };
  const ends = enterFolder(engine, folder, { ...picking, midLine: true });
  const midLine = casesIn(workspace, folder, picking).flatMap(midLineCases);
  const uses = await firstUses(workspace, folder, suite.cursors);
  const words = wordsIn(workspace, folder);
  const judge = (use: FirstUse, trial: Trial): Trial => ({
    ...trial,
    ...namesIn(use, trial.line, words),
    isDefined: completer.prompter
      .promptAt(use.cursor, completer.prompter.frameAt(use.cursor))
      .segments.some((text) => typeof text === 'string' && text.includes(use.defined.signature)),
  });
  const other = suite.beside ? new BenchEditor(await otherRelease(suite.beside, engine)) : undefined;
  other?.release.setFolders([folder]);
  const run = <C extends Case>(tasks: Tasks<C>): Promise<void> =>
    measure(engine, other, tasks, results, suite.onProgress);
  try {
    await run({ name: 'repositories', cases: ends });
    await run({ name: 'missing spans', cases: midLine.map(({ span }) => span) });
    await run({ name: 'whole lines', cases: midLine.map(({ whole }) => whole) });
    await run({ name: 'imported names', cases: uses.filter(({ members }) => !members), judge });
    await run({ name: 'module members', cases: uses.filter(({ members }) => members), judge });
  } finally {
    await other?.release.end();
  }
}

/** Each kind of task in each mode. The first mode of a kind is the one that the others win and lose against. */
export async function measureQuality(engine: Engine, suite: Suite): Promise<QualityRow[]> {
  const { folders, cursors, humaneval, onProgress } = suite;
  // Whole lines are judged here. The replay judges where they are cut.
  engine.configure({ ...engine.options, minConfidence: 0 });
  const results: Results = new Map();
  const cases = humaneval ? humanEvalCases(humaneval, cursors * folders.length) : [];
  await measure(engine, undefined, { name: 'humaneval', cases }, results, onProgress);
  for (const folder of folders) await measureFolder(engine, folder, suite, results);
  return [...results].flatMap(([tasks, modes]) => {
    const [baselines] = modes.values();
    return [...modes].map(([mode, trials]) => rowOf(tasks, mode, trials, baselines));
  });
}

export function qualityTable(rows: readonly QualityRow[]): string[][] {
  return [
    [
      'tasks',
      'mode',
      'count',
      'shown',
      'exact match',
      'edit similarity',
      'right of those shown',
      'similarity of those',
      'won, lost',
      'syntax errors',
      'defined, named, invented',
    ],
    ...rows.map(({ tasks, mode, count, shown, exact, editSimilarity, shownSimilarity, won, lost, ...row }) => [
      tasks,
      mode,
      String(count),
      String(shown),
      `${exact} (${percent(exact, count)})`,
      editSimilarity.toFixed(3),
      percent(exact, shown),
      shownSimilarity.toFixed(3),
      `${won}, ${lost}`,
      String(row.addedErrors),
      row.named === undefined ? '' : `${row.defined ?? '–'}, ${row.named}, ${row.invented}`,
    ]),
  ];
}
