import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../errors';
import { ARCHIVE_START, exportModels, importModels } from '../install/archive';
import { bestPreset } from '../install/auto/preset';
import { changeRecord } from '../install/auto/record';
import { catalogModel, formatBytes, presetDownloadBytes, PRESETS } from '../install/catalog';
import { isGgufName } from '../install/gguf/parts';
import { listModels, removeDamagedModels, removeModel } from '../install/model-store';
import { planModels } from '../install/plan';
import { sourceOf } from '../install/sources';
import type { WeightType } from '../model/manifest';
import { expandPath } from '../store/home';
import type { Flags } from './arguments';
import { print, toJson } from './json-lines';
import { outputFile } from './output-file';
import { optionsFrom } from './setting-flags';
import { fetchModels, say } from './startup';
import { formatTable } from './table';

export async function listCommand({ json }: { json?: boolean }): Promise<void> {
  const installed = listModels();
  if (json) return print(toJson({ installed, presets: PRESETS }));
  const presets = PRESETS.map((preset) => {
    const { name, target, draft } = preset;
    return [name, target, draft ?? '', formatBytes(presetDownloadBytes(preset)), catalogModel(target)!.licence];
  });
  const rows = installed.map(({ source, weights, bytes, problem }) => [source, weights, problem ?? formatBytes(bytes)]);
  await print(formatTable([['preset', 'target', 'draft', 'download', 'licence'], ...presets]));
  await print(
    `\n${rows.length > 0 ? formatTable([['installed', 'weights', 'size'], ...rows]) : 'No model is installed.'}`,
  );
}

/** Also repairs: a model whose files have changed is installed again. `auto` asks for Qwen and measures again. */
export async function pullCommand(name: string, flags: Flags): Promise<void> {
  const options = optionsFrom({ ...flags, model: name });
  if (options.model === 'auto') changeRecord({ qwenRefused: false });
  const plan = await planModels(options);
  await removeDamagedModels([plan.targetSpec.source, plan.draftSpec?.source]);
  const { targetFolder, draftFolder } = await fetchModels(options, bestPreset);
  await printInstalled([targetFolder, draftFolder]);
}

async function printInstalled(folders: readonly (string | undefined)[]): Promise<void> {
  for (const { source, weights, folder } of listModels())
    if (folders.includes(folder)) await print(`${source} (${weights}) is installed in ${folder}`);
}

function notInstalled(name: string): InputError {
  return new InputError(`${name} is not installed. "foredraft models list" shows what is.`);
}

/** A preset's draft model goes with it. */
export async function exportCommand(name: string, file: string, { weights }: { weights?: WeightType }): Promise<void> {
  const path = outputFile(file, 'an earlier export', ARCHIVE_START);
  const { targetSpec, draftSpec } = await planModels(optionsFrom({ model: name }));
  const installed = listModels().filter(({ problem }) => !problem);
  const targets = installed.filter(
    (model) => model.source === targetSpec.source && model.weights === (weights ?? model.weights),
  );
  if (targets.length === 0) throw notInstalled(name);
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`${file} is not a file in a folder that exists.`);
  if (isGgufName(path))
    throw new InputError(`${file} is named as a GGUF file, and an export is a tar file. Choose another name.`);
  const models = [...targets, ...installed.filter(({ source }) => source === draftSpec?.source)];
  await exportModels(
    models.map(({ folder }) => folder),
    path,
  );
  await print(`Wrote ${models.map((model) => `${model.source} (${model.weights})`).join(' and ')} to ${path}`);
}

export async function importCommand(file: string): Promise<void> {
  let hasWaited = false;
  const onWait = (): void => {
    if (!hasWaited) say('waiting for another process that is installing a model, or 30 s for one that was killed');
    hasWaited = true;
  };
  await printInstalled(await importModels(expandPath(file), onWait));
}

/** A preset's draft model goes with it, unless another installed preset uses it. */
function sourcesOf(name: string): string[] {
  const installed = new Set(listModels().map(({ source }) => source));
  const preset = PRESETS.find((known) => known.name === name);
  if (!preset) return [installed.has(name) ? name : sourceOf(name)];
  const others = PRESETS.filter((candidate) => candidate !== preset && installed.has(candidate.target));
  const isShared = others.some(({ target, draft }) => preset.draft === target || preset.draft === draft);
  return preset.draft && !isShared && installed.has(preset.target) ? [preset.target, preset.draft] : [preset.target];
}

export async function removeCommand(name: string, { weights }: { weights?: WeightType }): Promise<void> {
  const removed = [];
  for (const source of sourcesOf(name)) removed.push(...(await removeModel(source, weights)));
  if (removed.length === 0) throw notInstalled(name);
  for (const model of removed) await print(`Removed ${model.source} (${model.weights}), ${formatBytes(model.bytes)}`);
}
