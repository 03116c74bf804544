import { advance, belowCells, type Cursor, cursorAt } from '../completion/cursor';
import { PROMPTED_EDITS } from '../completion/prompt/recent-edits';
import { applyChange, StaleDocumentError, type TextChange } from '../documents/changes';
import { Document } from '../documents/document';
import { EditLog } from '../documents/history/edit-log';
import type { FileHunk } from '../documents/history/hunks';
import { withLineFeeds } from '../documents/text';
import type { Workspace } from '../documents/workspace/workspace';
import type { DocumentVersion, EditParams, OpenParams, Place } from '../protocol/messages';

/** One client's documents. A copy that has missed a message is dropped, and the next request for it has it sent again. */
export class OpenDocuments {
  private readonly copies = new Map<number, { document: Document; isContext: boolean }>();
  /** The texts that are still coming in pieces. */
  private readonly incoming = new Map<number, string>();
  /** The documents that were edited since the workspace was last given their text. */
  private readonly unpublished = new Set<Document>();
  private readonly log = new EditLog();

  constructor(private readonly workspace: Workspace) {}

  addPiece(id: number, changes: readonly TextChange[]): void {
    this.dropIfStale(id, () => this.incoming.set(id, changes.reduce(applyChange, this.incoming.get(id) ?? '')));
  }

  open({ id, version, path, languageId, isContext, changes, length }: OpenParams): void {
    this.addPiece(id, changes);
    const text = this.incoming.get(id);
    this.close(id);
    if (text?.length !== length) return;
    // What gives no context keeps its edits to itself. So does each of a notebook's cells, although they share a path.
    const log = isContext ? this.log : new EditLog();
    this.copies.set(id, { document: new Document(path, text, languageId, version, log), isContext });
    if (isContext) this.workspace.setOpen(path, text);
  }

  edit({ id, from, version, changes }: EditParams): void {
    this.dropIfStale(id, () => {
      const document = this.get({ id, version: from });
      document.edit(changes, version);
      if (this.copies.get(id)?.isContext) this.unpublished.add(document);
    });
  }

  close(id: number): void {
    const copy = this.copies.get(id);
    this.copies.delete(id);
    this.incoming.delete(id);
    if (!copy) return;
    this.unpublished.delete(copy.document);
    if (copy.isContext) this.workspace.setOpen(copy.document.path, undefined);
    copy.document.dispose();
  }

  closeAll(): void {
    for (const id of this.copies.keys()) this.close(id);
  }

  /** Throws a `StaleDocumentError` unless it has each of the place's documents in the version that is named. */
  cursorAt(place: Place): Cursor {
    const { position, cellsAbove = [], entry } = place;
    const document = this.documentAt(place);
    const inCell = { ...cursorAt(document, document.offsetAt(position)), edits: this.editsFor(document) };
    const cursor = belowCells(
      inCell,
      cellsAbove.map((cell) => this.get(cell)),
    );
    return entry ? advance(cursor, withLineFeeds(entry.text), entry.replaced) : cursor;
  }

  /** Throws as `cursorAt` does. */
  documentAt({ document: named }: Place): Document {
    const document = this.get(named);
    this.publishAllBut(document);
    return document;
  }

  /** The last edits that a prompt for `active` may show. Those of a file that gives no context stay out. */
  private editsFor(active: Document): FileHunk[] {
    const { workspace } = this;
    const context = [...this.copies.values()].filter(({ isContext }) => isContext).map(({ document }) => document);
    const edits = [...new Set([this.log, active.log!])].flatMap((log) => log.edits);
    return edits.slice(-PROMPTED_EDITS).filter((edit) => {
      if (edit.path === active.path) return active.mayQuote(edit, edits);
      const edited = context.find(({ path }) => path === edit.path);
      return edited && workspace.fileAt(edit.path) && workspace.mayQuote(edit.path) && edited.mayQuote(edit, edits);
    });
  }

  /** The document that is being typed in is no context for itself, and publishing it would index it at every pause. */
  private publishAllBut(active: Document): void {
    for (const document of this.unpublished) {
      if (document === active) continue;
      this.workspace.setOpen(document.path, document.text);
      this.unpublished.delete(document);
    }
  }

  private get({ id, version }: DocumentVersion): Document {
    const document = this.copies.get(id)?.document;
    if (document?.version !== version)
      throw new StaleDocumentError(`Version ${version} of the document has not arrived.`);
    return document;
  }

  private dropIfStale(id: number, change: () => unknown): void {
    try {
      change();
    } catch (error) {
      this.close(id);
      if (!(error instanceof StaleDocumentError)) throw error;
    }
  }
}
