import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Engine } from '../../extension/engine/engine';
import { install } from '../../extension/install/install';
import { modelFolder } from '../../extension/model/folders';
import { readManifest } from '../../extension/model/manifest';
import { Tokenizer } from '../../extension/model/tokenizer';
import { optionsSchema } from '../../extension/protocol/options';
import { folderWith } from './files';

export const SMOLLM2 = 'HuggingFaceTB/SmolLM2-135M';
export const REAL_HOME = resolve('.cache/store');
export const TINY = ['qwen2-tied', 'qwen2-sharded', 'llama-float32'];

export const checkpoint = (name = 'qwen2-tied') => resolve('test/fixtures/checkpoints', name);
export const references = () => JSON.parse(readFileSync('test/fixtures/references.json', 'utf8')).models;

/** A copy of a tiny checkpoint to damage, with changes to its config. */
export function checkpointCopy(name = 'qwen2-tied', changes = {}) {
  const folder = join(folderWith(), name);
  cpSync(checkpoint(name), folder, { recursive: true });
  const path = join(folder, 'config.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...changes }));
  return folder;
}

/** The installed folder of a tiny checkpoint or of SmolLM2. */
export async function installed(name: string, weights = 'float32') {
  if (name !== SMOLLM2) return install({ source: checkpoint(name), weights }, { threads: 1 });
  const own = process.env.FOREDRAFT_HOME;
  process.env.FOREDRAFT_HOME = REAL_HOME;
  const folder = modelFolder(name, weights);
  process.env.FOREDRAFT_HOME = own;
  return folder;
}

/** A new store that has SmolLM2 in 8 bits. */
export function storeWithSmolLm2() {
  const name = basename(modelFolder(SMOLLM2, 'int8'));
  const home = folderWith({ 'models/.keep': '' });
  symlinkSync(join(REAL_HOME, 'models', name), join(home, 'models', name), 'junction');
  return home;
}

export const tokenizerIn = (folder: string) => Tokenizer.read(folder, readManifest(folder).architecture);
export const options = (changes = {}) => optionsSchema.parse({ contextTokens: 1024, ...changes });

/** SmolLM2-135M in 8 bits, with its 4-bit copy drafting. */
export async function realEngine(changes = {}, workspace?) {
  return Engine.open(
    { targetFolder: await installed(SMOLLM2, 'int8'), draftFolder: await installed(SMOLLM2, 'int4') },
    options(changes),
    { workspace },
  );
}

export async function tinyEngine(changes = {}, workspace?) {
  const folders = {
    targetFolder: await installed('qwen2-tied', 'int8'),
    draftFolder: await installed('qwen2-tied', 'int4'),
  };
  return Engine.open(folders, options({ threads: 1, ...changes }), { workspace });
}
