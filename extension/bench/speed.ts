import { LOOP_IN_LINE, repeatedLines } from '../completion/fit/loops';
import type { TextRequest, TextResult } from '../completion/generator';
import { hintsAt } from '../completion/prompt/hints';
import { DRAFTERS } from '../drafters/ranked';
import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { usesDrafter } from '../protocol/drafters';
import type { Options } from '../protocol/options';
import type { Speculator } from '../speculation/drafter';
import type { Case } from './cases';

export interface Workload {
  /** What is written, in plain words. */
  about: string;
  maxTokens: number;
  isLine?: boolean;
  temperature?: number;
  /** The prompt has not been read ahead. */
  isCold?: boolean;
  /** Each drafter is also measured alone. Otherwise only plain decoding and all together are. */
  everyMode?: boolean;
  /** A request counts only if this share of plain decoding's tokens continue a match in the context. */
  leastMatched?: number;
}

export const WORKLOADS = {
  lines: { about: 'the rest of a line', maxTokens: 48, isLine: true, everyMode: true },
  blocks: { about: 'several lines', maxTokens: 40, everyMode: true },
  editing: { about: 'code that is written again', maxTokens: 40, leastMatched: 0.95 },
  data: { about: 'data files, such as JSON', maxTokens: 40 },
  humaneval: { about: 'lines of HumanEval tasks', maxTokens: 48, isLine: true },
  prose: { about: 'sentences', maxTokens: 40 },
  hot: { about: 'code picked more at random than usual', maxTokens: 24, temperature: 1.2 },
  short: { about: 'only three tokens', maxTokens: 3 },
  cold: { about: 'the first suggestion in a file not yet read', maxTokens: 12, isCold: true },
} satisfies Record<string, Workload>;
export type WorkloadName = keyof typeof WORKLOADS;

export interface Run {
  workload: WorkloadName;
  mode: string;
  result: TextResult;
  requestMs: number;
  firstTokenMs: number;
  /** Whether the tokens are those of plain decoding. */
  isEqual: boolean;
}

export const PLAIN = 'plain';
export const ALL = 'all';

/** Where a text starts to repeat itself, if it does. Drafts of a loop are all accepted, which would flatter the figures. */
export function loopStart(text: string): number | undefined {
  const lines = text.split('\n');
  for (let count = 2; count < lines.length; count++) {
    const repeated = lines[count - 1].trim() ? repeatedLines(lines.slice(0, count)) : 0;
    if (repeated > 0) return lines.slice(0, count - repeated).join('\n').length;
  }
  const inLine = LOOP_IN_LINE.exec(text);
  return inLine ? inLine.index + inLine[1].length : undefined;
}

/** The share of the last `count` tokens that have followed the same two tokens before. */
export function matchedShare(tokens: readonly number[], count: number): number {
  const triples = tokens.map((_, end) => tokens.slice(Math.max(0, end - 2), end + 1).join());
  const start = tokens.length - count;
  return triples.filter((triple, at) => at >= start && triples.indexOf(triple) < at).length / Math.max(1, count);
}

function idsOf({ result }: Run): string {
  return result.tokens.map(({ id }) => id).join();
}

/** Runs the same requests through plain decoding, each drafter and all of them, in turns, on one engine. */
export class SpeedBench {
  readonly runs: Run[] = [];
  readonly prefill = { tokens: 0, ms: 0 };
  private readonly modes = new Map<string, Options>();
  /** A speculator for each workload and mode, so that none has seen the answer to a request before. */
  private readonly speculators = new Map<string, Speculator>();

