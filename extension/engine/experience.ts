import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Experience } from '../speculation/controller/controller';
import { NewerFormatError, readVersioned, writeVersioned } from '../store/files';
import { storeHome } from '../store/home';

const FORMAT = 1;

const experienceSchema: z.ZodType<Experience> = z.object({
  passShape: z.object({ slope: z.number().positive().max(2), bumps: z.array(z.number().min(-2).max(2)) }),
  chanceWeights: z.record(z.string(), z.number().min(-50).max(50)),
  speedUp: z.number().positive(),
  ledger: z.object({ balance: z.number(), napLeft: z.number().int().min(0), nextNap: z.number().int().positive() }),
});

/** What the controller has learnt about a pair of models on this processor. It holds numbers, and no code. */
export class ExperienceFile {
  private isWritable = true;

  constructor(readonly path: string) {}

  /** Each back end has its own, so that the timings of one do not mislead the controller on another. */
  static for(folders: readonly string[], threads: number, backend: string, isStreamed = false): ExperienceFile {
    const key = JSON.stringify([
      folders.map((folder) => basename(folder)),
      threads,
      cpus()[0]?.model,
      ...(isStreamed ? ['streamed'] : []),
      ...(backend === 'stock' ? [] : [backend]),
    ]);
    return new ExperienceFile(
      join(storeHome(), 'experience', `${createHash('sha256').update(key).digest('hex').slice(0, 16)}.json`),
    );
  }

  /** A damaged file is learnt again. One from a later release is left as it is. */
  read(): Experience | undefined {
    try {
      return existsSync(this.path) ? readVersioned(this.path, FORMAT, experienceSchema) : undefined;
    } catch (error) {
      this.isWritable = !(error instanceof NewerFormatError);
      return undefined;
    }
  }

  write(experience: Experience): void {
    try {
      if (this.isWritable) writeVersioned(this.path, FORMAT, experience);
    } catch {
      // On a full or read-only disk, suggestions go on and the next start learns again.
    }
  }
}
