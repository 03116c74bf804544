import { type ModelOptions, OnnxModel } from '../runtime/model';
import type { ModelDrafter } from '../speculation/drafter';
import { ModelRunner, type RunnerOptions } from '../speculation/model-runner';
import type { DrafterDescriptor } from './descriptor';

/** A small model with the target's tokenizer and a cache of its own. It is in memory only while awake. */
class DraftModel implements ModelDrafter {
  readonly name = 'model';
  runner: ModelRunner | undefined;
  loadMs = 0;
  private waking: Promise<ModelRunner> | undefined;
  private loaded: OnnxModel | undefined;

  constructor(
    private readonly folder: string,
    private readonly options: ModelOptions & RunnerOptions,
  ) {}

  wake(): Promise<ModelRunner> {
    if (this.runner) return Promise.resolve(this.runner);
    return (this.waking ??= this.load().finally(() => (this.waking = undefined)));
  }

  async sleep(): Promise<void> {
    const { loaded } = this;
    this.runner = this.loaded = undefined;
    await loaded?.release();
  }

  private async load(): Promise<ModelRunner> {
    const startMs = performance.now();
    this.loaded ??= await OnnxModel.load(this.folder, { ...this.options, isDraft: true });
    const runner = ModelRunner.withPrefixCache(this.loaded, this.options);
    await runner.warmUp();
    this.loadMs = performance.now() - startMs;
    return (this.runner = runner);
  }
}

export const model: DrafterDescriptor = {
  name: 'model',
  rank: 40,
  summary: 'Runs a small model with the same tokenizer',
  needs: 'a draft model, and its memory',
  colour: 'purple',
  load({ draftModel }) {
    if ('absence' in draftModel) return draftModel;
    const drafter = new DraftModel(draftModel.folder, draftModel.options);
    return { create: () => drafter, release: () => drafter.sleep() };
  },
};
