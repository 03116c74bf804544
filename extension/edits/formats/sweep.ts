// Sweep's models see a window as it was before the last edits and as it is, and write it as it will be.
import type { Segment } from '../../completion/generator';
import { undone } from '../../documents/history/hunks';
import { asWindow, type EditFormat, type EditInContext, type Scene, withCursor } from './format';

const FILE = { mark: '<|file_sep|>' };
const CURSOR = '<|cursor|>';
const STOPS = [FILE.mark, '<|endoftext|>', '</s>'];
/** Sweep's server shows 300 lines, from a multiple of 150. A CPU takes too long over so many. Steps keep the prompt's start cached. */
const WIDE = { lines: 100, step: 50 };

function section(title: string, ...body: Segment[]): Segment[] {
  return [FILE, `${title}\n`, ...body, '\n'];
}

function beforeAndAfter({ above, below, oldLines, newLines }: EditInContext, context: number): string {
  const [before, after] = [oldLines, newLines].map((lines) =>
    [...above.slice(-context), ...lines, ...below.slice(0, context)].join('\n'),
  );
  return `original:\n${before}\nupdated:\n${after}`;
}

function windowOf({ lines, cursor }: Scene, above: number, below: number): { line: number; oldLines: string[] } {
  const line = Math.max(0, cursor.line - above);
  return { line, oldLines: lines.slice(line, cursor.line + below + 1) };
}

/** The format of the 1.5B model. */
export const sweepFirst: EditFormat = {
  mostEdits: 3,
  marks: [],
  stops: STOPS,
  promptFor(scene) {
    const { path, edits } = scene;
    const { line, oldLines } = windowOf(scene, 10, 10);
    const last = edits.slice(-1).filter((edit) => edit.path === path);
    const segments = [
      ...edits.flatMap((edit) => section(`${edit.path}.diff`, beforeAndAfter(edit, 3))),
      ...section(`original/${path}`, undone(oldLines, line, last).join('\n')),
      ...section(`current/${path}`, oldLines.join('\n')),
      FILE,
      `updated/${path}\n`,
    ];
    return { segments, line, oldLines, unchanged: [`${oldLines.join('\n')}\n`] };
  },
  read: asWindow,
};

/** The format of the 0.5B and the 7B. Lines count from 1. */
export const sweep: EditFormat = {
  mostEdits: 6,
  marks: [CURSOR],
  stops: STOPS,
  promptFor(scene) {
    const { path, lines, cursor, edits } = scene;
    const { line, oldLines } = windowOf(scene, 2, 5);
    const own = edits.filter((edit) => edit.path === path);
    const wideStart = Math.max(0, Math.round(cursor.line / WIDE.step) - 1) * WIDE.step;
    const span = `${path}:${line + 1}:${line + oldLines.length}`;
    const spanOf = (edit: EditInContext): string =>
      `${edit.path}:${edit.line + 1}:${edit.line + Math.max(1, edit.newLines.length)}`;
    const segments = [
      ...section(path, undone(lines.slice(wideStart, wideStart + WIDE.lines), wideStart, own).join('\n')),
      ...edits.flatMap((edit) => section(spanOf(edit), beforeAndAfter(edit, 1))),
      ...section(`original/${span}`, undone(oldLines, line, own).join('\n')),
      ...section(`current/${span}`, ...withCursor(oldLines, line, cursor, CURSOR)),
      FILE,
      `updated/${span}\n`,
    ];
    return { segments, line, oldLines, unchanged: [`${oldLines.join('\n')}\n`] };
  },
  read: (answer, oldLines) => asWindow(answer.replaceAll(CURSOR, ''), oldLines),
};
