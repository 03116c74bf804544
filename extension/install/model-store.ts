import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors';
import { downloadFolder, folderNameOf, modelFolder } from '../model/folders';
import {
  DamagedModelError,
  type Manifest,
  MANIFEST_FILE,
  readManifest,
  verifyFiles,
  WEIGHT_TYPES,
  type WeightType,
} from '../model/manifest';
import { storeHome } from '../store/home';
import { withLock } from '../store/lock';

export interface InstalledModel {
  folder: string;
  /** A hub id or the folder it came from. Of a model that cannot be read, the name of its folder in the store. */
  source: string;
  weights: WeightType;
  bytes: number;
  /** Why it cannot be used. */
  problem?: string;
}

/** One process at a time installs or removes any form of a model. */
export function withModelLock<T>(
  source: string,
  ...rest: [Parameters<typeof withLock>[1], (signal: AbortSignal) => Promise<T>]
): Promise<T> {
  return withLock(join(storeHome(), 'locks', folderNameOf(source)), ...rest);
}

export function installedManifest(source: string, weights: WeightType): Manifest | undefined {
  try {
    return readManifest(modelFolder(source, weights));
  } catch (error) {
    if (error instanceof DamagedModelError) return undefined;
    throw error;
  }
}

function sizeOf(folder: string): number {
  return readdirSync(folder).reduce(
    (sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}

export function listModels(): InstalledModel[] {
  const root = join(storeHome(), 'models');
  return (existsSync(root) ? readdirSync(root).sort() : []).flatMap((name): InstalledModel[] => {
    const folder = join(root, name);
    const weights = WEIGHT_TYPES.find((type) => name.endsWith(`-${type}`));
    if (!weights) return [];
    try {
      const manifest = readManifest(folder);
      return [{ folder, source: manifest.source, weights, bytes: sizeOf(folder) }];
    } catch (error) {
      return [{ folder, source: name, weights, bytes: 0, problem: messageOf(error) }];
    }
  });
}

/** The manifest goes first, so that a removal which is cut short leaves nothing that looks whole. */
export function deleteModelFolder(folder: string): void {
  rmSync(join(folder, MANIFEST_FILE), { force: true });
  rmSync(folder, { recursive: true, force: true });
}

/** Removes a model in one form or all, with what is left of its download. A user's own folder is never touched. */
export function removeModel(source: string, weights?: WeightType): Promise<InstalledModel[]> {
  return withModelLock(source, {}, () => {
    const removed = listModels().filter(
      (model) =>
        (model.source === source || model.folder === modelFolder(source, model.weights)) &&
        model.weights === (weights ?? model.weights),
    );
    for (const { folder } of removed) deleteModelFolder(folder);
    rmSync(downloadFolder(source), { recursive: true, force: true });
    return Promise.resolve(removed);
  });
}

/** Removes those forms of the given models whose files are not as they were written, so that they get installed again. */
export async function removeDamagedModels(sources: readonly (string | undefined)[]): Promise<void> {
  for (const { folder } of listModels().filter(({ source }) => sources.includes(source))) {
    try {
      await verifyFiles(folder);
    } catch (error) {
      if (error instanceof DamagedModelError) deleteModelFolder(folder);
    }
  }
}
