import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { InputError } from '../errors';
import { expandPath } from '../store/home';

/** The path of a file that a command is to write. It may replace only an earlier one of its `kind`, which starts with `start`. */
export function outputFile(name: string, kind: string, start: string): string {
  const path = expandPath(name);
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (/[\\/]\.?$/.test(name) || found?.isDirectory()) throw new InputError(`${name} is a folder. Name a file.`);
  if (!found) return path;
  const bytes = Buffer.alloc(start.length);
  if (found.isFile()) {
    const file = openSync(path, 'r');
    readSync(file, bytes);
    closeSync(file);
  }
  if (bytes.toString() !== start) throw new InputError(`${path} exists and is not ${kind}. Name another file.`);
  return path;
}
