// Times an installed model's passes on the CPU and on WebGPU. Usage: npm run bench:devices -- MODEL_FOLDER THREADS
import { quantile } from '../extension/bench/report';
import { formatTable } from '../extension/cli/table';
import { messageOf } from '../extension/errors';
import { loadOnWebGpu, objectionTo } from '../extension/runtime/device';
import { OnnxModel } from '../extension/runtime/model';
import { chainPass, extend, range } from '../extension/speculation/model';

const CACHED_TOKENS = 512;
const SIZES = [1, 4, 16, 128];
const ROUNDS = 9;

async function passTimes(model: OnnxModel): Promise<number[]> {
  const tokens = range(0, CACHED_TOKENS).map((i) => 40 + ((i * 37) % 200));
  const sequence = model.createSequence();
  await extend(model, sequence, tokens, 0);
  const times = SIZES.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, size] of SIZES.entries()) {
      const startMs = performance.now();
      await model.pass(sequence, chainPass(tokens.slice(0, size), size <= 16 ? size : 1));
      times[index].push(performance.now() - startMs);
    }
  }
  return times.map((all) => quantile(all, 0.5));
}

async function compare(folder: string, threads: number): Promise<void> {
  const [cpu, gpu] = [await OnnxModel.load(folder, { threads }), await loadOnWebGpu(folder, { threads })];
  console.log(`The self-test: ${(await objectionTo(gpu, cpu)) ?? 'passed'}`);
  const [onCpu, onGpu] = [await passTimes(cpu), await passTimes(gpu)];
  const rows = SIZES.map((size, i) => [
    String(size),
    ...[onCpu[i], onGpu[i], onCpu[i] / onGpu[i]].map((value) => value.toFixed(1)),
  ]);
  console.log(formatTable([['tokens', 'CPU, ms', 'WebGPU, ms', 'speed-up'], ...rows]));
  for (const model of [cpu, gpu]) await model.release();
}

compare(process.argv[2], Number(process.argv[3] ?? 2)).catch((error: unknown) => {
  console.error(`The devices could not be compared: ${messageOf(error)}`);
  process.exitCode = 1;
});
