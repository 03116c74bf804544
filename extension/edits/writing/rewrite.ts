// Has the model continue the diff of an edit, at one more place.
import { indentOf } from '../../completion/cursor';
import { probabilityUpTo, type Score, type TextGenerator } from '../../completion/generator';
import { isShowable, MOST_LINES } from '../history/examples';
import type { FileHunk, Hunk, SourceFile } from '../../documents/history/hunks';

/** A small model takes the idea from these, and they stay cached. */
export const PRIMER = `Each change is made again at a second place.

@@ change
-def scale(box):
+def scale(box, factor):
@@ same change
-    small = scale(frames[0])
+    small = scale(frames[0], factor)

@@ change
-\tvar err error = check(a)
+\terr := check(a)
@@ same change
-\tvar err error = check(a)
+\terr := check(a)

@@ change
     Hour,
+    Minute,
@@ same change
         Unit::Day => days(),
         Unit::Hour => hours(),
+        Unit::Minute => minutes(),

@@ change
-function open(port: string) {
+function open(port: number) {
@@ same change, to fix: Argument of type 'string' is not assignable to parameter of type 'number'.
-  open("80");
+  open(80);

@@ change
-  const page = load(url);
+  const page = await load(url, signal);
@@ same change
-    return parse(load(base + name));
+    return parse(await load(base + name, signal));

@@ change
`;
/** Of an example, and of the lines above a sibling's place. */
const MOST_LINES_SHOWN = 6;
const MOST_TOKENS_A_LINE = 64;
/** A text of the model's own that is less likely than this is never shown, so it is not finished. */
const LEAST_PROBABILITY = 0.3;

/** A place, with a draft of its new lines as `newLines`, and the user's edit that it follows from. */
export interface DiffPlace extends FileHunk {
  example: FileHunk;
  kind?: string;
  /** What the editor reports there. */
  message?: string;
}

/** The lines that the model puts in the place, and the probability of all of them. Most servers give none. */
export interface Rewrite extends Score {
  newLines: string[];
}

function marked(mark: string, lines: readonly string[]): string {
  return lines.map((line) => `${mark}${line}\n`).join('');
}

/** An insertion has the `count` lines above it for context. */
function headOf({ line, oldLines }: Hunk, file: SourceFile | undefined, count: number): string {
  const above = oldLines.length === 0 && file ? file.lines.slice(Math.max(0, line - count), line) : [];
  return marked(' ', above.filter(isShowable)) + marked('-', oldLines);
}

/** The place's example, and then the place. More examples take half as long again to prefill, and judge no better. */
export function promptFor(place: DiffPlace, fileAt: (path: string) => SourceFile | undefined): string {
  const { example, kind, message, newLines } = place;
  const [oldLines, written] = [example.oldLines, example.newLines].map((lines) => lines.slice(0, MOST_LINES_SHOWN));
  // A new entry is written after the model has seen two of its siblings'.
  const [ownCount, count] = kind === 'sibling' ? [2, Math.min(MOST_LINES_SHOWN, 2 * newLines.length)] : [1, 1];
  const shown = headOf({ ...example, oldLines }, fileAt(example.path), ownCount) + marked('+', written);
  return `${PRIMER}${shown}@@ same change${message ? `, to fix: ${message}` : ''}\n${headOf(place, fileAt(place.path), count)}+`;
}

/** The draft as it continues the prompt. That has its first mark, since how likely the model finds any new line there says nothing. */
export function draftOf({ newLines }: Pick<Hunk, 'newLines'>): string {
  return marked('+', newLines).slice(1);
}

/** The model writes the place's new lines itself, with the draft to speculate from. */
export async function rewriteAt(
  generator: TextGenerator,
  prompt: string,
  place: DiffPlace,
  signal?: AbortSignal,
): Promise<Rewrite> {
  // An entry of several lines may be longer than its sibling's.
  const lineCount = place.kind === 'sibling' && place.newLines.length > 2 ? MOST_LINES : place.newLines.length;
  const { text, finish, stats, tokens } = await generator.generate(
    {
      prompt: { segments: [prompt], heal: true },
      maxTokens: MOST_TOKENS_A_LINE * (lineCount + 1),
      sampling: { temperature: 0 },
      isComplete: (written) => /\n[^+]/.test(written) || written.split('\n').length > lineCount,
      leastProbability: LEAST_PROBABILITY,
      hints: { path: place.path, nearby: [], deleted: [], original: [`+${draftOf(place)}`] },
    },
    signal,
  );
  const lines = `+${text}`
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('+'));
  // A small model miscounts spaces, and the edit is not about them.
  const newLines = lines.map((line, index) =>
    line.slice(1).trim() && lines.length === place.newLines.length && place.newLines[index]
      ? indentOf(place.newLines[index]) + line.slice(1).trim()
      : line.slice(1),
  );
  return { newLines, finish, stats, probability: probabilityUpTo(tokens, lines.join('\n').length) };
}
