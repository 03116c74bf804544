import { withoutCredentials } from '../../documents/credentials';
import { type Cursor, isOnlyClosers, linesAbove } from '../cursor';
import { canInfill, type Prompt, type Segment, type TextGenerator } from '../generator';
import { LONGEST_LINE } from '../refusals';
import type { Frame } from './frame';

export type Template = 'anchored' | 'standard';

export interface Names {
  repository: string;
  file: string;
}

/** A paragraph that is longer than a line may be loses its start, in steps of this many characters. */
const PARAGRAPH_STEP = 512;

function endOfParagraph(line: string): string {
  return line.length <= LONGEST_LINE
    ? line
    : line.slice((Math.floor(line.length / PARAGRAPH_STEP) - 1) * PARAGRAPH_STEP);
}

/** Every prompt for a suggestion is made here, so none holds a credential. */
function promptOf(segments: readonly Segment[]): Prompt {
  return { segments: segments.map((part) => (typeof part === 'string' ? withoutCredentials(part) : part)), heal: true };
}

/**
 * Orders a prompt from what changes least to what changes most. The standard infilling template splits the file at the
 * cursor, so each keystroke has the suffix prefilled again. The anchored one splits it a little above, and gives the text
 * from there to the cursor as the start of the middle. That leaves the rest of the line out, so it is not used where
 * code follows the cursor.
 */
export function promptFor(
  cursor: Cursor,
  frame: Frame,
  names: Names,
  template: Template,
  model: Pick<TextGenerator, 'controls'>,
): Prompt {
  const hasFileControls = model.controls.has('repository') && model.controls.has('file');
  const lead: Segment[] = hasFileControls
    ? [
        { control: 'repository' },
        `${names.repository}\n`,
        ...frame.chunks.flatMap(({ name, text }): Segment[] => [{ control: 'file' }, `${name}\n${text}`]),
        { control: 'file' },
        `${names.file}\n`,
      ]
    : frame.chunks.map(({ text }) => `${text}\n`);
  const upToCursor = (line: number): string => linesAbove(cursor, line) + endOfParagraph(cursor.lineBefore);
  if (!canInfill(model)) return promptOf([...lead, upToCursor(frame.start)]);

  const [prefix, suffix, middle] =
    template === 'anchored' && isOnlyClosers(cursor.lineAfter)
      ? [linesAbove(cursor, frame.start, frame.anchor), frame.suffix, upToCursor(frame.anchor)]
      : [upToCursor(frame.start), cursor.lineAfter.slice(0, LONGEST_LINE) + frame.suffix, ''];
  const segments: Segment[] = [
    { control: 'prefix' },
    prefix,
    { control: 'suffix' },
    suffix,
    { control: 'middle' },
    middle,
  ];
  return promptOf([...lead, ...segments]);
}
