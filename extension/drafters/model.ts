import type { ModelDrafter } from '../speculation/drafter';
import type { LanguageModel } from '../speculation/model';
import { Reader, type ReaderOptions } from '../speculation/reader';

export type ReleasableModel = LanguageModel & { release(): Promise<void> };

/** A small model with the target's tokenizer and a cache of its own. It is in memory only while awake. */
export class DraftModel implements ModelDrafter {
  readonly name = 'model';
  reader: Reader | undefined;
  loadMs = 0;
  private model: ReleasableModel | undefined;

  constructor(
    private readonly load: () => Promise<ReleasableModel>,
    private readonly options: ReaderOptions,
  ) {}

  async wake(): Promise<Reader> {
    if (this.reader) return this.reader;
    const startMs = performance.now();
    this.model ??= await this.load();
    const reader = new Reader(this.model, this.options);
    await reader.warmUp();
    this.loadMs = performance.now() - startMs;
    return (this.reader = reader);
  }

  async sleep(): Promise<void> {
    const { model } = this;
    this.reader = this.model = undefined;
    await model?.release();
  }
}
