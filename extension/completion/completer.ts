import type { AllowedName } from '../model/constraint';
import type { Sampling } from '../speculation/sampler';
import { type Cursor, isBlank, linesAbove } from './cursor';
import { loadGrammarsAt } from './fit/code-block';
import { cutText, extentAt, wholeLines } from './fit/extent';
import { isOpenPlace } from './fit/gaps';
import { isDecided, mayOutdent, outdentedLine } from './fit/outdent';
import { isMisfit, weakestStart } from './fit/second-try';
import { closedLines, dropClosersBelow } from './fit/statement';
import { suggestionFrom, tidyText } from './fit/suggestion';
import { addStats, canInfill, type Prompt, type TextGenerator, type TextResult } from './generator';
import { leadingName, upToUnknownName } from './names/allowed-names';
import type { KnownNames } from './names/known-names';
import type { Outcome, Trigger } from './outcome';
import { type Chunk, type Frame, frameAt, linesBelow, MOST_GROWTH, stillFits } from './prompt/frame';
import { cutLongLine, LINE_SHARE } from './prompt/long-line';
import { type Names, promptFor, type Template } from './prompt/template';
import { refusalAt } from './refusals';

export interface CompletionOptions {
  contextTokens: number;
  /** Whether the prompt starts with passages from beyond the lines above the cursor. */
  relatedCode: boolean;
  template: Template;
  maxLines: number;
  /** An automatic suggestion whose first line is less likely than this is not shown. */
  minConfidence: number;
  sampling: Sampling;
}

/** What lies beyond the file. */
export interface WorkspaceContext {
  namesOf(path: string): Names;
  isExcluded(path: string): boolean;
  /** Passages of other files that bear on the cursor, of at most `budget` tokens in all. */
  chunksFor(cursor: Cursor, budget: number, count: (text: string) => number): Chunk[];
  names: Pick<KnownNames, 'learn' | 'signaturesFor' | 'allowedAt'>;
}

/** A suggestion before it is fitted to the rest of its line. */
export interface Completion extends Omit<TextResult, 'tokens'> {
  /** It was broken off after some whole lines, or cancelled before one. */
  isPartial: boolean;
  /** The indentation that its line gets in place of the cursor's. */
  indent?: string;
  /** Where it starts with a name from a known list: the characters after that name, and how sure the name alone is. */
  name?: { followedBy: number; confidence: number };
}

export interface WriteOptions {
  frame?: Frame;
  sampling?: Sampling;
  signal?: AbortSignal;
  onText?: (text: string) => void;
}

export const MOST_TOKENS = { line: 64, block: 256 };
const FURTHER_TRIES = 2;
/** A name that leaves its line unfinished comes alone only if it is likelier than not. */
const SURE_NAME = 0.5;
/** So does a line that leaves the block, since the cursor's depth says otherwise. */
const SURE_OUTDENT = 0.5;
const SECOND_TRY_TEMPERATURE = 0.8;
/** The share of the context size for passages. */
export const CHUNK_SHARE = 0.3;
const SIGNATURE_SHARE = 0.2;
/** Characters above and below the prompt's lines that the context drafter also searches. */
const NEARBY_CHARACTERS = 16_000;
/** The allowed names are drafted as if each stood nearby, after this many characters of the cursor's line. */
const NAME_LEAD = 16;
const MOST_DRAFTED_NAMES = 128;

/** From a cursor to an outcome. Its result depends on the request and the workspace alone. */
export class Completer {
  constructor(
    readonly generator: TextGenerator,
    readonly options: CompletionOptions,
    private readonly context: WorkspaceContext,
  ) {}

  /** The context size in force. A model that holds few tokens gets less, to leave room for growth and for the suggestion. */
  get contextSize(): number {
    return Math.min(this.options.contextTokens, Math.floor(this.generator.contextLength / MOST_GROWTH / 2));
  }

  async complete(cursor: Cursor, trigger: Trigger, signal?: AbortSignal): Promise<Outcome> {
    await loadGrammarsAt(cursor);
    const refusal = this.refusalAt(cursor, trigger);
    if (refusal) return refusal;
    await this.learnNames(cursor, signal);
    if (trigger === 'idle') return this.readAhead(cursor, this.frameAt(cursor), signal);
    return this.present(cursor, trigger, await this.write(cursor, { signal }));
  }

  /** Frames and constraints have only the names that were learnt, so that no keystroke waits for files to be parsed. */
  learnNames(cursor: Cursor, signal?: AbortSignal): Promise<void> {
    return this.context.names.learn(cursor, signal);
  }

