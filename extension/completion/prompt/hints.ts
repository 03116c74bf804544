// The text around a prompt's, which the model does not see. Drafters search it too.
import type { AllowedName } from '../../model/constraint';
import { type Cursor, linesAbove } from '../cursor';
import type { TextRequest } from '../generator';
import type { Frame } from './frame';

/** The characters that are taken on each side of the prompt's lines. */
const NEARBY_CHARACTERS = 16_000;
/** The allowed names are drafted as if each stood nearby, after this many characters of the cursor's line. */
const NAME_LEAD = 16;
const MOST_DRAFTED_NAMES = 128;

export function hintsAt(cursor: Cursor, frame: Frame, allowed: readonly AllowedName[] = []): TextRequest['hints'] {
  const above = linesAbove(cursor, 0, frame.start).slice(-NEARBY_CHARACTERS);
  const below = `\n${cursor.below.join('\n')}`.slice(0, NEARBY_CHARACTERS);
  const lead = cursor.lineBefore.slice(-NAME_LEAD);
  const names = allowed.flatMap(({ rests }) => rests.slice(0, MOST_DRAFTED_NAMES)).map((rest) => `${lead}${rest}\n`);
  return { path: cursor.path, nearby: [above, below, cursor.lineAfter, names.join('')], deleted: cursor.deletions };
}
