import { distance } from 'fastest-levenshtein';
import { MOST_TOKENS } from '../completion/completer';
import type { Trigger } from '../completion/outcome';
import type { Engine } from '../engine/engine';
import { type Case, CODE_FILES, humanEvalCases, midLineCases } from './cases';
import { percent, sum } from './report';
import { enterFolder, type Suite } from './suite';

/** A suggestion as the line that it leaves, against the line that the author wrote. Undefined if nothing was shown. */
interface Trial {
  line: string | undefined;
  truth: string;
  confidence?: number;
}

export interface QualityRow {
  tasks: string;
  mode: string;
  count: number;
  shown: number;
  exact: number;
  /** The mean of 1 - edit distance / length. Showing nothing scores 0. */
  editSimilarity: number;
  /** That mean over the suggestions that were shown. */
  shownSimilarity: number;
  /** Cases that only this mode has right, and that only healing alone has. Chance would make the two alike. */
  won: number;
  lost: number;
}

const THRESHOLDS = [0, 0.003, 0.01, 0.03, 0.1, 0.3];

function isRight({ line, truth }: Trial): boolean {
  return line === truth;
}

function similarity({ line = '', truth }: Trial): number {
  return 1 - distance(line, truth) / Math.max(1, line.length, truth.length);
}

/** `baselines` are the same cases, in the same order. */
export function rowOf(tasks: string, mode: string, trials: readonly Trial[], baselines: readonly Trial[]): QualityRow {
  const shown = trials.filter(({ line }) => line !== undefined);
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
  };
}

/** The baseline: the text before the cursor, healed, and the model's first line as it comes. */
async function healingAlone({ completer, generator }: Engine, { cursor, truth }: Case): Promise<Trial> {
  const { text } = await generator.generate({
    prompt: completer.promptAt(cursor, completer.frameAt(cursor, [])),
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

async function pipeline({ completer }: Engine, { cursor, truth }: Case, trigger: Trigger = 'invoke'): Promise<Trial> {
  const outcome = await completer.complete(cursor, trigger);
  const line =
    outcome.outcome === 'suggested'
      ? outcome.insertText.split(/\r?\n/)[0] + cursor.lineAfter.slice(outcome.replace.after)
      : undefined;
  return { line: line?.trim(), truth: (truth + cursor.lineAfter).trim(), confidence: outcome.confidence };
}

/** With the automatic trigger: where a span is missing from a line, and inside a whole one, where nothing should be shown. */
async function measureMidLine(engine: Engine, { folders, cursors, onProgress }: Suite): Promise<QualityRow[]> {
  const trials = { span: [] as Trial[], whole: [] as Trial[] };
  for (const folder of folders) {
    const cases = enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: 1 }).flatMap(
      midLineCases,
    );
    for (const [index, { span, whole }] of cases.entries()) {
      onProgress?.(`in the middle of a line: ${index + 1} of ${cases.length}`);
      trials.span.push(await pipeline(engine, span, 'automatic'));
      trials.whole.push(await pipeline(engine, whole, 'automatic'));
    }
  }
  if (trials.span.length === 0) return [];
  return [
    rowOf('missing spans', 'automatic', trials.span, trials.span),
    rowOf('whole lines', 'automatic', trials.whole, trials.whole),
  ];
}

/** Whole pipeline against token healing alone, on the rest of one line, at the engine's confidence threshold and at others. */
export async function measureQuality(engine: Engine, suite: Suite): Promise<QualityRow[]> {
  const { folders, cursors, humaneval, onProgress } = suite;
  const trials = new Map<string, { baseline: Trial; full: Trial }[]>();
  const measure = async (tasks: string, cases: readonly Case[]): Promise<void> => {
    for (const [index, item] of cases.entries()) {
      onProgress?.(`${tasks}: ${index + 1} of ${cases.length}`);
      trials.set(tasks, [
        ...(trials.get(tasks) ?? []),
        { baseline: await healingAlone(engine, item), full: await pipeline(engine, item) },
      ]);
    }
  };
  if (humaneval) await measure('humaneval', humanEvalCases(humaneval, cursors * folders.length));
  for (const folder of folders) {
    await measure(
      'repositories',
      enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: 1, midLine: true }),
    );
  }
  const own = engine.completer.options.minConfidence;
  const rows = [...trials].flatMap(([tasks, pairs]) => {
    const above = (least: number): Trial[] =>
      pairs.map(({ full }) => ((full.confidence ?? 0) >= least ? full : { ...full, line: undefined }));
    const baselines = pairs.map(({ baseline }) => baseline);
    return [
      rowOf(tasks, 'healing alone', baselines, baselines),
      rowOf(tasks, 'pipeline', above(own), baselines),
      ...THRESHOLDS.filter((least) => least !== own).map((least) =>
        rowOf(tasks, `pipeline, minConfidence ${least}`, above(least), baselines),
      ),
    ];
  });
  return [...rows, ...(await measureMidLine(engine, suite))];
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
    ],
    ...rows.map(({ tasks, mode, count, shown, exact, editSimilarity, shownSimilarity, won, lost }) => [
      tasks,
      mode,
      String(count),
      String(shown),
      `${exact} (${percent(exact, count)})`,
      editSimilarity.toFixed(3),
      percent(exact, shown),
      shownSimilarity.toFixed(3),
      `${won}, ${lost}`,
    ]),
  ];
}
