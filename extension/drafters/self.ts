import { basename, join } from 'node:path';
import * as z from 'zod';
import calibrationText from '../../models/calibration.txt?raw';
import { searchSkips, type Skips } from '../runtime/skip-search';
import { SkippingModel } from '../runtime/skipping';
import type { ModelDrafter } from '../speculation/drafter';
import { type Sequence, sharedPrefixLength } from '../speculation/model';
import { ModelRunner } from '../speculation/model-runner';
import type { SequenceCache } from '../speculation/prefix-cache';
import { NewerFormatError, readVersioned, writeVersioned } from '../store/files';
import { storeHome } from '../store/home';
import type { DrafterDescriptor, LoadContext } from './descriptor';

const SKIPS_FORMAT = 1;
const skipsSchema = z.object({
  revision: z.string(),
  blocks: z.array(z.string()),
  share: z.number(),
  agreement: z.number(),
});

/** The blocks that the model skips when it drafts for itself. They are searched for once, and kept. */
async function findSkips(context: LoadContext): Promise<Skips> {
  const { folder, manifest } = context.target;
  const path = join(storeHome(), 'skips', `${basename(folder)}.json`);
  let isWritable = true;
  try {
    const stored = readVersioned(path, SKIPS_FORMAT, skipsSchema);
    if (stored.revision === manifest.revision) return stored;
  } catch (error) {
    isWritable = !(error instanceof NewerFormatError);
  }
  const skips = await searchAloud(context);
  if (isWritable) writeVersioned(path, SKIPS_FORMAT, { revision: manifest.revision, ...skips });
  return skips;
}

async function searchAloud({ target: { manifest, tokenizer }, model, say }: LoadContext): Promise<Skips> {
  let said = -1;
  const text = [...tokenizer.startTokens, ...tokenizer.encode(calibrationText)];
  const skips = await searchSkips(model, manifest, text, (done) => {
    const percent = Math.floor(done * 5) * 20;
    if (percent > said) say(`searching once for the layers that self can skip: ${(said = percent)}%`);
  });
  const [share, agreement] = [skips.share, skips.agreement].map((value) => Math.round(value * 100));
  say(`self skips ${share}% of the weights, and agreed with the whole model on ${agreement}% of a test text's tokens.`);
  return skips;
}

/** The cache of a model that has one sequence, which lies over the target's. */
function cacheOf(overlay: Sequence): SequenceCache {
  return {
    latest: overlay,
    cachedLength: (tokens) => sharedPrefixLength(overlay.tokens, tokens),
    take(tokens, most) {
      overlay.truncate(Math.min(most, this.cachedLength(tokens)));
      return overlay;
    },
    clear: () => undefined,
  };
}

/** The target drafts for itself, as a model with blocks left out. It holds no weights and no cache, so it has none to free. */
export const self: DrafterDescriptor = {
  name: 'self',
  rank: 60,
  summary: 'Runs the model with layers skipped, in place of a draft model',
  needs: 'a short search',
  colour: 'purple',
  notInAuto: 'it costs more than it saves on a CPU',
  targetOptions: () => ({ canSkip: true }),
  async load(context) {
    const { blocks } = await findSkips(context);
    const skipping = new SkippingModel(context.model, blocks, () => context.cache.latest);
    const runner = new ModelRunner(skipping, cacheOf(skipping.createSequence()));
    await runner.warmUp();
    const drafter: ModelDrafter = {
      name: 'self',
      runner,
      loadMs: 0,
      sharesCache: true,
      wake: () => Promise.resolve(runner),
      sleep: () => Promise.resolve(),
    };
    return { create: () => drafter };
  },
};
