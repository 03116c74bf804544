import type { Sampling } from '../speculation/sampler';
import { surePiece } from './confidence/sure-piece';
import { type Cursor, isBlank } from './cursor';
import { loadGrammarsAt } from './fit/code-block';
import { cutText, extentAt, type Reach, wholeLines } from './fit/extent';
import { isOpenPlace } from './fit/gaps';
import { isDecided, mayOutdent, outdentedLine } from './fit/outdent';
import { isMisfit, weakestStart } from './fit/second-try';
import { closedLines, dropClosersBelow } from './fit/statement';
import { type Piece, suggestionFrom, tidyText } from './fit/suggestion';
import { addStats, probabilityUpTo, type TextGenerator, type TextRequest, type TextResult } from './generator';
import { upToUnknownName } from './names/allowed-names';
import type { Outcome, Trigger } from './outcome';
import type { Frame } from './prompt/frame';
import { hintsAt } from './prompt/hints';
import { Prompter, type PromptOptions, type WorkspaceContext } from './prompt/prompter';
import { refusalAt } from './refusals';

export interface CompletionOptions extends PromptOptions {
  maxLines: number;
  /** An automatic suggestion ends where its chance of being right falls below this. */
  minConfidence: number;
  suggestInComments: boolean;
  sampling: Sampling;
}

/** A suggestion before it is fitted to the rest of its line. */
export interface Completion extends TextResult, Piece {
  reach: Reach;
  /** The model was stopped before the suggestion's extent ended, so more may follow its text. */
  isPartial: boolean;
  /** There is no text, because the model was sure of too little of what it wrote. */
  isUnsure?: boolean;
  /** The model's probability for the text, or without one for all that it wrote. */
  probability?: number;
  /** The indentation that its line gets in place of the cursor's. */
  indent?: string;
}

export interface WriteOptions {
  reach: Reach;
  /** Where a `sure` text is cut. By default the model's probabilities are taken at their word. */
  leastProbability?: number;
  frame?: Frame;
  sampling?: Sampling;
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

type Attempt = WriteOptions & Required<Pick<WriteOptions, 'leastProbability' | 'frame' | 'sampling'>>;

export const MOST_TOKENS = { line: 64, block: 256 };
const FURTHER_TRIES = 2;
/** A line that leaves the block comes only if it is likelier than not, since the cursor's depth says otherwise. */
const SURE_OUTDENT = 0.5;
const SECOND_TRY_TEMPERATURE = 0.8;

/** From a cursor to an outcome. Its result depends on the request and the workspace alone. */
export class Completer {
  readonly prompter: Prompter;

  constructor(
    readonly generator: TextGenerator,
    readonly options: CompletionOptions,
    private readonly context: WorkspaceContext,
  ) {
    this.prompter = new Prompter(generator, options, context);
  }

  async complete(cursor: Cursor, trigger: Trigger, signal?: AbortSignal): Promise<Outcome> {
    await loadGrammarsAt(cursor);
    const refusal = this.refusalAt(cursor, trigger);
    if (refusal) return refusal;
    await this.learnNames(cursor, signal);
    if (trigger === 'idle') return this.readAhead(cursor, this.prompter.frameAt(cursor), signal);
    return this.present(cursor, trigger, await this.write(cursor, { reach: this.reachOf(trigger), signal }));
  }

  reachOf(trigger: Trigger): Reach {
    if (trigger === 'invoke') return 'requested';
    return this.options.minConfidence > 0 && this.generator.givesProbabilities ? 'sure' : 'whole';
  }

  /** Frames and constraints have only the names that were learnt, so that no keystroke waits for files to be parsed. */
  learnNames(cursor: Cursor, signal?: AbortSignal): Promise<void> {
    return this.context.names.learn(cursor, signal);
  }

  /** Needs `loadGrammarsAt` to tell whether something is missing in the middle of a line. */
  refusalAt(cursor: Cursor, trigger: Trigger): Outcome | undefined {
    return refusalAt(cursor, trigger, (path) => this.context.isExcluded(path), this.options.suggestInComments);
  }

  async readAhead(cursor: Cursor, frame: Frame, signal?: AbortSignal): Promise<Outcome> {
    await loadGrammarsAt(cursor);
    const { finish, stats } = await this.generator.prefill(this.prompter.promptAt(cursor, frame), signal);
    return { outcome: finish === 'cancelled' ? 'cancelled' : 'read-ahead', stats };
  }

  async write(cursor: Cursor, options: WriteOptions): Promise<Completion> {
    const { reach, frame = this.prompter.frameAt(cursor), sampling = this.options.sampling } = options;
    const leastProbability = reach === 'sure' ? (options.leastProbability ?? this.options.minConfidence) : 0;
    const attempt = { ...options, frame, sampling, leastProbability };
    const outdented = mayOutdent(cursor) && (await this.writeOutdented(cursor, attempt));
    if (outdented) return outdented;
    const first = await this.writeOnce(cursor, attempt, []);
    return first.reach === 'sure' || sampling.temperature > 0 ? first : this.mend(cursor, attempt, first);
  }

