import { join } from 'node:path';
import calibrationText from '../../../models/calibration.txt?raw';
import { type Projection, PROJECTIONS } from '../../model/architecture';
import { type Manifest, TILES_FILE, writeManifest } from '../../model/manifest';
import type { KernelChoice } from '../../runtime/kernels';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { readValues } from '../checkpoint/tensor';
import { balanceLayer, cacheScales, type LayerBalance, valueScales } from './balance';
import { Calibration, type LayerProfile } from './calibrate';
import { givenWeights, type Recipe, recipeFor } from './recipe';
import { WeightsWriter } from './weights-writer';

export interface ConversionOptions extends Pick<Manifest, 'source' | 'revision' | 'weights'> {
  threads: number;
  kernels: KernelChoice;
  signal?: AbortSignal;
  /** From 0 to 1. */
  onProgress?: (share: number) => void;
}

const INPUT_OF: Record<Projection, keyof LayerBalance> = {
  q: 'attentionInput',
  k: 'attentionInput',
  v: 'attentionInput',
  o: 'attended',
  gate: 'mlpInput',
  up: 'mlpInput',
  down: 'gated',
};

/** Each balance is undone where its input is made, in a norm's weights or the rows of v or up, so it costs no operator. */
async function writeLayer(
  writer: WeightsWriter,
  { architecture, layers }: Checkpoint,
  recipe: Recipe,
  layer: number,
  profile?: LayerProfile,
): Promise<void> {
  const balance = profile && balanceLayer(architecture, profile);
  const rowScales: Partial<Record<Projection, Float32Array>> = {
    v: balance && valueScales(architecture, balance.attended),
    up: balance?.gated.scales,
  };
  for (const [name, input] of [
    ['attentionNorm', 'attentionInput'],
    ['mlpNorm', 'mlpInput'],
  ] as const) {
    const weights = readValues(layers[layer][name], 0, architecture.width);
    writer.addVector(
      `${layer}.${name}`,
      weights.map((weight, i) => weight / (balance?.[input].scales[i] ?? 1)),
    );
  }
  for (const [name, norm] of Object.entries(layers[layer].headNorms))
    writer.addVector(`${layer}.${name}`, readValues(norm, 0, architecture.headWidth));
  for (const name of PROJECTIONS) {
    const input = balance?.[INPUT_OF[name]];
    const scaling = { columnScales: input?.scales, rowScales: rowScales[name], profile: input?.profile };
    await writer.addMatrix(
      `${layer}.${name}`,
      { ...layers[layer].projections[name], ...scaling },
      recipe.format(name, layers[layer].projections[name].weight, profile),
    );
  }
  if (recipe.int8Cache && profile) {
    for (const [name, scales] of Object.entries(cacheScales(architecture, profile, rowScales.v!))) {
      writer.addVector(`${layer}.${name}.scales`, scales);
    }
  }
}

/** Writes an installed model into the empty `folder`. The manifest comes last. */
export async function convert(checkpoint: Checkpoint, folder: string, options: ConversionOptions): Promise<void> {
  const { source, revision, weights, threads, kernels, signal, onProgress } = options;
  const { architecture } = checkpoint;
  const recipe = recipeFor(checkpoint, weights);
  const tokenizer = checkpoint.copyTokenizer(folder);
  const tokens = [...tokenizer.startTokens, ...tokenizer.encode(calibrationText)].slice(0, architecture.contextLength);
  const calibration = recipe.calibrated
    ? new Calibration(checkpoint, tokens, { folder, threads, kernels, signal })
    : undefined;

  const writer = new WeightsWriter(join(folder, TILES_FILE), 'tiles', { kernels, signal });
  try {
    onProgress?.(0);
    for (const [name, weight] of Object.entries({ embedding: checkpoint.embedding, head: checkpoint.head }))
      if (weight) await writer.addMatrix(name, { weight }, recipe.vocabularyFormat(weight));
    writer.addVector('norm', readValues(checkpoint.finalNorm, 0, architecture.width));
    let profile = await calibration?.profile(0);
    for (let layer = 0; layer < architecture.layers; layer++) {
      // Calibration's passes run on other threads, so the next layer's overlap with the writing of this one.
      const next = layer + 1 < architecture.layers ? calibration?.profile(layer + 1) : undefined;
      const written = writeLayer(writer, checkpoint, recipe, layer, profile);
      await Promise.allSettled([written, next]);
      await written;
      profile = await next;
      onProgress?.((layer + 1) / architecture.layers);
    }
    writer.flush();
  } finally {
    writer.close();
  }
  await writeManifest(folder, {
    source,
    revision,
    weights,
    givenWeights: givenWeights(checkpoint),
    keepsBlocks: true,
    architecture,
    ...writer.tensors,
  });
}
