import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import stubborn from 'stubborn-fs';
import type * as z from 'zod';
import { codeOf, InputError, messageOf } from '../errors';

/** A stored file that a later release wrote. It is left as it is. */
export class NewerFormatError extends Error {}

/** On Windows a virus scanner or an indexer holds a new file for a moment, so a rename is tried for this long. */
const RENAME_MS = process.platform === 'win32' ? 8000 : 0;

/** The library's time runs from when it is given, so it is given for each rename. */
export function renameSurely(from: string, to: string): void {
  stubborn.retry.renameSync({ timeout: RENAME_MS })(from, to);
}

export function isUnwritable(error: unknown): boolean {
  return ['EROFS', 'EACCES', 'EPERM', 'ENOTDIR'].includes(codeOf(error) ?? '');
}

/** Readers see the old content or the new, never a part of it. */
export function writeAtomically(path: string, ...parts: (string | NodeJS.ArrayBufferView)[]): void {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    for (const part of parts) writeFileSync(temporary, part, { flag: 'a', flush: true });
    renameSurely(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Fills `into` from `position` in the file. */
export function readExactly(file: number, into: ArrayBufferView, position: number): void {
  const bytes = new Uint8Array(into.buffer, into.byteOffset, into.byteLength);
  for (let done = 0; done < bytes.length;) {
    const read = readSync(file, bytes, done, bytes.length - done, position + done);
    if (read === 0) throw new Error('A model file ends too early.');
    done += read;
  }
}

export function readJson(path: string): unknown {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new InputError(
      codeOf(error) === 'ENOENT' ? `${path} is missing.` : `Cannot read ${path}: ${messageOf(error)}`,
    );
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${path} is not valid JSON: ${messageOf(error)}`);
  }
}

/** Parses outside data into a type, or says which field of `what` is wrong. */
export function parseAs<T>(schema: z.ZodType<T>, data: unknown, what: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0];
  throw new InputError(`${what}: ${path.length > 0 ? `"${path.join('.')}": ` : ''}${message}`);
}

export function writeVersioned(path: string, format: number, data: object): void {
  writeAtomically(path, JSON.stringify({ format, ...data }));
}

export function readVersioned<T>(path: string, format: number, schema: z.ZodType<T>): T {
  return parseVersioned(readJson(path), path, format, schema);
}

export function parseVersioned<T>(data: unknown, path: string, format: number, schema: z.ZodType<T>): T {
  const found = (data as { format?: unknown } | null)?.format;
  if (typeof found !== 'number') throw new InputError(`${path} has no format version.`);
  if (found > format) {
    throw new NewerFormatError(`${path} has format ${found} and this release reads ${format}. Update Foredraft.`);
  }
  return parseAs(schema, data, path);
}
