import { copyFileSync, cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { corpusOf } from '../documents/workspace/corpus';
import { InputError } from '../errors';
import { storeHeads } from '../install/heads';
import { planModels } from '../install/plan';
import { headsFolder } from '../model/folders';
import { readManifest, TOKENIZER_FILE } from '../model/manifest';
import { readStoredModel, requireSameTokenizer } from '../model/stored-model';
import type { Tokenizer } from '../model/tokenizer';
import type { Options } from '../protocol/options';
import { threadsOf } from '../runtime/threads';
import { parseAs, readJson, renameSurely } from '../store/files';
import { isGgufName } from '../install/gguf/parts';
import { OLLAMA } from '../install/ollama';
import { expandPath } from '../store/home';
import { choosePrompts } from '../training/prompts';
import { type Job, runJob, trainingFolder } from '../training/python';
import { existingFolder, type Flags } from './arguments';
import { print, toJson } from './json-lines';
import { optionsFrom } from './setting-flags';
import { fetchModels, say } from './startup';
import { formatTable } from './table';

type TrainFlags = Flags & { passages: number; epochs: number; json?: boolean };

const SCRIPTS = join(__dirname, 'training');

const headsReport = z.object({
  heldOutTokens: z.number(),
  heads: z.array(z.object({ top1: z.number(), top3: z.number() })),
});
const draftReport = z.object({ heldOutTokens: z.number(), before: z.number(), after: z.number() });

function reportIn<T>(folder: string, schema: z.ZodType<T>): T {
  return parseAs(schema, readJson(join(folder, 'report.json')), "The training's report");
}

function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

async function prepare(
  script: Job['script'],
  names: string[],
  options: Options,
  { passages, epochs }: TrainFlags,
): Promise<{ job: Job; tokenizer: Tokenizer; draftFolder?: string }> {
  const folders = names.map(existingFolder);
  const { targetFolder, draftFolder } = await fetchModels(options);
  const installed = readStoredModel(targetFolder);
  const { tokenizer } = installed;
  if (draftFolder) requireSameTokenizer(installed, draftFolder);
  const prompts = choosePrompts(corpusOf(folders, options.exclude), passages, tokenizer);
  say(`${prompts.training.length} passages to learn from, and ${prompts.heldOut.length} from other files to test on.`);
  say(`What the model writes is kept in ${trainingFolder()} for the next run. That folder can be deleted.`);
  const identify = (folder: string): Job['target'] => {
    const { source, revision } = readManifest(folder);
    if (isGgufName(source) || source.startsWith(OLLAMA))
      throw new InputError(`Training needs a safetensors checkpoint, and ${source} is a GGUF file.`);
    return { source, revision };
  };
  const models = { target: identify(targetFolder), draft: draftFolder ? identify(draftFolder) : undefined };
  return { job: { script, ...models, prompts, epochs, threads: threadsOf(options) }, tokenizer, draftFolder };
}

export async function trainMedusa(names: string[], flags: TrainFlags): Promise<void> {
  const { job, tokenizer } = await prepare('medusa.py', names, optionsFrom({ ...flags, draftModel: 'none' }), flags);
  const folder = headsFolder(job.target.source);
  const report = await runJob(SCRIPTS, job, async (results) => {
    const found = reportIn(results, headsReport);
    const facts = { vocabulary: tokenizer.digest, accuracy: found.heads.map(({ top1 }) => top1) };
    await storeHeads(join(results, 'heads.safetensors'), folder, facts);
    return found;
  });
  if (flags.json) return print(toJson({ folder, ...report }));
  const rows = report.heads.map(({ top1, top3 }, head) => [String(head + 1), percent(top1), percent(top3)]);
  await print(formatTable([['head', 'first guess right', 'one of three right'], ...rows]));
  await print(`\nMeasured on ${report.heldOutTokens} held-out tokens. The heads are in ${folder}.`);
}

export async function trainDraft(names: string[], flags: TrainFlags & { output: string }): Promise<void> {
  const folder = expandPath(flags.output);
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new InputError(`${flags.output} is not empty. Name a new folder for the tuned draft model.`);
  const options = optionsFrom(flags);
  const plan = await planModels(options);
  if (!plan.draftSpec) throw new InputError(`${plan.name} has no draft model to tune. Name one with --draft-model.`);
  const { job, draftFolder } = await prepare('distill.py', names, options, flags);
  const report = await runJob(SCRIPTS, job, (results) => {
    const partial = `${folder}.${process.pid}.partial`;
    try {
      cpSync(join(results, 'checkpoint'), partial, { recursive: true });
      copyFileSync(join(draftFolder!, TOKENIZER_FILE), join(partial, TOKENIZER_FILE));
      renameSurely(partial, folder);
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
    return reportIn(results, draftReport);
  });
  if (flags.json) return print(toJson({ folder, ...report }));
  await print(
    `On ${report.heldOutTokens} held-out tokens the target accepted ${percent(report.before)} of first guesses before, and ${percent(report.after)} after.\n` +
      `Use it with --draft-model ${folder}`,
  );
}
