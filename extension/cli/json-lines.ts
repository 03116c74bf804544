import { once } from 'node:events';
import type * as z from 'zod';
import { InputError, messageOf } from '../errors';
import { parseAs } from '../store/files';
import { readLines } from './input';

export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

/** Times go out in tenths of a millisecond. */
export function toJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (key, item: unknown) => (key.endsWith('Ms') && typeof item === 'number' ? Math.round(item * 10) / 10 : item),
    indent,
  );
}

function parseLine<T>(schema: z.ZodType<T>, line: string | InputError): T {
  if (line instanceof InputError) throw line;
  if (line.includes('\0')) throw new InputError('The line is binary, or UTF-16 without a byte order mark. Send UTF-8.');
  let data: unknown;
  try {
    data = JSON.parse(line.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw new InputError(`The line is not valid JSON: ${messageOf(error)}`);
  }
  return parseAs(schema, data, 'Bad request');
}

/** Answers each line of standard input with one of standard output. A bad line gets an error, and the next is served. */
export async function serveLines<T>(schema: z.ZodType<T>, answer: (request: T) => Promise<object>): Promise<void> {
  for await (const line of readLines(process.stdin)) {
    try {
      await print(toJson(await answer(parseLine(schema, line))));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      await print(toJson({ outcome: 'error', message: error.message }));
    }
  }
}
