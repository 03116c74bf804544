import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { InputError } from '../errors';
import { TOKENIZER_FILE } from '../model/manifest';
import { expandPath } from '../store/home';
import { isHubId, PRESETS } from './catalog';
import { requireFolder, weightFiles } from './checkpoint/checkpoint';

/** A hub id as it is, or a folder as its real absolute path. A folder that exists outranks a hub id of the same spelling. */
export function sourceOf(name: string): string {
  const path = expandPath(name);
  if (existsSync(path)) return realpathSync(path);
  if (isHubId(name)) return name;
  if (/[\\/]/.test(name) || /^[.~]/.test(name)) return path;
  const presets = PRESETS.map((preset) => preset.name).join(', ');
  throw new InputError(
    PRESETS.some((preset) => preset.name === name)
      ? `"${name}" is a preset. A draft model is named by its hub id or its folder.`
      : `"${name}" is not a preset (${presets}), a hub id (OWNER/NAME) or a folder that exists.`,
  );
}

export function isFolder(source: string): boolean {
  return isAbsolute(source);
}

/** Changes when a checkpoint's files do, so that a folder which was trained further is converted again. */
export function folderRevision(folder: string): string {
  requireFolder(folder);
  const stamps = ['config.json', TOKENIZER_FILE, ...weightFiles(folder)].map((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return [name, stats?.size, stats?.mtimeMs];
  });
  return createHash('sha256').update(JSON.stringify(stamps)).digest('hex').slice(0, 16);
}
