import { cpus } from 'node:os';
import { basename } from 'node:path';
import * as z from 'zod';
import type { Experience } from '../speculation/controller/controller';
import { hashedPath, LearntFile } from '../store/learnt-file';

const FORMAT = 1;

const experienceSchema: z.ZodType<Experience> = z.object({
  passShape: z.object({ slope: z.number().positive().max(2), bumps: z.array(z.number().min(-2).max(2)) }),
  chanceWeights: z.record(z.string(), z.number().min(-50).max(50)),
  speedUp: z.number().positive(),
  ledger: z.object({ balance: z.number(), napLeft: z.number().int().min(0), nextNap: z.number().int().positive() }),
});

/** What the controller has learnt about a pair of models on this processor. It holds numbers, and no code. */
export class ExperienceFile extends LearntFile<Experience> {
  constructor(path: string) {
    super(path, FORMAT, experienceSchema);
  }

  /** Each back end has its own, so that the timings of one do not mislead the controller on another. */
  static for(folders: readonly string[], threads: number, backend: string, isStreamed = false): ExperienceFile {
    const key = JSON.stringify([
      folders.map((folder) => basename(folder)),
      threads,
      cpus()[0]?.model,
      ...(isStreamed ? ['streamed'] : []),
      ...(backend === 'stock' ? [] : [backend]),
    ]);
    return new ExperienceFile(hashedPath('experience', key));
  }
}
