import type { OnnxWriter } from '../onnx-writer';

/** Times this, the least gap between two logits outweighs any token's number, and the greatest is still finite. */
const GAP_WEIGHT = 1e30;

/**
 * Adds each row's likeliest token, and its probability, to a graph that gives `logits`. It takes the first of equals, as
 * the CPU does. All of it is arithmetic on floats, since an operator with 64-bit integers would run on the CPU.
 */
export function addTopToken(graph: OnnxWriter, vocabularySize: number): void {
  const lastAxis = graph.node('Constant', [], 'lastAxis', { value_ints: [-1n] });
  const step = (operator: string, ...inputs: string[]): string =>
    graph.node(operator, inputs, `${inputs[0]}.${operator}`);
  const gaps = step('Sub', 'logits', step('ReduceMax', 'logits', lastAxis));
  graph.node('Reciprocal', [step('ReduceSum', step('Exp', gaps), lastAxis)], 'topProbabilities');
  const numbers = Float32Array.from({ length: vocabularySize }, (_, token) => token);
  const weighted = step('Mul', gaps, graph.constant('gapWeight', Float32Array.of(GAP_WEIGHT)));
  const ranks = step('Sub', weighted, graph.constant('tokenNumbers', numbers));
  const INT32 = 6n;
  graph.node('Cast', [step('Neg', step('ReduceMax', ranks, lastAxis))], 'topTokens', { to: INT32 });
  graph.output('topTokens', 'int32');
  graph.output('topProbabilities', 'float32');
}