  constructor(
    private readonly engine: Engine,
    modes?: readonly string[],
  ) {
    const add = (mode: string, changes: Partial<Options>): void => {
      if (mode === PLAIN || (modes?.includes(mode) ?? true)) this.modes.set(mode, { ...engine.options, ...changes });
    };
    add(PLAIN, { drafters: [] });
    const awaitsIndex = (name: string): boolean =>
      DRAFTERS.some((drafter) => drafter.name === name && drafter.usesIndex);
    const present = engine
      .drafterStates()
      .flatMap(({ name, state }) =>
        usesDrafter(engine.options, name) && (state !== 'absent' || awaitsIndex(name)) ? [name] : [],
      );
    for (const name of present) add(name, { drafters: [name] });
    add(ALL, {});
    // What a drafter adds shows against all the others. These are measured only when asked for.
    for (const name of present.filter((known) => modes?.includes(`without-${known}`)))
      add(`without-${name}`, { drafters: present.filter((kept) => kept !== name) });
    add('branches', { draftBranches: true });
    add('chains', { draftBranches: false });
    const unknown = modes?.find((mode) => !this.modes.has(mode));
    if (unknown)
      throw new InputError(
        `There is no mode "${unknown}". Use all, branches, chains, one of the drafters at hand (${present.join(', ')}), or without-DRAFTER.`,
      );
  }

  /** Gives the request as it was run, which is shorter than the workload's where the output fell into a loop. */
  async measure(name: WorkloadName, { cursor }: Case): Promise<TextRequest> {
    const workload: Workload = WORKLOADS[name];
    const { completer } = this.engine;
    const frame = completer.prompter.frameAt(cursor);
    const request: TextRequest = {
      prompt: completer.prompter.promptAt(cursor, frame),
      maxTokens: workload.maxTokens,
      sampling: { temperature: workload.temperature ?? 0, seed: cursor.line },
      isComplete: workload.isLine ? (text): boolean => text.includes('\n') : undefined,
      hints: hintsAt(cursor, frame),
    };
    let plain = await this.run(name, PLAIN, request);
    const loop = loopStart(plain.result.text);
    if (loop !== undefined) {
      request.maxTokens = Math.max(1, this.engine.generator.countTokens(plain.result.text.slice(0, loop)));
      plain = await this.run(name, PLAIN, request);
    }
    if (workload.leastMatched) {
      const text =
        request.prompt.segments.filter((segment) => typeof segment === 'string').join('') + plain.result.text;
      if (matchedShare(this.engine.models.tokenizer.encode(text), plain.result.tokens.length) < workload.leastMatched)
        return request;
    }
    const modes = [...this.modes.keys()].filter((mode) => mode === ALL || (workload.everyMode && mode !== PLAIN));
    const first =
      this.runs.filter((run) => run.workload === name && run.mode === PLAIN).length % Math.max(1, modes.length);
    this.runs.push(plain);
    for (const mode of [...modes.slice(first), ...modes.slice(0, first)]) {
      const run = await this.run(name, mode, request);
      this.runs.push({ ...run, isEqual: idsOf(run) === idsOf(plain) });
    }
    return request;
  }

  private async run(name: WorkloadName, mode: string, request: TextRequest): Promise<Run> {
    const { generator } = this.engine;
    const speculator = this.speculators.get(`${name} ${mode}`) ?? this.engine.speculatorFor(this.modes.get(mode)!);
    this.speculators.set(`${name} ${mode}`, (generator.speculator = speculator));
    if ((WORKLOADS[name] as Workload).isCold) {
      this.engine.clearCaches();
    } else {
      const { stats } = await generator.prefill(request.prompt);
      if (mode === PLAIN) {
        this.prefill.tokens += stats.promptTokens - stats.reusedTokens;
        this.prefill.ms += stats.prefillMs;
      }
    }
    const startMs = performance.now();
    let firstTokenMs: number | undefined;
    const result = await generator.generate({
      ...request,
      onText: () => void (firstTokenMs ??= performance.now() - startMs),
    });
    const requestMs = performance.now() - startMs;
    return { workload: name, mode, result, requestMs, firstTokenMs: firstTokenMs ?? requestMs, isEqual: true };
  }
}