  /** Needs `loadGrammarsAt` to tell whether something is missing in the middle of a line. */
  refusalAt(cursor: Cursor, trigger: Trigger): Outcome | undefined {
    return refusalAt(cursor, trigger, (path) => this.context.isExcluded(path));
  }

  frameAt(cursor: Cursor, chunks: readonly Chunk[] = this.chunksFor(cursor), budget = this.contextSize): Frame {
    return frameAt(cursor, budget, canInfill(this.generator), this.count, chunks);
  }

  stillFits(held: Frame, cursor: Cursor): boolean {
    return stillFits(held, this.frameAt(cursor, []), cursor, this.contextSize, this.count);
  }

  promptAt(cursor: Cursor, frame: Frame): Prompt {
    const names = this.context.namesOf(cursor.path);
    return promptFor(...this.fitLine(cursor, frame), names, this.options.template, this.generator);
  }

  /** A frame leaves little room for the cursor's own line. A long one is cut, and gets a small frame. */
  fitLine(cursor: Cursor, frame: Frame): [Cursor, Frame] {
    const { contextSize, count } = this;
    const cut = cutLongLine(cursor, contextSize, count);
    return cut ? [cut, this.frameAt(cursor, [], contextSize * LINE_SHARE)] : [cursor, frame];
  }

  async readAhead(cursor: Cursor, frame: Frame, signal?: AbortSignal): Promise<Outcome> {
    await loadGrammarsAt(cursor);
    const request = { prompt: this.promptAt(cursor, frame), maxTokens: 0, sampling: this.options.sampling };
    const { finish, stats } = await this.generator.generate({ ...request, hints: this.hintsAt(cursor, frame) }, signal);
    return { outcome: finish === 'cancelled' ? 'cancelled' : 'read-ahead', stats };
  }

  /** A text that cannot stand at the cursor is written again, past its weakest token. The stats cover every try. */
  async write(cursor: Cursor, options: WriteOptions): Promise<Completion> {
    const { frame = this.frameAt(cursor), sampling = this.options.sampling } = options;
    const outdented = mayOutdent(cursor) && (await this.writeOutdented(cursor, frame, options.signal));
    if (outdented) return outdented;
    const first = await this.writeOnce(cursor, { ...options, frame }, []);
    const avoid: number[][] = [];
    let { stats } = first;
    let last = first;
    const hasEnded = (): boolean => last.finish !== 'cancelled';
    while (sampling.temperature === 0 && avoid.length < FURTHER_TRIES && hasEnded() && isMisfit(cursor, last.text)) {
      avoid.push(weakestStart(last));
      // A server shows no tokens and cannot avoid any, so it is asked to sample.
      const drawing = last.tokens.length === 0 ? { temperature: SECOND_TRY_TEMPERATURE, seed: avoid.length } : sampling;
      last = await this.writeOnce(cursor, { ...options, frame, sampling: drawing }, [...avoid]);
      stats = addStats(stats, last.stats);
    }
    if (last === first) return first;
    const fits = hasEnded() && !isBlank(last.text) && !isMisfit(cursor, last.text);
    return { ...(fits || last.finish === 'cancelled' ? last : first), stats };
  }

  /** The model writes the line from column 0, which takes a token or two where it stays in the block. */
  private async writeOutdented(cursor: Cursor, frame: Frame, signal?: AbortSignal): Promise<Completion | undefined> {
    const unindented = { ...cursor, lineBefore: '' };
    const result = await this.generator.generate(
      {
        prompt: this.promptAt(unindented, frame),
        maxTokens: MOST_TOKENS.line,
        sampling: this.options.sampling,
        isComplete: (text) => isDecided(cursor, text),
        hints: this.hintsAt(unindented, frame),
      },
      signal,
    );
    const isSure = result.confidence >= SURE_OUTDENT && ['complete', 'stop'].includes(result.finish);
    const line = isSure ? outdentedLine(cursor, tidyText(unindented, result.text)) : undefined;
    return line && { ...result, ...line, isPartial: false };
  }

