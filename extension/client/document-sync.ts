import { join, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exclusionOf } from '../documents/exclusion';
import { globMatcher } from '../documents/globs';
import * as protocol from '../protocol/messages';
import type { EditorDocument, EditorPlace } from './editor-document';

/** In UTF-16 units: the most that one message carries. Copying 500 KB at once held the extension host for over 20 ms. */
const PIECE = 64 * 1024;
/** What a change adds to a message beside its text. */
const CHANGE_OVERHEAD = 64;
/** Between two pieces, so that they never add up to one long hold. */
const GAP_MS = 3;
/** The daemon copies a text for each change. Past this product of changes and length, sending it again is quicker. */
const MOST_COPYING = 2 ** 27;
/** Documents up to `context` units are sent in the background, and those up to `asked` only when a request names them. */
const LONGEST = { context: 512 * 1024, asked: 64 * 2 ** 20 };

type Notify = <P>(type: protocol.Notification<P>, params: P) => void;

/** What the daemon has of one document. */
interface Copy extends protocol.DocumentVersion {
  /** While it is being sent: how much of the text has gone, and the edits of that part which the next piece carries. */
  partial?: { length: number; changes: protocol.TextChange[] };
  sending?: Promise<void>;
}

function sizeOf(changes: readonly protocol.TextChange[]): number {
  return changes.reduce((size, { text }) => size + text.length + CHANGE_OVERHEAD, 0);
}

/** Keeps one daemon's copies of the editor's documents up to date: each is sent once, and then by its edits. */
export class DocumentSync {
  private readonly copies = new Map<EditorDocument, Copy>();
  private readonly offered = new Set<EditorDocument>();
  private roots: readonly string[] = [];
  private isExcluded = globMatcher([]);
  private lastId = 0;
  private isOffering = false;
  private isDisposed = false;

  constructor(private readonly notify: Notify) {}

  /** Every document is withdrawn, since what it may be used for may have changed. */
  setFolders(folders: protocol.Folders): void {
    this.roots = folders.paths;
    for (const document of this.copies.keys()) this.close(document);
    this.notify(protocol.SetFolders, folders);
  }

  setExcluded(globs: readonly string[]): void {
    this.isExcluded = globMatcher(globs);
    for (const document of this.copies.keys()) if (this.refusalOf(document)) this.close(document);
  }

  /** Why nothing of the file is sent, if it is not. */
  exclusionOf(path: string): string | undefined {
    const root = this.roots.findLast((folder) => path.startsWith(join(folder, sep)));
    return exclusionOf(path, (asked) => this.isExcluded(asked, root));
  }

  /** Why the document is never sent, if it is not. */
  refusalOf(document: EditorDocument): string | undefined {
    const reason = document.refusal ?? this.exclusionOf(document.path);
    return (
      reason ?? (this.copies.has(document) || document.length <= LONGEST.asked ? undefined : 'it is larger than 64 MB')
    );
  }

  /** Sends a document in the background, as context for the others. */
  offer(document: EditorDocument): void {
    if (!document.isContext || this.copies.has(document)) return;
    this.offered.add(document);
    if (!this.isOffering) void this.sendOffered();
  }

  /** Is called with the changes that have led to the document's present version. */
  edit(document: EditorDocument, changes: readonly protocol.TextChange[]): void {
    const copy = this.copies.get(document);
    if (!copy || document.version <= copy.version) return;
    const { id, version: from, partial } = copy;
    copy.version = document.version;
    const isSmall =
      sizeOf(changes) <= PIECE && (changes.length === 1 || changes.length * document.length <= MOST_COPYING);
    const isSendable = isSmall && (!partial || addToPartial(partial, changes));
    if (isSendable && !partial) this.notify(protocol.EditDocument, { id, from, version: copy.version, changes });
    if (isSendable) return;
    this.close(document);
    this.offer(document);
  }

  close(document: EditorDocument): void {
    const copy = this.copies.get(document);
    this.copies.delete(document);
    this.offered.delete(document);
    if (copy) this.notify(protocol.CloseDocument, { id: copy.id });
  }

