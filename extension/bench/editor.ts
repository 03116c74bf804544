import type { Cursor } from '../completion/cursor';
import { EditLog } from '../documents/history/edit-log';
import { applied, type FileHunk, type Hunk } from '../documents/history/hunks';
import { changeBetween } from '../documents/changes';
import type { Place, TypedOutcome } from '../protocol/messages';
import type { Release } from './release';

/** A workspace has been open for a while before its first change, so its index has had up to this long. */
const WARMING_MS = 30_000;

/** The part of an editor that an engine knows of: open files, a cursor, and the log of the user's edits. */
export class BenchEditor {
  /** The file that the cursor is in. */
  lines: readonly string[] = [];
  path = '';
  place: Place = { document: { id: 0, version: 0 }, position: { line: 0, character: 0 } };
  private log = new EditLog();
  private openIds: number[] = [];
  private lastId = 0;
  /** The files that the cursor has left, by their paths. */
  private readonly left = new Map<string, Pick<BenchEditor, 'lines' | 'place'>>();

  constructor(readonly release: Release) {}

  /** The files that were open stay so. */
  open(path: string, lines: readonly string[]): void {
    const text = lines.join('\n');
    const document = { id: ++this.lastId, version: 0 };
    const changes = [{ offset: 0, length: 0, text }];
    this.release.open({ ...document, path, languageId: '', isContext: true, changes, length: text.length });
    this.openIds.push(document.id);
    this.left.set(this.path, { lines: this.lines, place: this.place });
    [this.path, this.lines, this.place] = [path, lines, { document, position: { line: 0, character: 0 } }];
  }

  /** Goes back to an open file, with the cursor where it was. */
  switchTo(path: string): void {
    this.left.set(this.path, { lines: this.lines, place: this.place });
    Object.assign(this, this.left.get(path), { path });
  }

  /** Opens the cursor's file alone, with the cursor at its place. */
  openAt({ path, above, lineBefore, lineAfter, below }: Cursor): void {
    this.closeAll();
    this.open(path, [...above, lineBefore + lineAfter, ...below, '']);
    this.moveTo(above.length, lineBefore.length);
  }

  closeAll(): void {
    for (const id of this.openIds.splice(0)) this.release.close(id);
    this.log = new EditLog();
    this.left.clear();
  }

  moveTo(line: number, character: number): void {
    this.place = { ...this.place, position: { line, character } };
  }

  /** Makes a change as the user, and leaves the cursor at the end of its last line. */
  change(hunk: Hunk): void {
    const lines = applied(this.lines, hunk);
    const { id, version } = this.place.document;
    const changes = [changeBetween(this.lines.join('\n'), lines.join('\n'))];
    this.release.edit({ id, from: version, version: version + 1, changes });
    this.log.record({ ...hunk, path: this.path }, true);
    const line = Math.max(0, Math.min(lines.length - 1, hunk.line + Math.max(0, hunk.newLines.length - 1)));
    this.lines = lines;
    this.place = { document: { id, version: version + 1 }, position: { line, character: lines[line]?.length ?? 0 } };
  }

  type(text: string): void {
    const { line, character } = this.place.position;
    const oldLine = this.lines[line];
    const typed = (oldLine.slice(0, character) + text).split('\n');
    this.change({ line, oldLines: [oldLine], newLines: typed.with(-1, typed.at(-1)! + oldLine.slice(character)) });
    this.moveTo(line + typed.length - 1, typed.at(-1)!.length);
  }

  suggest(delayMs = 0, signal = new AbortController().signal): Promise<TypedOutcome> {
    return this.release.complete({ place: this.place, trigger: 'automatic', delayMs, writesAhead: true }, signal);
  }

  async nextEdit(signal = new AbortController().signal): Promise<FileHunk | undefined> {
    const params = { place: this.place, edits: this.log.edits, problems: [], refused: [] };
    return this.log.isLeading ? this.release.predictEdit(params, signal) : undefined;
  }

  /** Makes the folder the workspace, and lets the engine find and index its files from one of them. */
  async openFolder(folder: string, path: string, lines: readonly string[]): Promise<void> {
    this.release.setFolders([folder]);
    this.open(path, lines);
    await this.warmUp();
    this.closeAll();
  }

  /** Lets the engine find and index the workspace's files. */
  async warmUp(signal = AbortSignal.timeout(WARMING_MS)): Promise<void> {
    await this.release.idle({ place: this.place, readAhead: false }, signal);
  }

  /** Lets the engine do its idle work, until that ends or `signal` fires. */
  async idle(signal: AbortSignal): Promise<void> {
    await this.release.idle({ place: this.place, readAhead: true }, signal);
  }
}
