import { cpus, release } from 'node:os';
import { devDependencies, version } from '../../package.json';
import { messageOf } from '../errors';
import { formatBytes } from '../install/catalog';
import { machineBytes } from '../install/footprint';
import { listModels } from '../install/model-store';
import { verifyFiles } from '../model/manifest';
import { graphicsHardware } from '../runtime/gpu/adapters';
import { earlierCrashes } from '../runtime/gpu/crashes';
import { readVerdicts } from '../runtime/gpu/verdicts';
import { chooseKernels, requireRuntime } from '../runtime/kernels';
import { defaultThreads } from '../runtime/threads';
import { storeHome } from '../store/home';
import { print } from './json-lines';

const VARIABLES = [
  'FOREDRAFT_HOME',
  'HF_ENDPOINT',
  'HF_TOKEN',
  'HF_HOME',
  'HTTPS_PROXY',
  'https_proxy',
  'NO_PROXY',
  'NODE_EXTRA_CA_CERTS',
];

async function checkModel(folder: string, bytes: number): Promise<string> {
  await verifyFiles(folder);
  return `intact, ${formatBytes(bytes)}`;
}

async function describeGpu(): Promise<string> {
  const hardware = await graphicsHardware();
  if (!hardware) return 'none, so the device "auto" is the CPU';
  const { use, reason = earlierCrashes() } = readVerdicts()[hardware] ?? {};
  const states = { yes: 'takes it', ask: 'waits for your answer', no: 'leaves it' };
  return `${hardware}. The device "auto" ${reason ? `leaves it: ${reason}` : use ? states[use] : 'has yet to try it'}`;
}

/** Prints what a bug report needs. It asks no network, and of the variables it gives only which are set. */
export async function doctor(): Promise<void> {
  const problem = (error: unknown): string => {
    process.exitCode = 1;
    return `PROBLEM: ${messageOf(error)}`;
  };
  const kernels = chooseKernels('auto');
  const runtime = await requireRuntime(kernels).catch(problem);
  const lines = [
    `Foredraft ${version}, Node ${process.version}, ${process.platform} ${process.arch} ${release()}`,
    `processor: ${cpus()[0]?.model ?? 'unknown'}, ${cpus().length} logical, ${defaultThreads()} threads by default`,
    `memory: ${formatBytes(machineBytes())}`,
    `ONNX Runtime ${devDependencies['onnxruntime-node']}: ${runtime}`,
    `operators: ${kernels.instructionSet ? `Foredraft's, on ${kernels.instructionSet}` : `stock (slower), because ${kernels.reason}`}`,
    `GPU: ${await describeGpu()}`,
    `variables set: ${VARIABLES.filter((name) => process.env[name]).join(', ') || 'none'}`,
    `store: ${storeHome()}`,
  ];
  for (const { folder, source, weights, bytes } of listModels()) {
    lines.push(`model: ${source} (${weights}): ${await checkModel(folder, bytes).catch(problem)}`);
  }
  if (listModels().length === 0) lines.push('model: none is installed. "foredraft models pull auto" installs one.');
  await print(lines.join('\n'));
}
