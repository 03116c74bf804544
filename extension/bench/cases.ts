import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { type Cursor, cursorOf, indentOf } from '../completion/cursor';
import type { Workspace } from '../documents/workspace/workspace';
import { InputError, messageOf } from '../errors';
import { parseAs } from '../store/files';

/** A cursor, with what the author really wrote from there to the end of the line. That text is not in the cursor. */
export interface Case {
  cursor: Cursor;
  truth: string;
}

export const CODE_FILES = /^\.(py|[cm]?[jt]sx?|go|rs|java|kt|c|h|cc|cpp|hpp|cs|rb|php|swift|scala|sh|lua)$/;
export const DATA_FILES = /^\.(json|sql)$/;
/** A cursor has at least this many lines above it, so that the model has something to go on. */
const LINES_ABOVE = 24;

/** A fixed number in [0, 1) for a key, so that every run takes the same cases. */
export function lot(key: string): number {
  return createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32;
}

export function isCode(line: string): boolean {
  return /\w.*\w.*[=(,.:]/.test(line) && line.length < 120 && !/^\s*(#|\/\/|\/?\*|--|"""|>>>)/.test(line);
}

export interface Picking {
  count: number;
  extensions: RegExp;
  /** Lines from the cursor's on that are taken out of the file, as not written yet. */
  hiddenLines: number;
  /** Whether the cursor stands anywhere in the first half of its line, rather than after the indentation. */
  midLine?: boolean;
}

/** Cursors in a folder's files, a file at a time in a fixed random order, and round again if there are too few. */
export function casesIn(
  workspace: Workspace,
  folder: string,
  { count, extensions, hiddenLines, midLine }: Picking,
): Case[] {
  Array.from(workspace.scan());
  const files = workspace
    .filesNear(join(folder, '_'))
    .filter(({ path }) => extensions.test(extname(path)))
    .map((file) => ({ file, name: workspace.nameOf(file.path) }))
    .sort((a, b) => lot(a.name) - lot(b.name));
  const cases: Case[] = [];
  for (let round = 0; cases.length < count && (round === 0 || cases.length > 0); round++) {
    for (const { file, name } of files) {
      if (cases.length === count) break;
      const lines = workspace.read(file)?.split('\n') ?? [];
      const places = [...lines.keys()].filter((line) => line >= LINES_ABOVE && isCode(lines[line]));
      if (places.length === 0) continue;
      const line = places[Math.floor(lot(`${name} ${round}`) * places.length)];
      const indent = indentOf(lines[line]).length;
      const column =
        indent + (midLine ? Math.floor((lot(`${name} ${round} column`) * (lines[line].length - indent)) / 2) : 0);
      const prefix = [...lines.slice(0, line), lines[line].slice(0, column)].join('\n');
      const suffix = ['', ...lines.slice(line + hiddenLines)].join('\n');
      cases.push({ cursor: cursorOf({ path: file.path, prefix, suffix }), truth: lines[line].slice(column).trimEnd() });
    }
  }
  return cases;
}

/**
 * From a case at the start of a line: the line with one to four tokens taken out of its middle, and the whole line with the
 * cursor where they start. None if the line is too short.
 */
export function midLineCases({ cursor, truth: line }: Case): { span: Case; whole: Case }[] {
  const tokens = [...line.matchAll(/\w+|\S/g)];
  const key = `${cursor.line} ${line}`;
  const first = 1 + Math.floor(lot(`${key} first`) * (tokens.length - 2));
  const last = Math.min(tokens.length - 2, first + Math.floor(lot(`${key} count`) * 4));
  if (last < first || first < 1) return [];
  const [start, end] = [tokens[first].index, tokens[last].index + tokens[last][0].length];
  const caseUpTo = (stop: number): Case => ({
    cursor: { ...cursor, lineBefore: cursor.lineBefore + line.slice(0, start), lineAfter: line.slice(stop) },
    truth: line.slice(start, stop),
  });
  return [{ span: caseUpTo(end), whole: caseUpTo(start) }];
}

/** Editing: the lines above the cursor are being written out again, as when code is moved or retyped with a change. */
export function rewriting({ cursor }: Case): Case {
  const passage = cursor.above.slice(-LINES_ABOVE);
  const prefix = [...passage, '', ...passage.slice(0, LINES_ABOVE / 3), ''].join('\n');
  return { cursor: cursorOf({ path: cursor.path, prefix, suffix: '' }), truth: passage[LINES_ABOVE / 3] };
}

const OPENINGS = [
  'The ferry was late again, and by the time it reached the island Marit had changed her mind about the house. She',
  'Nobody at the bakery could agree on why the second batch had failed. The oven was new, the flour was the same, and',
  'When the river froze that winter, the two villages had to deal with each other for the first time in years. At first',
  'A good map leaves out almost everything. The hard part, as any surveyor will tell you, is',
];

/** Text that repeats nothing, on which drafts fail. */
export const PROSE: readonly Case[] = OPENINGS.map((prefix, index) => ({
  cursor: cursorOf({ path: `story-${index}.txt`, prefix, suffix: '' }),
  truth: '',
}));

const taskSchema = z.object({
  task_id: z.string(),
  prompt: z.string(),
  suffix: z.string(),
  canonical_solution: z.string(),
});

/** Tasks from a file of OpenAI's HumanEval infilling. A cursor at the start of a line is moved past the indentation, as an editor would. */
export function humanEvalCases(path: string, count: number): Case[] {
  let tasks: unknown[];
  try {
    const bytes = readFileSync(path);
    const lines = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split('\n');
    tasks = lines.filter((line) => line.trim()).map((line): unknown => JSON.parse(line));
  } catch (error) {
    throw new InputError(`Cannot read HumanEval tasks from ${path}: ${messageOf(error)}`);
  }
  return tasks
    .map((task) => parseAs(taskSchema, task, path))
    .sort((a, b) => lot(a.task_id) - lot(b.task_id))
    .slice(0, count)
    .map(({ task_id: id, prompt, suffix, canonical_solution: solution }) => {
      const indent = prompt.endsWith('\n') ? indentOf(solution) : '';
      const rest = solution.endsWith('\n') ? `\n${suffix}` : suffix;
      const cursor = cursorOf({ path: `${id.replaceAll('/', '-')}.py`, prefix: prompt + indent, suffix: rest });
      return { cursor, truth: solution.slice(indent.length).trimEnd() };
    });
}
