// Times an installed model's passes on each back end, and gives the rates to set against the machine's limits.
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { listOf, wholeNumber } from '../extension/cli/arguments';
import { formatTable } from '../extension/cli/table';
import { weightCount } from '../extension/model/architecture';
import { readManifest } from '../extension/model/manifest';
import { bytesOn, STOCK } from '../extension/runtime/kernels';
import { OnnxModel } from '../extension/runtime/model';
import { addon } from '../extension/runtime/native/addon';
import { defaultThreads } from '../extension/runtime/threads';
import { chainPass, range } from '../extension/speculation/model';
import { passTimes } from './pass-times';

const SIZES = [1, 2, 4, 8, 12, 16, 32, 128];

/** The longest that a prefill pass goes on after it is cancelled, at several moments. */
async function cancelMs(model: OnnxModel): Promise<number> {
  const times = [];
  for (const afterMs of [5, 13, 21, 34, 55]) {
    const control = new AbortController();
    const pass = model.pass(model.createSequence(), chainPass(range(0, SIZES.at(-1)!), 0), control.signal);
    await sleep(afterMs);
    const startMs = performance.now();
    control.abort();
    await pass.catch(() => undefined);
    times.push(performance.now() - startMs);
  }
  return Math.max(...times);
}

async function measure(folder: string, flags: { backends: string[]; cached: number; draft?: boolean }): Promise<void> {
  const { backends, cached, draft: isDraft } = flags;
  const manifest = readManifest(folder);
  const { architecture } = manifest;
  const choices = backends.map((name) => (name === 'stock' ? STOCK : { instructionSet: name }));
  const models = [];
  for (const kernels of choices)
    models.push(await OnnxModel.load(folder, { threads: defaultThreads(), kernels, isDraft }));
  const vocabularyWeights = architecture.vocabularySize * architecture.width * (architecture.tiedHead ? 1 : 2);
  const layerWeights = weightCount(architecture) - vocabularyWeights;
  const cancelTimes: number[] = [];
  for (const model of models) cancelTimes.push(await cancelMs(model));
  const rows = (await passTimes(models, SIZES, cached)).map((times, index) => {
    const { weights, perToken } = bytesOn(choices[index], manifest);
    const stepGBs = (weights + cached * perToken) / times[0] / 1e6;
    const prefillBillions = (layerWeights * SIZES.at(-1)!) / times.at(-1)! / 1e6;
    return [
      backends[index],
      ...[...times, cancelTimes[index], stepGBs, prefillBillions].map((value) => value.toFixed(1)),
    ];
  });
  console.log(
    formatTable([
      ['ms a pass', ...SIZES.map(String), 'to cancel', 'step, GB/s', 'prefill, billion products/s'],
      ...rows,
    ]),
  );
  for (const model of models) await model.release();
}

void new Command('passes')
  .argument('<folder>', 'of a model in the store')
  .option('--backends <list>', 'stock, or instruction sets', listOf(), ['stock', ...addon().instructionSets()])
  .option('--cached <tokens>', 'before each pass', wholeNumber, 350)
  .option('--draft', 'load it as a draft model, with a short head')
  .action(measure)
  .parseAsync();