  /**
   * Makes a request once the daemon has the place's documents, and once more if its copies prove stale. Gives undefined
   * if one of them changes before that, since the place then means something else.
   */
  async ask<T>(place: EditorPlace, request: (place: protocol.Place) => Promise<T>): Promise<T | undefined> {
    const documents = [place.document, ...(place.cellsAbove ?? [])];
    const versions = documents.map(({ version }) => version);
    const attempt = async (): Promise<T | undefined> => {
      const copies = await this.sendAll(documents);
      const isCurrent = (document: EditorDocument, index: number): boolean =>
        this.copies.get(document) === copies[index] && document.version === versions[index];
      if (!documents.every(isCurrent)) return undefined;
      const [document, ...cellsAbove] = copies.map(({ id, version }) => ({ id, version }));
      return request({ ...place, document, cellsAbove });
    };
    try {
      return await attempt();
    } catch (error) {
      if (!protocol.hasCode(error, protocol.STALE_DOCUMENT)) throw error;
      for (const document of documents) this.close(document);
      return attempt();
    }
  }

  /** The connection has ended. */
  dispose(): void {
    this.isDisposed = true;
    this.copies.clear();
    this.offered.clear();
  }

  /** Documents are sent one after the other, with a gap after each piece's worth of text. */
  private async sendAll(documents: readonly EditorDocument[]): Promise<Copy[]> {
    const copies: Copy[] = [];
    let sinceGap = 0;
    for (const document of documents) {
      if (sinceGap > PIECE) {
        await sleep(GAP_MS);
        sinceGap = 0;
      }
      if (!this.copies.has(document) && documents.length > 1) sinceGap += document.length + CHANGE_OVERHEAD;
      copies.push(this.copyOf(document));
      await copies.at(-1)?.sending;
    }
    return copies;
  }

  private async sendOffered(): Promise<void> {
    this.isOffering = true;
    for (const document of this.offered) {
      await sleep(GAP_MS);
      if (this.offered.delete(document) && !this.refusalOf(document) && document.length <= LONGEST.context)
        await this.copyOf(document).sending;
    }
    this.isOffering = false;
  }

  /** Gives the daemon's copy, and starts to send the document if that copy is missing or out of date. */
  private copyOf(document: EditorDocument): Copy {
    const known = this.copies.get(document);
    if (known?.version === document.version) return known;
    this.close(document);
    const copy: Copy = { id: ++this.lastId, version: document.version };
    if (this.isDisposed || this.refusalOf(document)) return copy;
    this.copies.set(document, copy);
    copy.sending = this.send(document, copy);
    return copy;
  }

  private async send(document: EditorDocument, copy: Copy): Promise<void> {
    const partial = (copy.partial = { length: 0, changes: [] as protocol.TextChange[] });
    while (this.copies.get(document) === copy) {
      const text = document.slice(partial.length, partial.length + PIECE);
      const changes = [...partial.changes.splice(0), { offset: partial.length, length: 0, text }];
      partial.length += text.length;
      if (text.length < PIECE - 1) {
        const { path, languageId, isContext } = document;
        const { id, version } = copy;
        copy.partial = undefined;
        return this.notify(protocol.OpenDocument, {
          id,
          version,
          path,
          languageId,
          isContext,
          changes,
          length: partial.length,
        });
      }
      this.notify(protocol.DocumentPiece, { id: copy.id, changes });
      await sleep(GAP_MS);
    }
  }
}

/** Notes the changes that touch the part which has been sent. Gives false if one reaches over its end. */
function addToPartial(partial: NonNullable<Copy['partial']>, changes: readonly protocol.TextChange[]): boolean {
  for (const change of changes) {
    if (change.offset >= partial.length) continue;
    if (change.offset + change.length > partial.length) return false;
    partial.changes.push(change);
    partial.length += change.text.length - change.length;
  }
  return true;
}
