import { LRUCache } from 'lru-cache';
import { addStats, type Score, type TextGenerator, type TextResult } from '../../completion/generator';
import type { SourceFile } from '../../documents/history/hunks';
import type { Scene } from '../formats/format';
import { type EditModel, rewriteWindow, windowPromptFor, type WindowRewrite } from '../sources/model';
import { type DiffPlace, draftOf, promptFor, type Rewrite, rewriteAt } from './rewrite';

/** What the model can be asked about one place. */
export interface Questions {
  /** The probability of the place's draft. It takes one pass. */
  scoreDraft(): Promise<number | undefined>;
  rewrite(): Promise<Rewrite>;
}

/** Asks the model about the places of one request, and adds up what that costs. */
export class Rewriter {
  /** Undefined until the model is asked. */
  stats: TextResult['stats'] | undefined;

  /** Answers by their question, so that an edit which was prepared costs nothing when it is asked for. */
  static newCache(): LRUCache<string, Score> {
    return new LRUCache({ max: 32 });
  }

  constructor(
    private readonly generator: TextGenerator,
    private readonly cache: LRUCache<string, Score>,
  ) {}

  at(place: DiffPlace, fileAt: (path: string) => SourceFile | undefined, signal?: AbortSignal): Questions {
    const { generator } = this;
    const [prompt, draft] = [promptFor(place, fileAt), draftOf(place)];
    return {
      scoreDraft: async () =>
        (await this.ask(`score ${prompt}${draft}`, () => generator.score(prompt, draft, signal))).probability,
      rewrite: () => this.ask(`write ${prompt}${draft}`, () => rewriteAt(generator, prompt, place, signal)),
    };
  }

  /** Undefined where the scene does not fit the model's prompt. */
  async window(model: EditModel, scene: Scene, signal?: AbortSignal): Promise<WindowRewrite | undefined> {
    const prompt = windowPromptFor(model, scene);
    return prompt && this.ask(JSON.stringify(prompt), () => rewriteWindow(model, prompt, scene.path, signal));
  }

  private async ask<Answer extends Score>(question: string, work: () => Promise<Answer>): Promise<Answer> {
    const answer = (this.cache.get(question) as Answer | undefined) ?? (await work());
    if (answer.finish !== 'cancelled') this.cache.set(question, answer);
    this.stats = this.stats ? addStats(this.stats, answer.stats) : answer.stats;
    return answer;
  }
}
