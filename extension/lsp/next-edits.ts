// Next edits, in the form in which Neovim's plug-ins ask GitHub Copilot's server for them.
import { isDeepStrictEqual } from 'node:util';
import type { Command, Position, Range, VersionedTextDocumentIdentifier } from 'vscode-languageserver';
import { EditLog } from '../documents/history/edit-log';
import { type FileHunk, trimmed } from '../documents/history/hunks';
import { keystrokesFor } from '../documents/text';
import { MOST_REFUSALS, type NextEdit } from '../protocol/messages';
import type { OpenDocument } from './documents';
import type { LanguageSession } from './session';

export const EDIT_REQUEST = 'textDocument/copilotInlineEdit';
/** The editor runs it when an edit is accepted. */
export const EDIT_ACCEPTED_COMMAND = 'foredraft.editAccepted';

export interface EditParams {
  textDocument: VersionedTextDocumentIdentifier;
  position: Position;
}

interface InlineEdit {
  textDocument: VersionedTextDocumentIdentifier;
  range: Range;
  text: string;
  command: Command;
}

/** The plug-ins work out the difference themselves, and one counts a line's characters in bytes. So changed lines go whole. */
function replacementOf({ line, oldLines, newLines, parts: [part] }: NextEdit): Pick<InlineEdit, 'range' | 'text'> {
  const at = (position: Position): Position => ({ ...position, line: line + position.line });
  if (oldLines.length === 0 || newLines.length === 0)
    return { range: { start: at(part.start), end: at(part.end) }, text: part.text };
  const end = at({ line: oldLines.length - 1, character: oldLines.at(-1)!.length });
  return { range: { start: { line, character: 0 }, end }, text: newLines.join('\n') };
}

export class NextEdits {
  /** The protocol does not tell who made a change, so each counts as the user's. */
  readonly log = new EditLog();
  private lastShown: NextEdit | undefined;
  private refused: NextEdit[] = [];

  constructor(private readonly session: LanguageSession) {}

  record(change: FileHunk): void {
    const { lastShown } = this;
    const { oldLines, newLines } = trimmed(change);
    const isUndo = lastShown && isDeepStrictEqual([newLines, oldLines], [lastShown.oldLines, lastShown.newLines]);
    if (isUndo) this.refused = [...this.refused.slice(1 - MOST_REFUSALS), lastShown];
    this.log.record(change, true);
  }

  async answer(
    document: OpenDocument,
    { textDocument, position }: EditParams,
    signal: AbortSignal,
  ): Promise<InlineEdit[]> {
    const { session, log } = this;
    const { version } = document;
    await session.settle(document.languageId, false, signal);
    const isOn =
      session.settings.nextEdit && session.settings.trigger === 'automatic' && !session.whyOff(document.languageId);
    if (!isOn || !log.isLeading || log.edits.at(-1)!.path !== document.path || signal.aborted) return [];
    const place = { document, position: document.clamp(position) };
    const params = { place, edits: log.edits, problems: [], refused: this.refused, staysInFile: true };
    const outcome = await session.supervisor.predictEdit(params, signal);
    if (outcome?.outcome !== 'suggested' || document.version !== version) return [];
    const { edit } = outcome;
    if (!isDeepStrictEqual(edit, this.lastShown)) session.history.count('editsShown');
    this.lastShown = edit;
    const characters = keystrokesFor(edit.parts.map(({ text }) => text).join(''));
    const command = { command: EDIT_ACCEPTED_COMMAND, title: 'Count an accepted edit', arguments: [characters] };
    return [{ textDocument, ...replacementOf(edit), command }];
  }
}
