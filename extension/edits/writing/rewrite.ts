// Has the model continue the diff of an edit, at one more place.
import { indentOf } from '../../completion/cursor';
import { probabilityUpTo, type Score, type TextGenerator } from '../../completion/generator';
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
/** A text of the model's own that is less likely than this is never shown, so it is not finished. */
const LEAST_PROBABILITY = 0.3;

/** A place, with a draft of its new lines as `newLines`, and the user's edit that it follows from. */
export interface DiffPlace extends FileHunk {
  example: FileHunk;
}

/** The lines that the model puts in the place, and the probability of all of them. Most servers give none. */
export interface Rewrite extends Score {
  newLines: string[];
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

/** The draft as it continues the prompt. A deletion is followed by the next hunk's mark. */
export function draftOf({ newLines }: Pick<Hunk, 'newLines'>): string {
  return marked('+', newLines) || '@@';
}

/** The model writes the place's new lines itself, with the draft to speculate from. */
export async function rewriteAt(
  generator: TextGenerator,
  prompt: string,
  place: DiffPlace,
  signal?: AbortSignal,
): Promise<Rewrite> {
  const lineCount = Math.min(MOST_NEW_LINES, place.newLines.length);
  const { text, finish, stats, tokens } = await generator.generate(
    {
      prompt: { segments: [`${prompt}+`], heal: true },
      maxTokens: MOST_TOKENS,
      sampling: { temperature: 0 },
      isComplete: (written) => /\n[^+\n]/.test(written) || written.split('\n').length > lineCount,
      leastProbability: LEAST_PROBABILITY,
      hints: { path: place.path, nearby: [prompt.slice(-200) + draftOf(place)], deleted: [] },
    },
    signal,
  );
  const lines = `+${text}`
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('+'));
  // A small model miscounts spaces, and the edit is not about them.
  const newLines = lines.map((line, index) =>
    line.slice(1).trim() && place.newLines[index]
      ? indentOf(place.newLines[index]) + line.slice(1).trim()
      : line.slice(1),
  );
  return { newLines, finish, stats, probability: probabilityUpTo(tokens) };
}
