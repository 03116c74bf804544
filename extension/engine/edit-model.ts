// The model that `editModel` names, beside the target. It always runs on the CPU, with no draft model.
import { EDIT_MODEL_TOKENS } from '../edits/sources/model';
import { readStoredModel, type StoredModel } from '../model/stored-model';
import { loadOnDevice } from '../runtime/device';
import type { ModelOptions } from '../runtime/model';
import { WIDEST_DRAFT } from '../speculation/controller/controller';
import { ModelRunner } from '../speculation/model-runner';
import { Scheduler } from '../speculation/scheduler';

export const EDIT_CACHE_TOKENS = EDIT_MODEL_TOKENS.prompt + EDIT_MODEL_TOKENS.answer + WIDEST_DRAFT;

export interface LoadedEditModel extends StoredModel {
  scheduler: Scheduler;
  release(): Promise<void>;
}

export async function loadEditModel(folder: string, running: ModelOptions): Promise<LoadedEditModel> {
  const stored = readStoredModel(folder);
  const { model } = await loadOnDevice(folder, 'cpu', { ...running, cachedTokens: EDIT_CACHE_TOKENS });
  const runner = ModelRunner.withPrefixCache(model, { sequences: 1 });
  await runner.warmUp().catch(async (error: unknown) => {
    await model.release();
    throw error;
  });
  return { ...stored, scheduler: new Scheduler(runner), release: () => model.release() };
}
