// Whether a manifest's tensors are those of its architecture, and account for its weights file.
import { type Architecture, HEAD_NORMS, PROJECTIONS, shapeOf } from './architecture';
import { familyOf } from './families';
import type { MatrixShape, Span, StoredTensors } from './manifest';
import { hasKernel, tiledBytes } from './tiles';

/** Tensors start on cache lines, as ONNX Runtime maps them straight from the file. */
export const ALIGNMENT = 64;

export type MatrixPart = 'tiles' | 'values' | 'scales' | 'zeros';

/** The bytes of each part of a matrix. It lacks those that have none. */
export function partBytes(matrix: MatrixShape, isTiled: boolean): Record<MatrixPart, number> {
  if (isTiled) return { tiles: tiledBytes(matrix), values: 0, scales: 0, zeros: 0 };
  const { outputs, inputs, bits, block } = matrix;
  const blocks = Math.ceil(inputs / block);
  return {
    tiles: 0,
    values: (outputs * blocks * block * bits) / 8,
    scales: bits < 32 ? outputs * blocks * 4 : 0,
    zeros: bits === 4 ? outputs * Math.ceil(blocks / 2) : 0,
  };
}

function shapesOf(architecture: Architecture): Map<string, number[]> {
  const { vocabularySize, width, tiedHead, layers, headWidth, family } = architecture;
  const shapes = new Map([
    ['embedding', [vocabularySize, width]],
    ['norm', [width]],
  ]);
  if (!tiedHead) shapes.set('head', [vocabularySize, width]);
  for (let layer = 0; layer < layers; layer++) {
    for (const name of PROJECTIONS) shapes.set(`${layer}.${name}`, shapeOf(architecture, name));
    for (const name of ['attentionNorm', 'mlpNorm']) shapes.set(`${layer}.${name}`, [width]);
    for (const name of familyOf(family).hasHeadNorms ? HEAD_NORMS : []) shapes.set(`${layer}.${name}`, [headWidth]);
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
  const isTiled = Object.values(matrices).some(({ tiles }) => tiles);
  const spans: [string, Span][] = Object.entries(vectors);
  for (const [name, { length }] of spans) {
    const owner = name.replace(/\.bias$|(?<=\.[kv])(eys|alues)\.scales$/, '');
    if (length !== 4 * (shapes.get(owner)?.[0] ?? NaN)) return name;
  }
  for (const [name, matrix] of Object.entries(matrices)) {
    if (shapes.get(name)?.join() !== `${matrix.outputs},${matrix.inputs}`) return name;
    if (!hasKernel(matrix) || (matrix.superBlock && !isTiled)) return name;
    for (const [part, bytes] of Object.entries(partBytes(matrix, isTiled))) {
      const span = matrix[part as MatrixPart];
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
