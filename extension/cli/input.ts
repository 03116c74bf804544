import { readFileSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { DecodeStream } from 'encoding-sniffer';
import { BY_MARK, decodeText } from '../documents/decoding';
import { codeOf, InputError, messageOf } from '../errors';

const LARGEST_SOURCE_BYTES = 64 * 2 ** 20;
const LONGEST_REQUEST = 64 * 2 ** 20;

export function readSource(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`${path} does not exist.`);
  if (stats.isDirectory()) throw new InputError(`${path} is a folder, not a file.`);
  if (stats.size > LARGEST_SOURCE_BYTES) throw new InputError(`${path} is larger than the limit of 64 MB.`);
  let text: string;
  try {
    text = decodeText(readFileSync(path), { fatal: true });
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new InputError(`${path} is binary, or not valid UTF-8 or UTF-16. Save it as UTF-8.`);
    throw new InputError(`Cannot read ${path}: ${messageOf(error)}`);
  }
  if (text.includes('\0'))
    throw new InputError(`${path} is binary, or UTF-16 without a byte order mark. Save it as UTF-8.`);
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

/** The JSON lines of a stream that are not blank. A bad one comes as an error, and an overlong one is never held whole. */
export async function* readLines(stream: Readable, longest = LONGEST_REQUEST): AsyncGenerator<string | InputError> {
  // The decoder writes U+FFFD for bytes that are no text, which tells nothing once the sender has written one too.
  let hasOwnReplacement = false;
  stream.on('data', (bytes: Buffer) => (hasOwnReplacement ||= bytes.includes('\uFFFD')));
  const texts: AsyncIterable<string> = stream.pipe(new DecodeStream(BY_MARK));
  async function* bounded(): AsyncGenerator<string> {
    let held = 0;
    for await (const text of texts) {
      const hasEnd = /[\r\n]/.test(text);
      // From Node 24 on, readline also ends a line at these two, which a JSON string may hold.
      if (hasEnd || held <= longest) yield text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
      held = hasEnd ? 0 : held + text.length;
    }
  }
  for await (const line of createInterface({ input: Readable.from(bounded()) })) {
    if (line.length > longest) yield new InputError(`The line is longer than the limit of ${longest} characters.`);
    else if (line.includes('\uFFFD') && !hasOwnReplacement)
      yield new InputError('The line is not valid UTF-8. Send UTF-8.');
    else if (line.trim()) yield line;
  }
}
