// Has the model continue the diff of an edit, at one more place.
import { indentOf } from '../../completion/cursor';
import type { TextGenerator, TextResult } from '../../completion/generator';
import { isShowable, MOST_NEW_LINES } from '../history/examples';
import type { FileHunk, Hunk } from '../../documents/history/hunks';

/** A small model takes the idea from these, and they stay cached. */
const PRIMER = `@@
-def scale(box):
+def scale(box, factor):
@@
-    small = scale(frames[0])
+    small = scale(frames[0], factor)
@@
-    size = len(items)
+    size = len(entries)
@@
-    for item in sorted(items, key=rank):
+    for item in sorted(entries, key=rank):
@@
-  const page = load(url);
+  const page = await load(url, signal);
@@
-    return parse(load(base + name));
+    return parse(await load(base + name, signal));
`;
const MOST_LINES_SHOWN = 4;
const MOST_TOKENS = 96;

/** A place, with a draft of its new lines as `newLines`, and the user's edit that it follows from. */
export interface DiffPlace extends FileHunk {
  example: FileHunk;
}

/** The lines that the model puts in the place, and the probability of all of them. */
export interface Rewrite extends Pick<TextResult, 'stats' | 'finish'> {
  newLines: string[];
  /** Most servers give none. */
  probability?: number;
}

function marked(mark: string, lines: readonly string[]): string {
  return lines
    .slice(0, MOST_LINES_SHOWN)
    .map((line) => `${mark}${line}\n`)
    .join('');
}

/** An insertion has the line above it for context. */
function headOf({ oldLines }: Hunk, above: string | undefined): string {
  return `@@\n${oldLines.length > 0 ? marked('-', oldLines) : marked(' ', above !== undefined && isShowable(above) ? [above] : [])}`;
}

/** The place's example, and then the place. More examples take half as long again to prefill, and judge no better. */
export function promptFor(place: DiffPlace, lineAbove: (hunk: FileHunk) => string | undefined): string {
  const { example } = place;
  return PRIMER + headOf(example, lineAbove(example)) + marked('+', example.newLines) + headOf(place, lineAbove(place));
}

/** With `isForced` the model only judges the draft, which takes one pass. */
export async function rewriteAt(
  generator: TextGenerator,
  prompt: string,
  place: DiffPlace,
  isForced: boolean,
  signal?: AbortSignal,
): Promise<Rewrite> {
  const lineCount = Math.min(MOST_NEW_LINES, Math.max(1, place.newLines.length));
  const draft = marked('+', place.newLines) || '@@';
  const { text, finish, stats, trace, confidence } = await generator.generate(
    {
      prompt: { segments: [prompt], heal: false },
      maxTokens: MOST_TOKENS,
      sampling: { temperature: 0 },
      isComplete: (written) => /^[^+\n]/m.test(written) || written.split('\n').length > lineCount,
      forced: isForced ? draft : place.newLines.length > 0 ? '+' : undefined,
      hints: { path: place.path, nearby: [`${prompt.slice(-200)}${draft}`], deleted: [] },
    },
    signal,
  );
  const lines = text
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('+'));
  // A small model miscounts spaces, and the edit is not about them.
  const newLines = lines.map((line, index) =>
    line.slice(1).trim() && place.newLines[index]
      ? indentOf(place.newLines[index]) + line.slice(1).trim()
      : line.slice(1),
  );
  const chances = trace.flat().map(({ probability = 1 }) => probability);
  const told = confidence < 1 ? confidence : undefined;
  return { newLines, finish, stats, probability: chances.length > 0 ? chances.reduce((a, b) => a * b) : told };
}
