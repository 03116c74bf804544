import { afterClosers, isOnlyClosers, opensBlock } from '../../syntax/lines';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Completer, Completion } from '../completer';
import { advance, type Cursor } from '../cursor';
import type { Calibration } from '../confidence/calibration';
import { FollowUp } from '../confidence/follow-up';
import { loadGrammarsAt } from '../fit/code-block';
import type { Reach } from '../fit/extent';
import type { Outcome, Suggestion, Trigger } from '../outcome';
import { HeldFrames } from './held-frames';
import { type Origin, originOf, ResultCache, typedOf } from './result-cache';
import type { Turns } from './turns';

export interface TypingOptions {
  /** After this, a block that comes unasked ends with the whole lines that are ready. */
  budgetMs: number;
  /** Whether results are kept and running generations adopted. Only the benchmark switches it off. */
  reuse: boolean;
  calibration: Calibration;
}

export type TypedOutcome = Outcome & {
  /** No generation was started for this request. */
  reused?: boolean;
  /** An earlier answer already carried these `stats`. */
  isRepeat?: boolean;
  alternatives?: Suggestion[];
};

/** `typing-through` starts no work. It only keeps a requested suggestion on show while it is typed. */
export type Asking = 'automatic' | 'invoke' | 'typing-through';

/** A cancelled generation goes on for this long, in case the keystroke that cancelled it has typed its text. */
const ADOPTION_MS = 80;
const ALTERNATIVES = [1, 2, 3].map((seed) => ({ temperature: 0.8, seed }));

interface Running {
  origin: Origin;
  reach: Reach;
  text: string;
  control: AbortController;
  /** Requests that still want it. */
  followers: number;
  done: Promise<Completion>;
}

/** Completion for a person who is typing. It answers from what is already cached or written whenever it can. */
export class Typing {
  private readonly results = new ResultCache();
  private readonly frames: HeldFrames;
  private readonly followUp: FollowUp;
  private readonly delivered = new WeakSet<object>();
  private running: Running | undefined;
  /** The last suggestion that was invoked, or that came in the middle of a line. No rule hides it while it is typed. */
  private requested: { codeAfter: string; results: ResultCache } | undefined;

  constructor(
    private readonly completer: Completer,
    private readonly turns: Turns,
    private readonly options: TypingOptions,
  ) {
    this.frames = new HeldFrames(completer.prompter);
    this.followUp = new FollowUp(options.calibration);
  }

  /** The model starts after `delayMs`, unless the next keystroke comes first. What needs no model comes at once. */
  async complete(cursor: Cursor, trigger: Asking, delayMs: number, signal: AbortSignal): Promise<TypedOutcome> {
    await loadGrammarsAt(cursor);
    const { completer, running } = this;
    this.followUp.onCursor(cursor);
    if (trigger === 'invoke')
      this.requested = { codeAfter: afterClosers(cursor.lineAfter), results: new ResultCache() };
    const rest = trigger !== 'invoke' && this.restOfRequested(cursor);
    if (rest) return { ...completer.present(cursor, 'invoke', rest), reused: true, isRepeat: true };
    if (trigger !== 'invoke') this.requested = undefined;
    if (trigger === 'typing-through') return { outcome: 'empty' };
    const refusal = completer.refusalAt(cursor, trigger);
    if (refusal) return refusal;
    const reach = completer.reachOf(trigger);
    const isAdoptable =
      this.options.reuse && running?.reach === reach && typedOf(running.text, running.origin, cursor) !== undefined;
    if (isAdoptable && !running.control.signal.aborted) await this.follow(running, signal);
    if (signal.aborted) return { outcome: 'cancelled' };
    const known = this.known(cursor, reach);
    const seen = trigger === 'invoke' ? (known ?? this.known(cursor, completer.reachOf('automatic'))) : undefined;
    const completion = known ?? (await this.writeAfter(delayMs, cursor, reach, signal));
    if (!completion) return { outcome: 'cancelled' };
    const outcome = { ...this.deliver(cursor, trigger, completion), ...(known && { reused: true }) };
    if (seen?.text !== completion.text) return outcome;
    // The user asks for what they have seen already, so they want others.
    const others = await this.alternatives(cursor, outcome, signal);
    if (outcome.outcome === 'suggested' || others.length === 0) return { ...outcome, alternatives: others };
    return { outcome: 'suggested', ...others[0], alternatives: others.slice(1) };
  }

  /** Prefills the frame of the full context size, and takes it up once it is whole. */
  async readAhead(cursor: Cursor, request: AbortSignal): Promise<Outcome> {
    const { completer } = this;
    return (
      completer.refusalAt(cursor, 'idle') ??
      this.turns.take(async (turn): Promise<Outcome> => {
        const signal = AbortSignal.any([turn, request]);
        await completer.learnNames(cursor, signal);
        if (signal.aborted) return { outcome: 'cancelled' };
        const frame = this.frames.plan(cursor);
        const outcome = await completer.readAhead(cursor, frame, signal);
        if (this.frames.offer(cursor, frame)) this.results.dropSilent();
        return outcome;
      })
    );
  }