  present(cursor: Cursor, trigger: Trigger, completion: Completion): Outcome {
    const { text, indent, finish, stats, trace, probability: confidence } = completion;
    if (indent !== undefined && text) {
      const line = { ...completion, indent: undefined, text: indent + cursor.lineBefore.trimStart() + text };
      const whole = this.present({ ...cursor, lineBefore: '' }, trigger, line);
      return whole.outcome === 'suggested'
        ? { ...whole, replace: { ...whole.replace, before: cursor.lineBefore.length } }
        : whole;
    }
    if (completion.isUnsure) return { outcome: 'unsure', stats, trace, confidence };
    if (finish === 'cancelled' && !text) return { outcome: 'cancelled', stats, trace, confidence };
    // Where only a syntax error shows that something is missing, a suggestion that comes unasked has to mend it.
    const mustParse = trigger === 'automatic' && !isOpenPlace(cursor);
    return { ...suggestionFrom(cursor, completion, mustParse), stats, trace, confidence };
  }

  /** A text that cannot stand at the cursor is written again, past its weakest token. The stats cover every try. */
  private async mend(cursor: Cursor, attempt: Attempt, first: Completion): Promise<Completion> {
    const avoid: number[][] = [];
    let [last, { stats }] = [first, first];
    const hasEnded = (): boolean => last.finish !== 'cancelled';
    while (avoid.length < FURTHER_TRIES && hasEnded() && isMisfit(cursor, last.text)) {
      avoid.push(weakestStart(last));
      // A server cannot avoid any tokens, so it is asked to sample.
      const isServed = avoid.at(-1)!.length === 0;
      const sampling = isServed ? { temperature: SECOND_TRY_TEMPERATURE, seed: avoid.length } : attempt.sampling;
      last = await this.writeOnce(cursor, { ...attempt, sampling }, [...avoid]);
      stats = addStats(stats, last.stats);
    }
    if (last === first) return first;
    const fits = hasEnded() && !isBlank(last.text) && !isMisfit(cursor, last.text);
    return { ...(fits || last.finish === 'cancelled' ? last : first), stats };
  }

  /** The model writes the line from column 0, which takes a token or two where it stays in the block. */
  private async writeOutdented(cursor: Cursor, attempt: Attempt): Promise<Completion | undefined> {
    const unindented = { ...cursor, lineBefore: '' };
    const leastProbability = Math.max(SURE_OUTDENT, attempt.leastProbability);
    const request = {
      ...this.requestAt(unindented, { ...attempt, leastProbability }),
      maxTokens: MOST_TOKENS.line,
      isComplete: (text: string) => isDecided(cursor, text),
    };
    const result = await this.generator.generate(request, attempt.signal);
    const probability = probabilityUpTo(result.tokens);
    const isSure = (probability ?? 1) >= leastProbability && ['complete', 'stop'].includes(result.finish);
    const line = isSure ? outdentedLine(cursor, tidyText(unindented, result.text)) : undefined;
    return line && { ...result, ...line, reach: attempt.reach, isPartial: false, probability };
  }

  private async writeOnce(cursor: Cursor, attempt: Attempt, avoid: readonly number[][]): Promise<Completion> {
    const { signal, onText } = attempt;
    await loadGrammarsAt(cursor);
    const extent = extentAt(cursor, this.options.maxLines, attempt.reach);
    const allowedNames = await this.context.names.allowedAt(cursor, signal);
    const request: TextRequest = {
      ...this.requestAt(cursor, attempt),
      maxTokens: extent.mostLines > 1 || extent.further?.isRequested ? MOST_TOKENS.block : MOST_TOKENS.line,
      isComplete: (text) => cutText(cursor, extent, tidyText(cursor, text)) !== undefined,
      onText: onText && ((text): void => onText(tidyText(cursor, text))),
      hints: hintsAt(cursor, attempt.frame, allowedNames('')),
      allowedNames,
      avoid,
    };
    const result = await this.generator.generate(request, signal);
    const isUseless = result.finish === 'cancelled' && !/\S.*\n/.test(result.text);
    const text = isUseless ? '' : tidyText(cursor, result.text);
    // A server may turn out to give no probabilities.
    const reach = attempt.reach === 'sure' && !this.generator.givesProbabilities ? 'whole' : attempt.reach;
    if (reach === 'sure') {
      const isKnown = (start: string): boolean => upToUnknownName(start, allowedNames) === start;
      const piece = isUseless ? undefined : surePiece(cursor, extent, result, attempt.leastProbability, isKnown);
      const probability = piece?.probability ?? probabilityUpTo(result.tokens);
      const isUnsure = !piece && !isBlank(cutText(cursor, extent, text, true)!);
      return { ...result, text: '', ...piece, reach, isPartial: true, isUnsure, probability };
    }
    const wholeExtent = reach === attempt.reach ? extent : extentAt(cursor, this.options.maxLines, reach);
    const cut = cutText(cursor, wholeExtent, text, result.finish === 'stop');
    const kept = upToUnknownName(cut ?? wholeLines(cursor, wholeExtent, text), allowedNames);
    return {
      ...result,
      text: dropClosersBelow(cursor, closedLines(cursor, kept)),
      reach,
      isPartial: cut === undefined,
      probability: probabilityUpTo(result.tokens, kept ? result.text.length - (text.length - kept.length) : undefined),
    };
  }

  private requestAt(cursor: Cursor, { frame, sampling, leastProbability }: Attempt): Omit<TextRequest, 'maxTokens'> {
    return {
      prompt: this.prompter.promptAt(cursor, frame),
      sampling,
      leastProbability,
      hints: hintsAt(cursor, frame),
    };
  }
}
