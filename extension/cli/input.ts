import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { decoderFor } from '../documents/text';
import { InputError, messageOf } from '../errors';

const LARGEST_SOURCE_BYTES = 64 * 2 ** 20;
const LONGEST_REQUEST = 64 * 2 ** 20;

export function readSource(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${path} does not exist.`);
  if (stats.isDirectory()) throw new InputError(`${path} is a folder, not a file.`);
  if (stats.size > LARGEST_SOURCE_BYTES) throw new InputError(`${path} is larger than the limit of 64 MB.`);
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${messageOf(error)}`);
  }
  const text = decoderFor(bytes).decode(bytes);
  if (text.includes('\0'))
    throw new InputError(`${path} is binary, or UTF-16 without a byte order mark. Save it as UTF-8.`);
  if (text.includes('\uFFFD') && !bytes.includes('\uFFFD'))
    throw new InputError(`${path} is not valid UTF-8 or UTF-16. Save it as UTF-8.`);
  return text;
}

/** Splits a text at a line and a column, both from 1, the column in UTF-16 units. */
export function splitAt(text: string, line: number, column: number): { prefix: string; suffix: string } {
  const lineEnd = /\r\n?|\n|$/g;
  let start = 0;
  let end = lineEnd.exec(text)!;
  for (let number = 1; number < line; number++) {
    if (end[0] === '')
      throw new InputError(
        `--line ${line} is past the end: the file has ${number} ${number === 1 ? 'line' : 'lines'}.`,
      );
    start = lineEnd.lastIndex;
    end = lineEnd.exec(text)!;
  }
  const offset = start + column - 1;
  if (offset > end.index)
    throw new InputError(
      `--column ${column} is past the end of line ${line}, which is column ${end.index - start + 1}.`,
    );
  if (/[\uDC00-\uDFFF]/.test(text.charAt(offset)))
    throw new InputError(`--column ${column} is inside a character that takes two UTF-16 units.`);
  return { prefix: text.slice(0, offset), suffix: text.slice(offset) };
}

/** The lines of a stream that are not blank. An overlong one comes as an error, without ever being held whole. */
export async function* readLines(
  stream: AsyncIterable<Buffer>,
  longest = LONGEST_REQUEST,
): AsyncGenerator<string | InputError> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let start = Buffer.alloc(0);
  let line = '';
  let isOverlong = false;
  // UTF-8 is held as bytes until its line is whole, so that a line in another encoding is refused and not misread.
  const isHeldAsBytes = (): boolean => decoder?.encoding !== 'utf-16le' && decoder?.encoding !== 'utf-16be';
  const decoded = (): string | InputError => {
    if (!isHeldAsBytes()) return line;
    const bytes = Buffer.from(line, 'latin1');
    return isUtf8(bytes) ? bytes.toString() : new InputError('The line is not valid UTF-8. Send UTF-8.');
  };
  function* take(text: string): Generator<string | InputError> {
    for (const [index, part] of text.split(/[\r\n]/).entries()) {
      if (index > 0) {
        if (isOverlong) yield new InputError(`The line is longer than the limit of ${longest} characters.`);
        else if (line.replace(/^\xEF\xBB\xBF/, '').trim()) yield decoded();
        [line, isOverlong] = ['', false];
      }
      isOverlong ||= line.length + part.length > longest;
      line = isOverlong ? '' : line + part;
    }
  }
  for await (let chunk of stream) {
    if (!decoder) {
      chunk = start = Buffer.concat([start, chunk]);
      if (start.length < 2) continue;
      decoder = decoderFor(start);
    }
    yield* take(isHeldAsBytes() ? chunk.toString('latin1') : decoder.decode(chunk, { stream: true }));
  }
  yield* take(`${decoder?.decode() ?? start.toString('latin1')}\n`);
}
