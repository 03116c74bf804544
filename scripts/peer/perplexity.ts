// Perplexity on the same passages of code, for a model in each of our weight types and in llama.cpp's.
import { basename } from 'node:path';
import { Command } from 'commander';
import { casesIn, CODE_FILES } from '../../extension/bench/cases';
import { existingFolder } from '../../extension/cli/arguments';
import { optionsFrom } from '../../extension/cli/setting-flags';
import { fetchModels } from '../../extension/cli/startup';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { readManifest } from '../../extension/model/manifest';
import { Tokenizer } from '../../extension/model/tokenizer';
import { chooseKernels } from '../../extension/runtime/kernels';
import { OnnxModel } from '../../extension/runtime/model';
import { defaultThreads } from '../../extension/runtime/threads';
import { extend } from '../../extension/speculation/model';
import { argmax, probabilityOf } from '../../extension/speculation/sampler';
import { Peer } from './peer';

const PASSAGE_TOKENS = 512;

function passageOf(folder: string, tokenizer: Tokenizer): number[] {
  const workspace = new Workspace();
  workspace.setFolders([folder], [], { areNamed: true });
  const cases = casesIn(workspace, folder, { count: 20, extensions: CODE_FILES, hiddenLines: 0 });
  const passages = cases.map(({ cursor }) => tokenizer.encode(cursor.below.join('\n').trim().slice(0, 4000)));
  return passages.find((tokens) => tokens.length >= PASSAGE_TOKENS)!.slice(0, PASSAGE_TOKENS);
}

async function surprise(model: OnnxModel, tokens: number[]): Promise<number> {
  const sequence = model.createSequence(tokens.length + 1);
  let total = 0;
  for (let start = 0; start < tokens.length - 1; start += 64) {
    const part = tokens.slice(start, Math.min(start + 64, tokens.length - 1));
    for (const [i, logits] of (await extend(model, sequence, part, part.length)).entries()) {
      const top = argmax(logits);
      total += logits[top] - logits[tokens[start + i + 1]] - Math.log(probabilityOf(logits, top));
    }
  }
  return total;
}

async function measure(
  folders: string[],
  flags: { model?: string; weights: string; kernels: 'auto' | 'stock'; gguf?: string[] },
): Promise<void> {
  const threads = defaultThreads();
  let passages: number[][] = [];
  const report = async (name: string, surpriseOf: (tokens: number[]) => Promise<number>): Promise<void> => {
    let total = 0;
    for (const tokens of passages) total += await surpriseOf(tokens);
    console.log(`${name}\t${Math.exp(total / (passages.length * (PASSAGE_TOKENS - 1))).toFixed(3)}`);
  };
  const reportOwn = async (name: string, source: string, weights: string): Promise<void> => {
    const { targetFolder } = await fetchModels(optionsFrom({ model: source, weights, draftModel: 'none' }));
    const tokenizer = Tokenizer.read(targetFolder, readManifest(targetFolder).architecture);
    passages = folders.map((folder) => passageOf(existingFolder(folder), tokenizer));
    const model = await OnnxModel.load(targetFolder, { threads, kernels: chooseKernels(flags.kernels) });
    await report(`Foredraft ${name}`, (tokens) => surprise(model, tokens));
    await model.release();
  };
  if (flags.model) for (const weights of flags.weights.split(',')) await reportOwn(weights, flags.model, weights);
  for (const target of flags.gguf ?? []) {
    await reportOwn(basename(target, '.gguf'), target, 'auto');
    const peer = new Peer();
    await peer.ask('load', { target, threads, flashAttention: true, contextSize: 1024 });
    await report(`llama.cpp ${basename(target, '.gguf')}`, (tokens) => peer.ask('surprise', { tokens }));
    peer.close();
  }
}

void new Command('perplexity')
  .argument('<folders...>', 'one passage is taken from each')
  .option('--model <name>')
  .option('--weights <list>', 'ours', 'float32,auto')
  .option('--kernels <name>', 'auto or stock', 'auto')
  .option('--gguf <file>', 'run by Foredraft and by llama.cpp; may be repeated', (path, paths: string[] = []) => [
    ...paths,
    path,
  ])
  .action(measure)
  .parseAsync();
