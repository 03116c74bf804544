import { LRUCache } from 'lru-cache';
import { addStats, type TextGenerator, type TextResult } from '../../completion/generator';
import type { SourceFile } from '../../documents/history/hunks';
import { type DiffPlace, promptFor, type Rewrite, rewriteAt } from './rewrite';

/** With `isForced` the model only scores the place's draft. */
export type AskModel = (isForced: boolean) => Promise<Rewrite>;

/** Asks the model about the places of one request, and adds up what that costs. */
export class Rewriter {
  /** Undefined until the model is asked. */
  stats: TextResult['stats'] | undefined;

  /** Rewrites by their prompt and draft, so that an edit which was prepared costs nothing when it is asked for. */
  static newCache(): LRUCache<string, Rewrite> {
    return new LRUCache({ max: 32 });
  }

  constructor(
    private readonly generator: TextGenerator,
    private readonly cache: LRUCache<string, Rewrite>,
  ) {}

  at(place: DiffPlace, fileAt: (path: string) => SourceFile | undefined, signal?: AbortSignal): AskModel {
    const prompt = promptFor(place, ({ path, line }) => fileAt(path)?.lines[line - 1]);
    return async (isForced) => {
      const key = JSON.stringify([prompt, place.newLines, isForced]);
      const rewrite = this.cache.get(key) ?? (await rewriteAt(this.generator, prompt, place, isForced, signal));
      if (rewrite.finish !== 'cancelled') this.cache.set(key, rewrite);
      this.stats = this.stats ? addStats(this.stats, rewrite.stats) : rewrite.stats;
      return rewrite;
    };
  }
}
