import { isOnlyClosers } from '../../syntax/lines';
import type { InfillTemplate } from '../../model/infilling';
import { type Cursor, linesAbove } from '../cursor';
import type { Prompt, Segment, TextGenerator } from '../generator';
import type { Frame } from './frame';

export type Template = 'anchored' | 'standard';

export interface Names {
  repository: string;
  file: string;
}

function promptOf(segments: Segment[]): Prompt {
  return { segments, heal: true };
}

/** The two sides of a hole, in the order in which the model was trained on them. */
export function aroundHole({ isSuffixFirst }: InfillTemplate, prefix: string, suffix: string): Segment[] {
  const sides: Segment[][] = [
    [{ control: 'prefix' }, prefix],
    [{ control: 'suffix' }, suffix],
  ];
  return [...(isSuffixFirst ? sides.reverse() : sides).flat(), { control: 'middle' }];
}

type Lead = Pick<Frame, 'chunks' | 'heading'>;

function plainLead({ chunks, heading = '' }: Lead): string {
  return chunks.map(({ text }) => `${text}\n`).join('') + heading;
}

/** What goes before the hole's sides, and at the start of the prefix. Without a token for files, passages go there. */
function leadOf({ spellings, hasPathInPrefix }: InfillTemplate, frame: Lead, names: Names): [Segment[], string] {
  if (!spellings.file) return [[], plainLead(frame)];
  const path = `${names.file}\n`;
  const lead: Segment[] = [
    ...(spellings.repository
      ? [{ control: 'repository' } as const, names.repository + (hasPathInPrefix ? '' : '\n')]
      : []),
    ...frame.chunks.flatMap(({ name, text }): Segment[] => [{ control: 'file' }, `${name}\n${text}`]),
    { control: 'file' },
  ];
  return hasPathInPrefix ? [lead, path] : [[...lead, path], ''];
}

/**
 * Orders a prompt from what changes least to what changes most. The standard infilling template splits the file at the
 * cursor, so each keystroke has the suffix prefilled again. The anchored one splits it a little above, and gives the text
 * from there to the cursor as the start of the middle. That leaves the rest of the line out, so it is not used where
 * code follows the cursor. A model that takes the suffix first needs no anchor.
 */
export function promptFor(
  cursor: Cursor,
  frame: Frame,
  names: Names,
  template: Template,
  { infilling }: Pick<TextGenerator, 'infilling'>,
): Prompt {
  const upToCursor = (line: number): string => linesAbove(cursor, line) + cursor.lineBefore;
  const { start, split, heading = '' } = frame;
  const far = { name: names.file, text: (infilling?.spellings.file ? '' : heading) + linesAbove(cursor, start, split) };
  const passages = { heading, chunks: [...frame.chunks, ...(split > start ? [far] : []), ...frame.late] };
  if (!infilling) return promptOf([plainLead(passages), upToCursor(split)]);

  const isSteady = template === 'anchored' && isOnlyClosers(cursor.lineAfter);
  const suffix = (isSteady ? '' : cursor.lineAfter) + frame.suffix;
  const [prefix, middle] =
    isSteady && !infilling.isSuffixFirst
      ? [linesAbove(cursor, split, frame.anchor), upToCursor(frame.anchor)]
      : [upToCursor(split), ''];
  const [lead, prefixLead] = leadOf(infilling, passages, names);
  return promptOf([...lead, ...aroundHole(infilling, prefixLead + prefix, suffix), middle]);
}
