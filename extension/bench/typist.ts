// A typist who writes real changes again, and presses Tab only where all that is shown is the author's text.
import { indentOf } from '../completion/cursor';
import { type Hunk, trimmed } from '../documents/history/hunks';
import { keystrokesFor, withLineFeeds } from '../documents/text';
import type { Suggestion } from '../protocol/messages';
import { isWord, similarity, tokensOf } from '../syntax/tokens';
import { hunksMadeBy, isAuthors } from './authors-edits';
import type { BenchEditor } from './editor';
import type { Passage } from './passages';

/** The most that the engine is left alone: at a new place, and at the start of a line. */
const PAUSE_MS = { place: 10_000, line: 1000 };
/** A line that is at least this like its old text is changed in place. Any other is deleted and typed anew. */
const LEAST_SIMILARITY = 0.5;

export interface Tally {
  lines: number;
  /** The keys that the text takes without help, and those that were pressed. Tab is one of them. */
  plainKeys: number;
  keys: number;
  /** Suggestions. A wrong one that is typed through counts once. */
  shown: number;
  right: number;
  rightCharacters: number;
  wrongCharacters: number;
  editsShown: number;
  editsRight: number;
  waitsMs: number[];
}

export function emptyTally(): Tally {
  const suggestions = { shown: 0, right: 0, rightCharacters: 0, wrongCharacters: 0 };
  return { lines: 0, plainKeys: 0, keys: 0, ...suggestions, editsShown: 0, editsRight: 0, waitsMs: [] };
}

/** What is typed for a hunk, between the parts of its line that stay or that the editor indents. */
export interface Gap {
  before: string;
  text: string;
  after: string;
}

export function gapOf({ oldLines, newLines }: Hunk): Gap {
  if (oldLines.length === 1 && newLines.length === 1 && similarity(oldLines[0], newLines[0]) >= LEAST_SIMILARITY) {
    const tokens = tokensOf(newLines[0]);
    const { line: start, newLines: added } = trimmed({ line: 0, oldLines: tokensOf(oldLines[0]), newLines: tokens });
    const [before, after] = [tokens.slice(0, start), tokens.slice(start + added.length)];
    return { before: before.join(''), text: added.join(''), after: after.join('') };
  }
  const text = newLines.map((line) => line.trimEnd()).join('\n');
  return { before: indentOf(text), text: text.slice(indentOf(text).length), after: '' };
}

/** How much of the gap's text a suggestion writes after the first `done` units, if it leaves the author's text. Otherwise 0. */
function gainOf({ insertText, replace }: Suggestion, { before, text, after }: Gap, done: number): number {
  const inserted = withLineFeeds(insertText);
  const start = before.length + done - replace.before;
  const end = start + inserted.length - replace.after - before.length;
  const endsRight = replace.after > 0 ? end === text.length : end <= text.length;
  return endsRight && (before + text + after).startsWith(inserted, start) ? Math.max(0, end - done) : 0;
}

/** The typist looks at the start of a line, after a word's first letter, and after each word or sign. */
function looksAfter(typed: string, next: string): boolean {
  const line = typed.slice(typed.lastIndexOf('\n') + 1);
  if (line.trim() === '') return true;
  const last = tokensOf(line).at(-1)!;
  return isWord(last) ? last.length === 1 || !isWord(next) : last.trim() !== '';
}

/** Types the first `length` units of the gap's text at the editor's cursor. A suggestion may be right beyond them. */
export async function typeGap(editor: BenchEditor, gap: Gap, length: number, tally: Tally): Promise<void> {
  const { text } = gap;
  let [done, isLooking, wrong] = [0, true, ''];
  while (done < length || (done === text.length && isLooking)) {
    let gain = 0;
    if (isLooking) {
      const startMs = performance.now();
      const outcome = await editor.suggest();
      tally.waitsMs.push(performance.now() - startMs);
      const shown = outcome.outcome === 'suggested' ? withLineFeeds(outcome.insertText) : '';
      gain = outcome.outcome === 'suggested' ? gainOf(outcome, gap, done) : 0;
      if (shown && shown !== wrong) {
        tally.shown++;
        tally.right += Number(gain > 0);
        tally[gain > 0 ? 'rightCharacters' : 'wrongCharacters'] += keystrokesFor(shown);
      }
      wrong = gain > 0 ? '' : shown;
    }
    if (done === text.length) return;
    const typed = gain > 0 ? text.slice(done, done + gain) : /^\n[ \t]*|^[^]/u.exec(text.slice(done))![0];
    editor.type(typed);
    tally.keys++;
    done += typed.length;
    wrong = wrong.startsWith(typed) ? wrong.slice(typed.length) : '';
    isLooking = gain > 0 || looksAfter(gap.before + text.slice(0, done), text.slice(done, done + 2));
    if (typed.includes('\n') && done < length) await editor.idle(AbortSignal.timeout(PAUSE_MS.line));
  }
  if (done < text.length) editor.type(text.slice(done));
}

/** One key deletes the old text, or opens a line. */
export function openGap(editor: BenchEditor, hunk: Hunk, { before, after }: Gap): void {
  editor.change({ ...hunk, newLines: hunk.newLines.length > 0 ? [before + after] : [] });
  if (hunk.newLines.length > 0) editor.moveTo(hunk.line, before.length);
}

/** Opens the passage's file, and makes the hunks that come before it. */
export function startPassage(editor: BenchEditor, path: string, { before, hunks, first }: Passage): void {
  editor.open(path, before);
  for (const hunk of hunks.slice(0, first)) editor.change(hunk);
}

/** A next edit is taken if it is the very hunk that comes next. One that is another of the author's counts as right, and is left for later. */
export async function typePassage(editor: BenchEditor, { hunks, first, lineCounts }: Passage): Promise<Tally> {
  const tally = emptyTally();
  for (const [index, lineCount] of lineCounts.entries()) {
    const pending = hunks.slice(first + index);
    const [hunk] = pending;
    const gap = gapOf(hunk);
    const typed = gap.text.split('\n').slice(0, lineCount).join('\n');
    tally.lines += lineCount;
    tally.plainKeys += 1 + keystrokesFor(typed);
    tally.keys++;

    const edit = first + index > 0 ? await editor.nextEdit() : undefined;
    if (edit?.path === editor.path) {
      tally.editsShown++;
      tally.editsRight += Number(isAuthors(edit, pending, editor.lines));
      if (hunksMadeBy(edit, [hunk], editor.lines).length > 0) {
        editor.change(hunk);
        continue;
      }
    }
    openGap(editor, hunk, gap);
    if (gap.text === '') continue;
    await editor.idle(AbortSignal.timeout(PAUSE_MS.place));
    await typeGap(editor, gap, typed.length, tally);
  }
  return tally;
}
