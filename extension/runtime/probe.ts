import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OnnxWriter } from './onnx-writer';
import { openSession } from './session';

const WIDTH = 2048;
const BLOCK = 32;
/** 200 million weights: too many for a processor's cache, as a model's are. */
const MATRICES = 48;
const RUNS = 7;

/** The time of a one-token pass here, for each billion 4-bit weights. It takes about a second. */
export async function probeStepMsPerBillion(threads: number): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), 'foredraft-probe-'));
  try {
    const values = { offset: 0, length: (WIDTH * WIDTH) / 2 };
    const scales = { offset: values.length, length: (WIDTH * WIDTH * 4) / BLOCK };
    writeFileSync(join(folder, 'probe.bin'), Buffer.alloc(values.length + scales.length, 0x38));
    const graph = new OnnxWriter();
    const attributes = { K: BigInt(WIDTH), N: BigInt(WIDTH), bits: 4n, block_size: BigInt(BLOCK), accuracy_level: 4n };
    const input = graph.input('input', 'float32');
    const products = Array.from({ length: MATRICES }, (_, i) => {
      const weights = [
        graph.stored(`${i}.values`, 'uint8', [WIDTH, WIDTH / BLOCK, BLOCK / 2], 'probe.bin', values),
        graph.stored(`${i}.scales`, 'float32', [WIDTH, WIDTH / BLOCK], 'probe.bin', scales),
      ];
      return graph.node('ms.MatMulNBits', [input, ...weights], `${i}.out`, attributes);
    });
    graph.output(graph.node('Sum', products, 'sum'), 'float32');
    const session = await openSession(graph, { folder, threads });
    const [row, sum] = [1, 0].map((value) => ({ data: new Float32Array(WIDTH).fill(value), dims: [1, WIDTH] }));
    let fastestMs = Infinity;
    for (let run = 0; run < RUNS; run++) {
      const startMs = performance.now();
      await session.run({ input: row }, { sum });
      fastestMs = Math.min(fastestMs, performance.now() - startMs);
    }
    await session.release();
    return (fastestMs * 1e9) / (MATRICES * WIDTH * WIDTH);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
