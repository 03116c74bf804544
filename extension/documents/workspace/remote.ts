import { join } from 'node:path';
import { globMatcher } from '../globs';
import { decoderFor } from '../text';
import { IgnoreRules } from './ignore-rules';

/** Each file is a round trip to the other machine. */
const MOST = { files: 300, folders: 200, bytes: 128 * 1024 };

/** A file system that only the editor can reach. Paths are given by their parts below the root. */
export interface RemoteFiles {
  /** Plain files and folders, without links. */
  list(parts: string[]): PromiseLike<{ name: string; isFolder: boolean }[]>;
  /** Undefined for a file of more than `mostBytes`. */
  read(parts: string[], mostBytes: number): PromiseLike<Uint8Array | undefined>;
}

/** The source files of a folder on another machine, shallowest first. What the rules leave out is never read. */
export async function* remoteSources(
  root: string,
  files: RemoteFiles,
  excluded: readonly string[],
): AsyncGenerator<{ path: string; text: string }> {
  const readText = async (parts: string[]): Promise<string> => {
    try {
      const bytes = await files.read(parts, MOST.bytes);
      // Ignore rules hold whatever their comments are written in.
      return bytes ? decoderFor(bytes, { fatal: parts.at(-1) !== '.gitignore' }).decode(bytes) : '';
    } catch {
      return '';
    }
  };
  const ignoreFiles = new Map<string, string>();
  const rules = new IgnoreRules(root, globMatcher(excluded), (path) => ignoreFiles.get(path) ?? '');
  const folders: string[][] = [[]];
  let count = 0;
  for (let index = 0; index < Math.min(folders.length, MOST.folders); index++) {
    const folder = folders[index];
    const entries = await Promise.resolve(files.list(folder)).catch(() => []);
    if (entries.some(({ name }) => name === '.gitignore')) {
      ignoreFiles.set(join(root, ...folder, '.gitignore'), await readText([...folder, '.gitignore']));
    }
    for (const { name, isFolder } of entries) {
      const path = join(root, ...folder, name);
      if (!rules.admitsEntry(path, isFolder)) continue;
      if (isFolder) folders.push([...folder, name]);
      else if (count++ < MOST.files) yield { path, text: await readText([...folder, name]) };
      else return;
    }
  }
}
