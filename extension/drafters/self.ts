import type { ModelDrafter } from '../speculation/drafter';
import type { LanguageModel } from '../speculation/model';
import { Reader } from '../speculation/reader';

/** The target drafts for itself, as a model with blocks left out. It holds no weights and no cache, so it has none to free. */
export async function selfDrafter(skipping: LanguageModel): Promise<ModelDrafter> {
  const reader = new Reader(skipping);
  await reader.warmUp();
  return {
    name: 'self',
    reader,
    loadMs: 0,
    sharesCache: true,
    wake: () => Promise.resolve(reader),
    sleep: () => Promise.resolve(),
  };
}