  private async writeOnce(
    cursor: Cursor,
    { frame, sampling, signal, onText }: WriteOptions & { frame: Frame },
    avoid: readonly number[][],
  ): Promise<Completion & TextResult> {
    await loadGrammarsAt(cursor);
    const extent = extentAt(cursor, this.options.maxLines, canInfill(this.generator));
    const allowedNames = await this.context.names.allowedAt(cursor, signal);
    const result = await this.generator.generate(
      {
        prompt: this.promptAt(cursor, frame),
        maxTokens: extent.mostLines > 1 ? MOST_TOKENS.block : MOST_TOKENS.line,
        sampling: sampling ?? this.options.sampling,
        isComplete: (text) => cutText(cursor, extent, tidyText(cursor, text)) !== undefined,
        onText: onText && ((text): void => onText(tidyText(cursor, text))),
        hints: this.hintsAt(cursor, frame, allowedNames('')),
        allowedNames,
        avoid,
      },
      signal,
    );
    const text = tidyText(cursor, result.text);
    const cut = cutText(cursor, extent, text, result.finish === 'stop');
    const isUseless = result.finish === 'cancelled' && !/\S.*\n/.test(text);
    const kept = upToUnknownName(cut ?? (isUseless ? '' : wholeLines(cursor, extent, text)), allowedNames);
    const final = dropClosersBelow(cursor, closedLines(cursor, kept));
    const name = leadingName(result, allowedNames(''));
    return {
      ...result,
      text: final,
      isPartial: cut === undefined,
      name: name && { followedBy: final.length - name.length, confidence: name.confidence },
    };
  }

  /** Where the line is too unsure to come unasked, the known name that it starts with may still be sure enough. */
  present(cursor: Cursor, trigger: Trigger, completion: Completion): Outcome {
    const { text, name, indent } = completion;
    if (indent !== undefined && text) {
      const line = { ...completion, indent: undefined, text: indent + cursor.lineBefore.trimStart() + text };
      const whole = this.outcomeOf({ ...cursor, lineBefore: '' }, trigger, line);
      return whole.outcome === 'suggested'
        ? { ...whole, replace: { ...whole.replace, before: cursor.lineBefore.length } }
        : whole;
    }
    const outcome = this.outcomeOf(cursor, trigger, completion);
    if (
      outcome.outcome === 'suggested' ||
      trigger !== 'automatic' ||
      !name ||
      text.length <= name.followedBy ||
      name.followedBy < 0
    )
      return outcome;
    const alone = { ...completion, text: text.slice(0, text.length - name.followedBy), confidence: name.confidence };
    const shorter = this.outcomeOf(cursor, trigger, alone, name.confidence < SURE_NAME);
    return shorter.outcome === 'suggested' ? shorter : outcome;
  }

  private outcomeOf(
    cursor: Cursor,
    trigger: Trigger,
    { text, finish, stats, trace, confidence }: Completion,
    isDoubtful = false,
  ): Outcome {
    // Where only a syntax error shows that something is missing, a suggestion that comes unasked has to mend it.
    const mustParse = isDoubtful || (trigger === 'automatic' && !isOpenPlace(cursor));
    const outcome: Outcome =
      finish === 'cancelled' && !text ? { outcome: 'cancelled' } : suggestionFrom(cursor, text, mustParse);
    const isUnsure =
      outcome.outcome === 'suggested' && trigger === 'automatic' && confidence < this.options.minConfidence;
    return { ...(isUnsure ? { outcome: 'unsure' } : outcome), stats, trace, confidence };
  }

  /**
   * A model that cannot infill is shown the lines below the cursor first. It does better with more of this file than with
   * passages of others, so those only fill the room that is left.
   */
  private chunksFor(cursor: Cursor): Chunk[] {
    const { context, count } = this;
    const room = this.contextSize * CHUNK_SHARE;
    if (!this.options.relatedCode) return [];
    const signatures = context.names.signaturesFor(cursor, this.contextSize * SIGNATURE_SHARE, count);
    if (canInfill(this.generator)) return [...context.chunksFor(cursor, room, count), ...signatures];
    const text = linesBelow(cursor, room, count);
    const below = text ? [{ name: context.namesOf(cursor.path).file, text }] : [];
    const hasRoom = this.frameAt(cursor, [...signatures, ...below], this.contextSize - room).start === 0;
    return [...(hasRoom ? context.chunksFor(cursor, room, count) : []), ...signatures, ...below];
  }

  private readonly count = (text: string): number => this.generator.countTokens(text);

  hintsAt(
    cursor: Cursor,
    frame: Frame,
    allowed: readonly AllowedName[] = [],
  ): { path: string; nearby: string[]; deleted: readonly string[] } {
    const above = linesAbove(cursor, 0, frame.start).slice(-NEARBY_CHARACTERS);
    const below = `\n${cursor.below.join('\n')}`.slice(0, NEARBY_CHARACTERS);
    const lead = cursor.lineBefore.slice(-NAME_LEAD);
    const names = allowed.flatMap(({ rests }) => rests.slice(0, MOST_DRAFTED_NAMES)).map((rest) => `${lead}${rest}\n`);
    return { path: cursor.path, nearby: [above, below, cursor.lineAfter, names.join('')], deleted: cursor.deletions };
  }
}
