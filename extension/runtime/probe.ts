import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tiledBytes } from '../model/tiles';
import type { Session, SessionOptions, Tensors } from './backend';
import type { KernelChoice } from './kernels';
import { openNativeSession } from './native/addon';
import { OnnxWriter } from './onnx-writer';
import { openSession } from './stock/session';

const WIDTH = 2048;
const BLOCK = 32;
/** 200 million weights: too many for a processor's cache, as a model's are. */
const MATRICES = 48;
const STEP_RUNS = 7;
const PREFILL = { runs: 3, tokens: 32 };
/** As a weight, a scale or a float, it is nothing special. */
const FILLER = 0x38;

/** For each billion 4-bit weights: the time of a one-token pass, and of a token in prefill. */
export interface Speed {
  stepMsPerBillion: number;
  prefillMsPerBillion: number;
}

/** A graph from `input` to `output`, both [1, tokens, WIDTH], through all the matrices. */
interface Probe {
  session: Session;
  weights: Tensors;
}

function graphOver(product: (graph: OnnxWriter, index: number) => string): OnnxWriter {
  const graph = new OnnxWriter();
  graph.input('input', 'float32');
  const products = Array.from({ length: MATRICES }, (_, index) => product(graph, index));
  graph.output(graph.node('Sum', products, 'output'), 'float32');
  return graph;
}

function nativeProbe(options: SessionOptions, instructionSet: string): Probe {
  const bytes = tiledBytes({ bits: 4, inputs: WIDTH, outputs: WIDTH });
  const attributes = { bits: [4n], superBlocks: [0n], outputs: [BigInt(WIDTH)], gated: 0n, epsilon: 0 };
  const weights: Tensors = {};
  const graph = graphOver((graph, i) => {
    weights[`${i}.tiles`] = { data: new Uint8Array(bytes).fill(FILLER), dims: [bytes] };
    return graph.node(
      'foredraft.Linear',
      ['input', '', '', graph.input(`${i}.tiles`, 'uint8')],
      `${i}.out`,
      attributes,
    );
  });
  return { session: openNativeSession(graph, { ...options, instructionSet }), weights };
}

async function stockProbe(options: SessionOptions): Promise<Probe> {
  const values = { offset: 0, length: (WIDTH * WIDTH) / 2 };
  const scales = { offset: values.length, length: (WIDTH * WIDTH * 4) / BLOCK };
  writeFileSync(join(options.folder, 'probe.bin'), Buffer.alloc(values.length + scales.length, FILLER));
  const attributes = { K: BigInt(WIDTH), N: BigInt(WIDTH), bits: 4n, block_size: BigInt(BLOCK), accuracy_level: 4n };
  const graph = graphOver((graph, i) => {
    const weights = [
      graph.stored(`${i}.values`, 'uint8', [WIDTH, WIDTH / BLOCK, BLOCK / 2], 'probe.bin', values),
      graph.stored(`${i}.scales`, 'float32', [WIDTH, WIDTH / BLOCK], 'probe.bin', scales),
    ];
    return graph.node('ms.MatMulNBits', ['input', ...weights], `${i}.out`, attributes);
  });
  return { session: await openSession(graph, options), weights: {} };
}

async function msPerBillion({ session, weights }: Probe, tokens: number, runs: number): Promise<number> {
  const [input, output] = [1, 0].map((value) => ({
    data: new Float32Array(tokens * WIDTH).fill(value),
    dims: [1, tokens, WIDTH],
  }));
  let fastestMs = Infinity;
  for (let run = 0; run < runs; run++) {
    const startMs = performance.now();
    await session.run({ ...weights, input }, { output });
    fastestMs = Math.min(fastestMs, performance.now() - startMs);
  }
  return (fastestMs * 1e9) / (MATRICES * WIDTH * WIDTH * tokens);
}

/** Measures this machine, in about a second. */
export async function probeSpeed({ instructionSet }: KernelChoice, threads: number): Promise<Speed> {
  const options = { folder: mkdtempSync(join(tmpdir(), 'foredraft-probe-')), threads };
  let probe: Probe | undefined;
  try {
    probe = instructionSet ? nativeProbe(options, instructionSet) : await stockProbe(options);
    return {
      stepMsPerBillion: await msPerBillion(probe, 1, STEP_RUNS),
      prefillMsPerBillion: await msPerBillion(probe, PREFILL.tokens, PREFILL.runs),
    };
  } finally {
    await probe?.session.release();
    rmSync(options.folder, { recursive: true, force: true });
  }
}
