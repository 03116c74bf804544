// Whether a manifest's tensors are those of its architecture, and account for its weights file.
import { type Architecture, PROJECTIONS, shapeOf } from './architecture';
import type { Span, StoredMatrix, StoredTensors } from './manifest';

/** Tensors start on cache lines, as ONNX Runtime maps them straight from the file. */
export const ALIGNMENT = 64;

/** The bytes of each part of a matrix. It lacks those that have none. */
export function partBytes({
  outputs,
  inputs,
  bits,
  block,
}: Pick<StoredMatrix, 'outputs' | 'inputs' | 'bits' | 'block'>): Record<'values' | 'scales' | 'zeros', number> {
  const blocks = Math.ceil(inputs / block);
  return {
    values: (outputs * blocks * block * bits) / 8,
    scales: bits < 32 ? outputs * blocks * 4 : 0,
    zeros: bits === 4 ? outputs * Math.ceil(blocks / 2) : 0,
  };
}

function shapesOf(architecture: Architecture): Map<string, number[]> {
  const { vocabularySize, width, tiedHead, layers } = architecture;
  const shapes = new Map([
    ['embedding', [vocabularySize, width]],
    ['norm', [width]],
  ]);
  if (!tiedHead) shapes.set('head', [vocabularySize, width]);
  for (let layer = 0; layer < layers; layer++) {
    for (const name of PROJECTIONS) shapes.set(`${layer}.${name}`, shapeOf(architecture, name));
    for (const name of ['attentionNorm', 'mlpNorm']) shapes.set(`${layer}.${name}`, [width]);
  }
  return shapes;
}

/** What does not fit, if anything. */
export function misfitIn(model: StoredTensors & { architecture: Architecture }, fileBytes: number): string | undefined {
  const { architecture, matrices, vectors } = model;
  const { layers, heads, kvHeads, headWidth, ropeFrequencies } = architecture;
  if (layers > Object.keys(matrices).length) return 'the number of layers';
  if (heads % kvHeads !== 0 || headWidth !== 2 * ropeFrequencies.length) return 'the shape of the heads';
  const shapes = shapesOf(architecture);
  const spans: [string, Span][] = Object.entries(vectors);
  for (const [name, { length }] of spans) {
    const owner = name.replace(/\.bias$|(?<=\.[kv])(eys|alues)\.scales$/, '');
    if (length !== 4 * (shapes.get(owner)?.[0] ?? NaN)) return name;
  }
  for (const [name, matrix] of Object.entries(matrices)) {
    if (shapes.get(name)?.join() !== `${matrix.outputs},${matrix.inputs}`) return name;
    if (matrix.bits === 32 ? matrix.block !== 1 : matrix.block % 32 !== 0) return name;
    for (const [part, bytes] of Object.entries(partBytes(matrix))) {
      const span = matrix[part as 'values' | 'scales' | 'zeros'];
      if (span?.length !== (bytes || undefined)) return name;
      if (span) spans.push([name, span]);
    }
  }
  for (const [name, shape] of shapes) if (!(name in (shape.length === 1 ? vectors : matrices))) return name;
  let end = 0;
  for (const [name, { offset, length }] of spans.sort(([, a], [, b]) => a.offset - b.offset)) {
    if (offset !== Math.ceil(end / ALIGNMENT) * ALIGNMENT) return name;
    end = offset + length;
  }
  return end === fileBytes ? undefined : 'the size of the weights file';
}
