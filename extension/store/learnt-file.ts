import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { NewerFormatError, readVersioned, writeVersioned } from './files';
import { storeHome } from './home';

/** A file in one of the store's folders, whose name tells nothing of `key`. */
export function hashedPath(folder: string, key: string): string {
  return join(storeHome(), folder, `${createHash('sha256').update(key).digest('hex').slice(0, 16)}.json`);
}

/** Numbers that were learnt on this machine, and that can be learnt again. */
export class LearntFile<T extends object> {
  private isWritable = true;

  constructor(
    readonly path: string,
    private readonly format: number,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** A damaged file is learnt again. One from a later release is left as it is. */
  read(): T | undefined {
    try {
      return existsSync(this.path) ? readVersioned(this.path, this.format, this.schema) : undefined;
    } catch (error) {
      this.isWritable = !(error instanceof NewerFormatError);
      return undefined;
    }
  }

  write(learnt: T): void {
    try {
      if (this.isWritable) writeVersioned(this.path, this.format, learnt);
    } catch {
      // On a full or read-only disk, suggestions go on and the next start learns again.
    }
  }
}
