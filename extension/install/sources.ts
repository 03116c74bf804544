// Where a model comes from: the hub, a folder, a GGUF file or Ollama.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../errors';
import { TOKENIZER_FILE } from '../model/manifest';
import { expandPath } from '../store/home';
import { hubFileOf, isHubId, PRESETS } from './catalog';
import type { Checkpoint } from './checkpoint/checkpoint';
import { openFolder, weightFiles } from './checkpoint/folder';
import { openGguf } from './gguf/checkpoint';
import { isGgufName, partsOf } from './gguf/parts';
import { listModels } from './model-store';
import { findOllamaModel, OLLAMA, ollamaFile, ollamaSource } from './ollama';

/** One spelling for each model. A path that exists outranks a hub id of the same spelling. */
export function sourceOf(name: string): string {
  if (name.toLowerCase().startsWith(OLLAMA)) return ollamaSource(name.slice(OLLAMA.length));
  const path = expandPath(name);
  const isThere = existsSync(path);
  if (isThere && statSync(path).isDirectory()) return realpathSync(path);
  // A file keeps its own name, which leads to its other parts. In Hugging Face's cache it is a link to a checksum.
  if (isThere || (isGgufName(path) && existsSync(dirname(path))))
    return partsOf(join(realpathSync(dirname(path)), basename(path)))[0];
  if (isHubId(name)) return name;
  if (hubFileOf(name)) return partsOf(name)[0];
  // An imported model may have come from a path of another system.
  if (listModels().some(({ source }) => source === name)) return name;
  if (/[\\/]|^[.~]/.test(name)) return path;
  const presets = PRESETS.map((preset) => preset.name).join(', ');
  throw new InputError(
    PRESETS.some((preset) => preset.name === name)
      ? `"${name}" is a preset. A draft model is named by its hub id or its folder.`
      : `"${name}" is not a preset (${presets}), a hub id (OWNER/NAME), ollama:NAME, or a folder or file that exists.`,
  );
}

/** Whether it needs no download. */
export function isLocal(source: string): boolean {
  return isAbsolute(source) || source.startsWith(OLLAMA);
}

export function isPresent(source: string): boolean {
  return source.startsWith(OLLAMA) ? findOllamaModel(source) !== undefined : isAbsolute(source) && existsSync(source);
}

export function pathOf(source: string): string {
  const path = source.startsWith(OLLAMA) ? ollamaFile(source) : source;
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found)
    throw new InputError(`The model ${/\.gguf$|sha256-/i.test(path) ? 'file' : 'folder'} ${path} does not exist.`);
  if (!found.isFile() && !found.isDirectory()) throw new InputError(`${path} is neither a file nor a folder.`);
  return path;
}

/** Changes when a local source's files do, so that a model which was trained further or pulled anew is converted again. */
export function localRevision(source: string): string {
  const path = pathOf(source);
  const [folder, names] = statSync(path).isFile()
    ? [dirname(path), partsOf(basename(path))]
    : [path, ['config.json', TOKENIZER_FILE, ...weightFiles(path)]];
  const stamps = names.map((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    // Ollama names a file by its checksum, and touches it at each pull.
    return source.startsWith(OLLAMA) ? name : [name, stats?.size, stats?.mtimeMs];
  });
  return createHash('sha256').update(JSON.stringify(stamps)).digest('hex').slice(0, 16);
}

export async function openCheckpoint(source: string): Promise<Checkpoint> {
  const path = pathOf(source);
  return statSync(path).isFile() ? openGguf(path) : openFolder(path);
}
