import * as z from 'zod';

export const DRAFTER_NAMES = ['context', 'workspace', 'recycle', 'model', 'datastore', 'self', 'medusa'] as const;
export type DrafterName = (typeof DRAFTER_NAMES)[number];

const weights = z.enum(['auto', 'int4', 'int8', 'float32']).default('auto');
const orAuto = (least: number, most: number): z.ZodType<number | 'auto'> =>
  z.union(
    [z.literal('auto'), z.number().int().min(least).max(most)],
    `expected "auto" or a whole number from ${least} to ${most}`,
  );

/** Everything that shapes an engine. The settings and the command line both come down to it. */
export const optionsSchema = z.object({
  /** `auto`, a preset, a hub id or a folder. */
  model: z.string().trim().min(1).default('auto'),
  /** `auto` (the preset's), `none`, a hub id or a folder. */
  draftModel: z.string().trim().min(1).default('auto'),
  weights,
  draftWeights: weights,
  device: z.enum(['cpu', 'webgpu']).default('cpu'),
  threads: orAuto(1, 256).default('auto'),
  memoryLimitMB: orAuto(64, 1 << 20).default('auto'),
  drafters: z
    .union(
      [z.literal('auto'), z.array(z.enum(DRAFTER_NAMES))],
      `expected "auto" or a list of ${DRAFTER_NAMES.join(', ')}`,
    )
    .default('auto'),
  draftLength: orAuto(0, 64).default('auto'),
  draftBranches: z.boolean().default(false),
  /** A datastore's file. Without one, that in the store is used, if there is one. */
  datastore: z.string().trim().default(''),
  contextTokens: orAuto(16, 32768).default('auto'),
  relatedCode: z.boolean().default(true),
  template: z.enum(['anchored', 'standard']).default('anchored'),
  maxLines: z.number().int().min(1).max(100).default(12),
  minConfidence: z
    .union([z.literal('auto'), z.number().min(0).max(1)], 'expected "auto" or a number from 0 to 1')
    .default('auto'),
  temperature: z.number().min(0).max(100).default(0),
  seed: z.number().int().optional(),
  exclude: z.array(z.string()).default([]),
  timeBudgetMs: z.number().min(50).default(1500),
  /** Another engine's address. While it is empty, no code leaves the machine. */
  server: z.string().trim().default(''),
  serverEngine: z
    .enum(['auto', 'foredraft', 'vllm', 'sglang', 'tensorrt-llm', 'tgi', 'llama.cpp', 'ollama', 'lm-studio'])
    .default('auto'),
  serverModel: z.string().trim().default(''),
  serverInfill: z.enum(['auto', 'qwen', 'none']).default('auto'),
  serverTimeoutMs: z.number().min(100).max(600_000).default(5000),
  serverFallback: z.boolean().default(false),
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
    datastore,
    loaded,
  ]);
}
