// Zeta 2 and 2.1 are Seed-Coder models, and see a region as the end of an infilling prompt's prefix.
import type { Segment } from '../../completion/generator';
import { asWindow, type EditFormat, type EditInContext, type Scene, withCursor } from './format';

const CURSOR = '<|user_cursor|>';
const END = '<[end▁of▁sentence]>';
const UPDATED = '>>>>>>> UPDATED';
const FILE = { mark: '<filename>' };
const MIDDLE = { mark: '<[fim-middle]>' };
/** Zed counts 350 tokens for the region and 150 around it, of 3 bytes each. The limit of lines bounds the markers. */
const REGION = { bytes: 1050, contextBytes: 450, lines: 48 };
/** In lines: the least and the most of a block, and how far its start is moved to a line that starts something. */
const BLOCK = { least: 6, most: 16, moved: 4 };
const POOR_START = /^\s*($|[}\])]|(break|continue|return|throw|end);*\s*$)/;
const MARKERS = Array.from({ length: REGION.lines / BLOCK.least + 1 }, (_, index) => `<|marker_${index + 1}|>`);

type Span = [start: number, end: number];

/** Takes a line below and a line above in turn, for as long as they fit. */
function grown(lines: readonly string[], [start, end]: Span, bytes: number): Span {
  const sizeOf = (line: number): number => (line in lines ? Buffer.byteLength(lines[line]) + 1 : Infinity);
  for (let [left, added] = [bytes, 1]; added < REGION.lines; added++) {
    const [fitsAbove, fitsBelow] = [start - 1, end].map((line) => sizeOf(line) <= left);
    if (!fitsAbove && !fitsBelow) break;
    left -= fitsBelow && (added % 2 === 1 || !fitsAbove) ? sizeOf(end++) : sizeOf(--start);
  }
  return [start, end];
}

function marked(mark: string, lines: readonly string[]): string {
  return lines.map((line) => `${mark}${line}\n`).join('');
}

function diffOf({ path, line, above, below, oldLines, newLines }: EditInContext): string {
  const [oldRange, newRange] = [oldLines, newLines].map(
    ({ length }) => `${line - above.length + 1},${above.length + length + below.length}`,
  );
  const body = marked(' ', above) + marked('-', oldLines) + marked('+', newLines) + marked(' ', below);
  return `--- a/${path}\n+++ b/${path}\n@@ -${oldRange} +${newRange} @@\n${body}`;
}

/** The region, and all of the prompt that comes before it. */
function regionOf({ path, lines, cursor, edits }: Scene): { lead: Segment[]; line: number; oldLines: string[] } {
  const [start, end] = grown(
    lines,
    [cursor.line, cursor.line + 1],
    REGION.bytes - Buffer.byteLength(lines[cursor.line]),
  );
  const [first, last] = grown(lines, [start, end], REGION.contextBytes);
  const below = ['', ...lines.slice(end, last)].join('\n');
  const lead = [
    { mark: '<[fim-suffix]>' },
    below.endsWith('\n') ? below : `${below}\n`,
    { mark: '<[fim-prefix]>' },
    ...(edits.length > 0 ? [FILE, `edit_history\n${edits.map(diffOf).join('')}\n`] : []),
    FILE,
    `${path}\n${marked('', lines.slice(first, start))}`,
  ];
  return { lead, line: start, oldLines: lines.slice(start, end) };
}

export const zeta2: EditFormat = {
  mostEdits: 6,
  marks: [CURSOR],
  stops: [UPDATED, END],
  promptFor(scene) {
    const { lead, line, oldLines } = regionOf(scene);
    const region = withCursor(oldLines, line, scene.cursor, CURSOR);
    const lineEnd = oldLines.at(-1) === '' && scene.cursor.line < line + oldLines.length - 1 ? '' : '\n';
    const segments = [...lead, '<<<<<<< CURRENT\n', ...region, `${lineEnd}=======\n`, MIDDLE];
    return { segments, line, oldLines, unchanged: [oldLines.join('\n') + lineEnd + UPDATED] };
  },
  read: (answer, oldLines) =>
    answer.trim() === 'NO_EDITS' ? oldLines : asWindow(answer.replaceAll(CURSOR, ''), oldLines),
};

/** The lines at which the region's blocks start, and its end. */
function boundariesIn(lines: readonly string[]): number[] {
  const starts = [0];
  for (let line = 1; line < lines.length; line++) {
    const passed = line - starts.at(-1)!;
    const moved = lines.slice(line, line + BLOCK.moved + 1).findIndex((text) => !POOR_START.test(text));
    const start = line + Math.max(0, moved);
    const opensParagraph = lines[line].trim() !== '' && lines[line - 1].trim() === '';
    if ((opensParagraph && passed >= BLOCK.least && lines.length - start >= BLOCK.least) || passed >= BLOCK.most)
      starts.push((line = start));
  }
  return [...starts, lines.length];
}

/** Each block after its marker, and the last marker. `textOf` gives the lines from number `first` as one text. */
function inBlocks(lines: readonly string[], textOf: (block: readonly string[], first: number) => Segment[]): Segment[] {
  return boundariesIn(lines).flatMap((start, index, all) => [
    { mark: MARKERS[index] },
    ...(start < lines.length ? textOf(lines.slice(start, all[index + 1]), start) : []),
    ...(all[index + 1] < lines.length ? ['\n'] : []),
  ]);
}

/** It writes only the blocks that change, between their markers. */
export const zeta21: EditFormat = {
  mostEdits: 6,
  marks: [CURSOR, ...MARKERS],
  stops: [END],
  promptFor(scene) {
    const { lead, line, oldLines } = regionOf(scene);
    const region = inBlocks(oldLines, (block, first) => withCursor(block, line + first, scene.cursor, CURSOR));
    const unchanged = inBlocks(oldLines, (block) => [block.join('\n')]);
    return { segments: [...lead, ...region, '\n', MIDDLE], line, oldLines, unchanged };
  },
  read(answer, oldLines) {
    const [, from, text, to] = /^\s*<\|marker_(\d+)\|>([^]*)<\|marker_(\d+)\|>\s*$/.exec(answer) ?? [];
    const boundaries = boundariesIn(oldLines);
    const [start, end] = [from, to].map((number): number | undefined => boundaries[Number(number) - 1]);
    if (start === undefined || end === undefined || start > end) return undefined;
    if (start === end) return oldLines;
    // Some write a line feed after each marker.
    const marks = text.startsWith('\n') && oldLines[start] !== '' ? /^\n|<\|marker_\d+\|>\n?/g : /<\|marker_\d+\|>/g;
    const written = asWindow(text.replace(marks, '').replaceAll(CURSOR, ''), oldLines.slice(start, end));
    return [...oldLines.slice(0, start), ...written, ...oldLines.slice(end)];
  },
};