  /** Writes the suggestion that will be wanted once the one on show is accepted. Any other work for the model ends it. */
  async writeNext(cursor: Cursor): Promise<void> {
    const { completer } = this;
    const reach = completer.reachOf('automatic');
    const shown = this.known(cursor, reach);
    const outcome = shown && completer.present(cursor, 'automatic', shown);
    if (outcome?.outcome !== 'suggested' || outcome.replace.before > 0) return;
    const next = advance(cursor, outcome.insertText.replaceAll('\r', ''), outcome.replace.after);
    const isUnderWay = this.running && typedOf('', this.running.origin, next) !== undefined;
    if (isUnderWay) await this.running!.done;
    else if (!this.known(next, reach) && !completer.refusalAt(next, 'automatic')) await this.start(next, reach).done;
  }

  private async writeAfter(
    delayMs: number,
    cursor: Cursor,
    reach: Reach,
    signal: AbortSignal,
  ): Promise<Completion | undefined> {
    this.turns.interrupt();
    if (delayMs > 0) await sleep(delayMs, undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return undefined;
    this.turns.interrupt();
    return this.follow(this.start(cursor, reach), signal);
  }

  private deliver(cursor: Cursor, trigger: Trigger, completion: Completion): TypedOutcome {
    const { text, indent, stats, reach, probability } = completion;
    const isRepeat = this.delivered.has(stats);
    this.delivered.add(stats);
    const outcome = this.completer.present(cursor, trigger, completion);
    // Taking a line with an indentation of its own changes the text before the cursor, so only its misses would be seen.
    const isFollowedUp =
      reach === 'sure' &&
      indent === undefined &&
      !isRepeat &&
      outcome.outcome === 'suggested' &&
      isOnlyClosers(cursor.lineAfter);
    if (isFollowedUp) this.followUp.onShown(cursor, text, probability!);
    const isMidLine = outcome.outcome === 'suggested' && !isOnlyClosers(cursor.lineAfter);
    if (isMidLine) this.requested ??= { codeAfter: afterClosers(cursor.lineAfter), results: new ResultCache() };
    if (trigger === 'invoke' || isMidLine) this.requested?.results.add(originOf(cursor), completion);
    return { ...outcome, isRepeat, confidence: probability && this.options.calibration.chanceOf(probability) };
  }

  private restOfRequested(cursor: Cursor): Completion | undefined {
    const { requested } = this;
    if (requested?.codeAfter !== afterClosers(cursor.lineAfter)) return undefined;
    return requested.results.find(cursor, ({ text }) => text !== '');
  }

  private known(cursor: Cursor, reach: Reach): Completion | undefined {
    if (!this.options.reuse || !isOnlyClosers(cursor.lineAfter)) return undefined;
    // More may follow a text that was typed to its end.
    const isUsedUp = ({ text, isPartial }: Completion): boolean =>
      text === '' && (isPartial || reach !== 'whole' || opensBlock(cursor.lineBefore));
    return this.results.find(cursor, (rest, typed) => rest.reach === reach && !(typed && isUsedUp(rest)));
  }

  private start(cursor: Cursor, reach: Reach): Running {
    const control = new AbortController();
    const origin = originOf(cursor);
    const done = this.turns.take(async (signal) => {
      const startMs = performance.now();
      const onText = (text: string): void => {
        running.text = text;
        const isLate = reach !== 'requested' && performance.now() - startMs > this.options.budgetMs;
        if (isLate && /\S.*\n/.test(text)) control.abort();
      };
      const completion = await this.completer.write(cursor, {
        reach,
        leastProbability: this.options.calibration.probabilityFor(this.completer.options.minConfidence),
        frame: this.frames.frameFor(cursor, reach === 'requested'),
        signal,
        onText,
      });
      if (completion.text || completion.finish !== 'cancelled') this.results.add(origin, completion);
      return completion;
    }, control);
    const running: Running = { origin, reach, text: '', control, followers: 0, done };
    const forget = (): void => void (this.running === running && (this.running = undefined));
    done.then(forget, forget);
    return (this.running = running);
  }

  /** Waits for a generation, or for `signal`. A generation that nobody waits for is stopped. */
  private follow(running: Running, signal: AbortSignal): Promise<Completion | undefined> {
    running.followers++;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        running.followers--;
        setTimeout(() => running.followers === 0 && running.control.abort(), this.options.reuse ? ADOPTION_MS : 0);
        resolve(undefined);
      };
      if (signal.aborted) leave();
      else signal.addEventListener('abort', leave, { once: true });
      running.done.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
    });
  }

  private async alternatives(cursor: Cursor, first: Outcome, request: AbortSignal): Promise<Suggestion[]> {
    const { completer } = this;
    this.turns.interrupt();
    const found = new Map<string, Suggestion>();
    const deadline = AbortSignal.timeout(Math.ceil(this.options.budgetMs));
    for (const sampling of ALTERNATIVES) {
      const completion = await this.turns.take((turn) =>
        completer.write(cursor, {
          reach: 'requested',
          frame: this.frames.frameFor(cursor),
          sampling,
          signal: AbortSignal.any([turn, request, deadline]),
        }),
      );
      if (completion.finish === 'cancelled') break;
      const outcome = completer.present(cursor, 'invoke', completion);
      if (outcome.outcome !== 'suggested') continue;
      found.set(outcome.insertText, { insertText: outcome.insertText, replace: outcome.replace });
      this.requested?.results.addLast(originOf(cursor), completion);
    }
    if (first.outcome === 'suggested') found.delete(first.insertText);
    return [...found.values()];
  }
}
