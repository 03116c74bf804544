// The editor compiles this at every start, so it takes Zod's small build.
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';

export const DRAFTER_NAMES = ['context', 'workspace', 'recycle', 'model', 'datastore', 'self', 'medusa'] as const;
export type DrafterName = (typeof DRAFTER_NAMES)[number];

z.config(english());

const text = z.string().check(z.trim());
const source = z._default(text.check(z.minLength(1)), 'auto');
const weights = z._default(z.enum(['auto', 'int4', 'int8', 'float32']), 'auto');

export function within(least: number, most: number, number = z.number()): z.ZodMiniNumber<number> {
  return number.check(z.gte(least), z.lte(most));
}

function autoOr<T>(schema: z.ZodMiniType<T>, expected: string): z.ZodMiniType<T | 'auto'> {
  return z._default(z.union([z.literal('auto'), schema], `expected "auto" or ${expected}`), 'auto');
}

function autoOrWhole(least: number, most: number): z.ZodMiniType<number | 'auto'> {
  return autoOr(within(least, most, z.int()), `a whole number from ${least} to ${most}`);
}

/** Everything that shapes an engine. The settings and the command line both come down to it. */
export const optionsSchema = z.object({
  /** `auto`, a preset, a hub id or a folder. */
  model: source,
  /** `auto` (the preset's), `none`, a hub id or a folder. */
  draftModel: source,
  weights,
  draftWeights: weights,
  device: z._default(z.enum(['cpu', 'webgpu']), 'cpu'),
  kernels: z._default(z.enum(['auto', 'stock']), 'auto'),
  threads: autoOrWhole(1, 256),
  memoryLimitMB: autoOrWhole(64, 1 << 20),
  drafters: autoOr(z.array(z.enum(DRAFTER_NAMES)), `a list of ${DRAFTER_NAMES.join(', ')}`),
  draftLength: autoOrWhole(0, 64),
  draftBranches: autoOr(z.boolean(), 'true or false'),
  /** A datastore's file. Without one, that in the store is used, if there is one. */
  datastore: z._default(text, ''),
  contextTokens: autoOrWhole(16, 32768),
  relatedCode: z._default(z.boolean(), true),
  template: z._default(z.enum(['anchored', 'standard']), 'anchored'),
  maxLines: z._default(within(1, 100, z.int()), 12),
  minConfidence: autoOr(within(0, 1), 'a number from 0 to 1'),
  temperature: z._default(within(0, 100), 0),
  seed: z.optional(z.int()),
  exclude: z._default(z.array(z.string()), []),
  timeBudgetMs: z._default(z.number().check(z.gte(50)), 1500),
  /** Another engine's address. While it is empty, no code leaves the machine. */
  server: z._default(text, ''),
  serverEngine: z._default(
    z.enum(['auto', 'foredraft', 'vllm', 'sglang', 'tensorrt-llm', 'tgi', 'llama.cpp', 'ollama', 'lm-studio']),
    'auto',
  ),
  serverModel: z._default(text, ''),
  serverInfill: z._default(z.enum(['auto', 'qwen', 'none']), 'auto'),
  serverTimeoutMs: z._default(within(100, 600_000), 5000),
  serverFallback: z._default(z.boolean(), false),
});
export type Options = z.infer<typeof optionsSchema>;

type Drafting = Pick<Options, 'drafters' | 'draftLength'>;

export function namesDrafter({ drafters, draftLength }: Drafting, name: DrafterName): boolean {
  return draftLength !== 0 && drafters !== 'auto' && drafters.includes(name);
}

/** `auto` leaves `self` out: on a CPU its token costs nearly a step. */
export function usesDrafter(options: Drafting, name: DrafterName): boolean {
  return options.drafters === 'auto' ? options.draftLength !== 0 && name !== 'self' : namesDrafter(options, name);
}

/** Equal for options that the same loaded models can serve. */
export function loadingKey(options: Options): string {
  const { model, draftModel, weights, draftWeights, threads, memoryLimitMB, contextTokens, device, datastore } =
    options;
  const loaded = (['model', 'datastore', 'self', 'medusa'] as const).map((name) => [
    usesDrafter(options, name),
    namesDrafter(options, name),
  ]);
  return JSON.stringify([
    model,
    draftModel,
    weights,
    draftWeights,
    threads,
    memoryLimitMB,
    contextTokens,
    device,
    options.kernels,
    datastore,
    loaded,
  ]);
}
