import { messageOf } from '../../errors';
import { extend, type Logits, type Part, type Pass, sharedPrefixLength } from '../../speculation/model';
import type { CachedSequence } from '../cached-sequence';
import type { OnnxModel } from '../model';

/** A sequence of the CPU's model, and its last pass. */
interface Twin {
  sequence: CachedSequence;
  pass?: Pass;
}

/** The rows of the pass that spell the start of `tokens`. */
function pathAlong({ tokens: passTokens, parents }: Pass, tokens: readonly number[]): number[] {
  const path: number[] = [];
  for (const token of tokens) {
    const row = passTokens.findIndex((candidate, at) => candidate === token && parents[at] === (path.at(-1) ?? -1));
    if (row < 0) break;
    path.push(row);
  }
  return path;
}

/** The CPU, for a model whose GPU has failed. Each sequence gets a twin there, which is brought up to its tokens before a pass. */
export class StandIn {
  /** Why it has taken over, once it has. */
  cause: string | undefined;
  private model: Promise<OnnxModel> | undefined;
  private readonly twins = new WeakMap<CachedSequence, Twin>();

  constructor(
    private readonly load: () => Promise<OnnxModel>,
    private readonly onRelease: () => void,
  ) {}

  takeOver(error: unknown): void {
    this.cause = messageOf(error).split('\n')[0].slice(-160);
  }

  async pass(
    { sequence, pass }: Part<CachedSequence>,
    signal?: AbortSignal,
    skipped?: ReadonlySet<string>,
  ): Promise<Logits[]> {
    const model = await (this.model ??= this.load());
    const twin = this.twins.get(sequence) ?? { sequence: model.createSequence() };
    this.twins.set(sequence, twin);
    const { tokens } = sequence;
    const shared = sharedPrefixLength(twin.sequence.tokens, tokens);
    const goesOn = twin.pass !== undefined && shared === twin.sequence.tokens.length;
    const isWithinPass = goesOn && shared === tokens.length;
    const last = twin.pass;
    twin.pass = undefined;
    if (!isWithinPass) {
      if (goesOn) twin.sequence.keep(pathAlong(last!, tokens.slice(shared)));
      else twin.sequence.truncate(shared);
      const missing = tokens.slice(twin.sequence.tokens.length);
      if (missing.length > 0) await extend(model, twin.sequence, missing, 0, signal);
    }
    sequence.beginPass({ ...pass, known: 0 });
    const logits = await model.pass(twin.sequence, isWithinPass ? pass : { ...pass, known: 0 }, signal, skipped);
    sequence.endPass(pass);
    twin.pass = pass;
    return logits;
  }

  async release(): Promise<void> {
    this.onRelease();
    await (await this.model?.catch(() => undefined))?.release();
  }
}
