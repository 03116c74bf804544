import * as z from 'zod';
import { Calibration, type Misses } from '../completion/confidence/calibration';
import { hashedPath, LearntFile } from '../store/learnt-file';

const FORMAT = 1;
const missesSchema = z.object({ seen: z.number().nonnegative(), expected: z.number().nonnegative() });

export function calibrationFile(path: string): LearntFile<Misses> {
  return new LearntFile(path, FORMAT, missesSchema);
}

/** Each model's calibration, which a daemon's clients share. A benchmark's are not stored, since no user is typing. */
export class Calibrations {
  private readonly byModel = new Map<string, { calibration: Calibration; file?: LearntFile<Misses>; saved: Misses }>();

  constructor(private readonly areStored = true) {}

  of(model: string): Calibration {
    if (!this.byModel.has(model)) {
      const file = this.areStored ? calibrationFile(hashedPath('calibration', model)) : undefined;
      const calibration = new Calibration(file?.read());
      this.byModel.set(model, { calibration, file, saved: calibration.misses });
    }
    return this.byModel.get(model)!.calibration;
  }

  save(): void {
    for (const entry of this.byModel.values())
      if (entry.saved !== entry.calibration.misses) entry.file?.write((entry.saved = entry.calibration.misses));
  }
}
