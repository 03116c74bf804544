// Times an installed model's passes on the CPU and on WebGPU. Usage: npm run bench:devices -- MODEL_FOLDER THREADS
import { formatTable } from '../extension/cli/table';
import { messageOf } from '../extension/errors';
import { loadOnWebGpu, objectionTo } from '../extension/runtime/device';
import { draftGap } from '../extension/runtime/gpu/trial';
import { OnnxModel } from '../extension/runtime/model';
import { passTimes } from './pass-times';

const CACHED_TOKENS = 512;
const SIZES = [1, 4, 8, 16, 32, 512];

async function compare(folder: string, threads: number): Promise<void> {
  const [cpu, gpu] = [await OnnxModel.load(folder, { threads }), await loadOnWebGpu(folder, { threads })];
  console.log(`The self-test: ${(await objectionTo(gpu, cpu)) ?? 'passed'}`);
  console.log(`Drafts move a logit by up to ${(await draftGap(gpu)).toPrecision(2)} on the GPU.`);
  const [onCpu, onGpu] = await passTimes([cpu, gpu], SIZES, CACHED_TOKENS);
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
