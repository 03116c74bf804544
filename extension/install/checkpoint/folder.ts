// A Hugging Face model folder.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../../errors';
import { parseArchitecture, parseFactors } from '../../model/architecture';
import { TOKENIZER_FILE } from '../../model/manifest';
import { Tokenizer } from '../../model/tokenizer';
import { parseAs, readJson, writeAtomically } from '../../store/files';
import { arrangeTensors, type Checkpoint } from './checkpoint';
import { readSafetensorsIndex } from './safetensors';

export const SHARD_INDEX = 'model.safetensors.index.json';
export const SINGLE_SHARD = 'model.safetensors';

/** The shard files that an index names. */
export function shardNames(index: unknown): string[] {
  const { weight_map: map } = parseAs(z.object({ weight_map: z.record(z.string(), z.string()) }), index, SHARD_INDEX);
  const names = [...new Set(Object.values(map))];
  const outside = names.find((name) => /[\\/:]|^\.*$/.test(name));
  if (outside !== undefined) throw new InputError(`${SHARD_INDEX} names a shard outside its folder: "${outside}".`);
  return names;
}

export function weightFiles(folder: string): string[] {
  if (existsSync(join(folder, SINGLE_SHARD))) return [SINGLE_SHARD];
  if (existsSync(join(folder, SHARD_INDEX))) return shardNames(readJson(join(folder, SHARD_INDEX)));
  const unreadable = readdirSync(folder).find((name) => /\.(gguf|bin|pt|pth|onnx)$/.test(name));
  if (unreadable?.endsWith('.gguf'))
    throw new InputError(
      `${folder} has no ${SINGLE_SHARD}, and ${unreadable} is a GGUF file. Name that file as the model.`,
    );
  throw new InputError(
    `${folder} has no ${SINGLE_SHARD}${unreadable ? `, and ${unreadable} is in another format` : ''}. Use a safetensors checkpoint or a GGUF file.`,
  );
}

export function openFolder(folder: string): Checkpoint {
  const files = weightFiles(folder);
  const config = readJson(join(folder, 'config.json'));
  const architecture = parseArchitecture(config);
  const tensors = files.flatMap((name) => readSafetensorsIndex(join(folder, name)));
  const described = { architecture, factors: parseFactors(config, architecture, 'config.json') };
  return {
    ...arrangeTensors(tensors, described, { path: folder, describer: 'config.json' }),
    copyTokenizer(to) {
      const tokenizer = Tokenizer.read(folder, architecture);
      writeAtomically(join(to, TOKENIZER_FILE), readFileSync(join(folder, TOKENIZER_FILE)));
      return tokenizer;
    },
  };
}
