import { resolve } from 'node:path';
import * as z from 'zod';
import { changeBetween } from '../documents/changes';
import { Document } from '../documents/document';
import { inSlices } from '../documents/workspace/slices';
import { logOfVersions } from '../documents/history/versions';
import { linesOf } from '../documents/history/hunks';
import type { NextEdit } from '../edits/outcome';
import { InputError } from '../errors';
import { existingFolder, type Flags } from './arguments';
import { serveLines } from './json-lines';
import { optionsFrom } from './setting-flags';
import { startEngine } from './startup';

const requestSchema = z.object({
  path: z.string().default('untitled'),
  versions: z.array(z.string()).min(1),
  cursor: z.number().int().nonnegative().optional(),
});

/** The edit as one range of the text as it was sent, with the line ends that its neighbours have there. */
function spanOf({ line, parts }: NextEdit, text: string): { start: number; end: number; text: string } {
  const mark = text.startsWith('\uFEFF') ? 1 : 0;
  const document = new Document('', text.slice(mark));
  const offsetOf = (at: NextEdit['end']): number => mark + document.offsetAt({ ...at, line: line + at.line });
  const at = offsetOf(parts[0].start);
  const eol = /\r\n?|\n/.exec(text.slice(at))?.[0] ?? /(\r\n?|\n)[^\r\n]*$/.exec(text.slice(0, at))?.[1] ?? '\n';
  const pieces = parts.map(
    (part, index) =>
      (index > 0 ? text.slice(offsetOf(parts[index - 1].end), offsetOf(part.start)) : '') +
      part.text.replaceAll('\n', eol),
  );
  return { start: offsetOf(parts[0].start), end: offsetOf(parts.at(-1)!.end), text: pieces.join('') };
}

function endOfLastChange(versions: readonly string[]): number {
  const newText = versions.at(-1)!;
  const { offset, text } = changeBetween(versions.findLast((version) => version !== newText) ?? newText, newText);
  return offset + text.length;
}

export async function edit(flags: Flags): Promise<void> {
  const engine = await startEngine(optionsFrom(flags), flags.workspace);
  const root = flags.workspace ? existingFolder(flags.workspace) : process.cwd();
  await inSlices(engine.workspace.scan());
  await serveLines(requestSchema, async ({ versions, cursor = endOfLastChange(versions), ...request }) => {
    const [path, text] = [resolve(root, request.path), versions.at(-1)!];
    if (cursor > text.length)
      throw new InputError(`Bad request: "cursor" is ${cursor}, and the last version has ${text.length} units.`);
    const { edits, isLeading } = logOfVersions(path, versions);
    const file = { path, lines: linesOf(text) };
    const upToCursor = linesOf(text.slice(0, cursor));
    const outcome = await engine.editPredictor.predict({
      file,
      line: upToCursor.length - 1,
      character: upToCursor.at(-1)!.length,
      edits: isLeading ? edits : [],
      staysInFile: true,
    });
    return outcome.outcome === 'suggested' ? { ...outcome, edit: spanOf(outcome.edit, text) } : outcome;
  });
}
