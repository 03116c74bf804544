import * as vscode from 'vscode';
import { keystrokesFor } from '../../documents/text';
import { EDIT_PAUSE_MS } from '../../client/debounce';
import { MOST_REFUSALS, type NextEdit } from '../../protocol/messages';
import { isCell, isSource, placeIn } from '../documents';
import type { Session } from '../session';
import { EditDisplay, isOnScreen, rangeOf } from './display';
import { Problems } from './problems';
import { ReferencesAhead } from './references';
import { extentOf, UserChanges } from './user-changes';
import { inWords } from './wording';

/** The key bindings for Tab and Esc hold only while these context keys are set. */
const KEYS = { tab: 'foredraft.editTakesTab', escape: 'foredraft.editVisible' };
/** What has the Tab key ahead of an edit, with the editor's command that hides it. */
const TAB_RIVALS = { suggestWidget: 'hideSuggestWidget', ghostText: 'editor.action.inlineSuggest.hide' };
type TabRival = keyof typeof TAB_RIVALS;
const FORMATTING_MS = 150;
/** A move of the cursor this soon after a change is part of it. */
const KEYSTROKE_MS = 100;
/** Diagnostics that come this long after a change may still be about it. */
const DIAGNOSTICS_MS = 4000;

/** Whether the document still has the lines that the edit was made for. */
function fits(document: vscode.TextDocument, { line, oldLines, above }: NextEdit): boolean {
  const [first, lines] = above === undefined ? [line, oldLines] : [line - 1, [above, ...oldLines]];
  return lines.every((text, at) => first + at < document.lineCount && document.lineAt(first + at).text === text);
}

function insertsAt(edit: NextEdit, document: vscode.TextDocument, position: vscode.Position): boolean {
  const isHere = document.uri.fsPath === edit.path && edit.parts.length === 1 && !edit.isImport;
  return isHere && rangeOf(edit, edit.parts[0]).isEqual(new vscode.Range(position, position));
}

/** An insertion at the cursor becomes ghost text, which the editor itself tells a screen reader of. */
function announce(edit: NextEdit, { document, selection }: vscode.TextEditor): void {
  if (selection.isEmpty && insertsAt(edit, document, selection.active))
    void vscode.commands.executeCommand('editor.action.inlineSuggest.trigger');
  else if (vscode.workspace.getConfiguration('editor').get('accessibilitySupport') === 'on')
    void vscode.window.showInformationMessage(`${inWords(edit).headline} Tab reviews it.`);
}

/** Asks for the edit that follows from the user's last ones, keeps it on show, and makes it on Tab. */
export class NextEdits implements vscode.Disposable {
  private readonly changes = new UserChanges();
  private readonly references = new ReferencesAhead();
  private readonly problems = new Problems();
  private display: EditDisplay | undefined;
  /** With the line that the user had just changed, whose further change outdates it. */
  private shown: { edit: NextEdit; cause: { path: string; line: number } } | undefined;
  private ghost: NextEdit | undefined;
  private refused: NextEdit[] = [];
  private asking = new AbortController();
  private pausing: NodeJS.Timeout | undefined;
  /** From Tab until the following edit is known. */
  private accepting: Promise<void> | undefined;
  private isEditing = false;
  private lastMade: { edit: NextEdit; document: vscode.TextDocument; version: number } | undefined;
  /** Where Tab has left the cursor. It goes on from there, even in a line's indentation. */
  private placedAt: vscode.Position | undefined;
  private tabRival: TabRival | undefined;
  private changedAtMs = -Infinity;
  private readonly savedVersions = new WeakMap<vscode.TextDocument, number>();
  private readonly keys = { tab: false, escape: false };
  private readonly listening: vscode.Disposable;

  /** `onAnswer` is called when the engine is free again. */
  constructor(
    private readonly session: Session,
    private readonly onAnswer: () => void,
  ) {
    const { window, workspace, languages } = vscode;
    this.listening = vscode.Disposable.from(
      workspace.onDidChangeTextDocument((event) => this.onChange(event)),
      workspace.onDidSaveTextDocument((document) => this.onSave(document)),
      workspace.onDidCloseTextDocument(
        (document) => isSource(document) && this.changes.log.forget(document.uri.fsPath),
      ),
      window.onDidChangeTextEditorSelection(
        ({ textEditor }) => textEditor === window.activeTextEditor && this.onMove(),
      ),
      window.onDidChangeActiveTextEditor(() => this.onOtherEditor()),
      window.onDidChangeTextEditorVisibleRanges(() => this.draw()),
      languages.onDidChangeDiagnostics(({ uris }) => this.onDiagnostics(uris)),
      session.onDidChange(() => window.activeTextEditor && !this.isOn(window.activeTextEditor.document) && this.hide()),
      this.references,
    );
    session.supervisor.on('state', ({ kind }) => kind === 'ready' && this.askAfterPause());
    this.onMove();
  }

  /** The context key is set a moment late, so a Tab that finds no edit is given back. */
  async accept(): Promise<void> {
    if (this.accepting) {
      const { version } = vscode.window.activeTextEditor?.document ?? {};
      await this.accepting;
      // The user has not seen the next edit yet, or has typed on.
      if (this.shown || vscode.window.activeTextEditor?.document.version !== version) return;
    }
    const [editor, edit] = [vscode.window.activeTextEditor, this.shown?.edit];
    if (editor && edit && !edit.isImport && !isOnScreen(editor, edit)) return this.goTo(edit);
    if (!(await this.apply())) await vscode.commands.executeCommand('tab');
  }

  /** Tells the edit in a dialog, which a screen reader reads out. */
  async review(): Promise<void> {
    const { shown } = this;
    if (!shown) return void vscode.window.showInformationMessage('No next edit is on show.');
    const { headline, detail } = inWords(shown.edit);
    const answer = await vscode.window.showInformationMessage(headline, { modal: true, detail }, 'Apply');
    if (this.shown?.edit !== shown.edit) return;
    if (!answer) return this.dismiss();
    const editor = vscode.window.activeTextEditor;
    if (editor && !shown.edit.isImport && !isOnScreen(editor, shown.edit)) await this.goTo(shown.edit);
    await this.apply();
  }

  /** Hands over an edit that only inserts at this position, to be ghost text until the document changes. It is not offered again. */
  takeInsertionAt(document: vscode.TextDocument, position: vscode.Position): string | undefined {
    const edit = this.shown?.edit ?? this.ghost;
    if (!edit || !insertsAt(edit, document, position)) return undefined;
    if (this.shown) this.dismiss();
    this.ghost = edit;
    return edit.parts[0].text;
  }

  /** Whether the document's last change is an edit that Tab made, and moved the cursor to. */
  hasJustEdited(document: vscode.TextDocument): boolean {
    const { lastMade } = this;
    return (
      this.isEditing ||
      (lastMade?.document === document && lastMade.version === document.version && !lastMade.edit.isImport)
    );
  }

  /** The editor tells of the suggest widget only when it asks for ghost text. */
  setTabRival(rival: TabRival | undefined): void {
    this.tabRival = rival;
    this.draw();
  }

  async hideTabRival(rival: TabRival): Promise<void> {
    this.setTabRival(undefined);
    await vscode.commands.executeCommand(TAB_RIVALS[rival]);
  }

  dismiss(): void {
    if (this.shown) this.refuse(this.shown.edit);
    this.changedAtMs = -Infinity;
    this.stopAsking();
    this.hide();
  }

  dispose(): void {
    this.stopAsking();
    this.listening.dispose();
    this.display?.dispose();
  }

  private isOn(document: vscode.TextDocument | undefined): boolean {
    return (
      document !== undefined && isSource(document) && !isCell(document) && !this.session.whyNoEdits(document.languageId)
    );
  }

  private onChange(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges, reason } = event;
    if (contentChanges.length === 0 || !isSource(document) || isCell(document)) return;
    this.references.onChange(event);
    this.placedAt = this.ghost = undefined;
    const { lastMade } = this;
    const isUndone =
      reason === vscode.TextDocumentChangeReason.Undo &&
      lastMade?.document === document &&
      lastMade.version === document.version - 1;
    if (isUndone) this.refuse(lastMade.edit);
    const isOwn = this.changes.record(event, this.isOn(document));
    if (reason !== undefined) this.hide();
    for (const change of contentChanges) this.follow(document.uri.fsPath, change);
    if (this.isEditing) return;
    this.accepting = undefined;
    this.stopAsking();
    if (isOwn && Date.now() - this.changedAtMs > DIAGNOSTICS_MS) this.problems.noteBefore(document);
    if (isOwn) this.changedAtMs = Date.now();
    this.askAfterPause();
    this.draw();
  }

  /** Moves the edit on show with a change elsewhere. One on its own lines, or on the line that caused it, ends it. */
  private follow(path: string, change: vscode.TextDocumentContentChangeEvent): void {
    if (!this.shown) return;
    const { edit, cause } = this.shown;
    const { line, oldLines, newLines } = extentOf(change);
    const moved = (edit: { path: string; line: number }, count: number): number | undefined => {
      // A change beside an insertion may be that insertion, made by hand.
      const margin = Number(count === 0);
      if (edit.path !== path || line >= edit.line + count + margin) return edit.line;
      return line + oldLines.length + margin <= edit.line ? edit.line + newLines.length - oldLines.length : undefined;
    };
    const isLineEnd = /^\r?\n\s*$/.test(change.text) && change.range.isEmpty && line === cause.line;
    const [editLine, causeLine] = [moved(edit, edit.oldLines.length), isLineEnd ? cause.line : moved(cause, 1)];
    if (editLine === undefined || causeLine === undefined) this.hide();
    else this.shown = { edit: { ...edit, line: editLine }, cause: { ...cause, line: causeLine } };
  }

  /** A change just before a save is the formatter's. */
  private onSave(document: vscode.TextDocument): void {
    this.savedVersions.set(document, document.version);
    if (Date.now() - this.changedAtMs > FORMATTING_MS || this.lastMade?.version === document.version) return;
    this.changes.log.isLeading = false;
    this.stopAsking();
  }

  private onMove(): void {
    const editor = vscode.window.activeTextEditor;
    this.tabRival = undefined;
    if (editor && this.isOn(editor.document) && !this.isEditing) {
      this.changes.watch(editor.document, editor.selections);
      const isTyping = Date.now() - this.changedAtMs < KEYSTROKE_MS;
      if (!isTyping && !this.shown) this.references.onMove(editor.document, editor.selection.start);
    }
    this.draw();
  }

  private onOtherEditor(): void {
    this.stopAsking();
    const path = vscode.window.activeTextEditor?.document.uri.fsPath;
    if (path !== undefined && path !== this.shown?.edit.path) this.hide();
    this.onMove();
  }

  private onDiagnostics(uris: readonly vscode.Uri[]): void {
    const uri = vscode.window.activeTextEditor?.document.uri.toString();
    const isFresh =
      Date.now() - this.changedAtMs < DIAGNOSTICS_MS && uris.some((changed) => changed.toString() === uri);
    if (isFresh && !this.shown && !this.accepting && !this.pausing) this.askAfterPause();
  }

  private stopAsking(): void {
    this.asking.abort();
    clearTimeout(this.pausing);
    this.pausing = undefined;
  }

  private askAfterPause(): void {
    this.stopAsking();
    if (!this.changes.log.isLeading) return;
    const pausing = setTimeout(
      () => void this.ask().finally(() => this.pausing === pausing && (this.pausing = undefined)),
      Math.max(EDIT_PAUSE_MS, this.session.settings.minDelayMs),
    );
    this.pausing = pausing;
  }

  private async ask(): Promise<void> {
    const { session, changes, refused } = this;
    const editor = vscode.window.activeTextEditor;
    if (!editor || !this.isOn(editor.document) || changes.log.edits.at(-1)?.path !== editor.document.uri.fsPath) return;
    const { document, selection } = editor;
    const { version } = document;
    // A change that leaves the document as the disk has it came from there.
    if (!document.isDirty && this.savedVersions.get(document) !== document.version)
      return changes.log.forget(document.uri.fsPath);
    const { signal } = (this.asking = new AbortController());
    const startMs = performance.now();
    const place = placeIn(document, selection.active);
    const params = {
      place,
      edits: changes.log.edits,
      problems: this.problems.near(editor),
      references: this.references.known,
      refused,
    };
    const outcome = await session.supervisor.predictEdit(params, signal);
    this.onAnswer();
    if (!outcome || signal.aborted || document.version !== version) return;
    // A suggestion has taken the model without a new keystroke, so the question stands.
    if (outcome.outcome === 'none' && outcome.isInterrupted) return this.ask();
    if (outcome.outcome === 'suggested') {
      const isNew = JSON.stringify(outcome.edit) !== JSON.stringify(this.shown?.edit);
      if (isNew) session.history.count('editsShown');
      this.shown = { edit: outcome.edit, cause: changes.log.edits.at(-1)! };
      this.draw();
      if (isNew) announce(outcome.edit, editor);
    }
    // An edit that Tab made remains the one to explain, where none follows it.
    if (outcome.outcome === 'suggested' || !(this.accepting ?? this.shown))
      session.lastEdit = { outcome, latencyMs: performance.now() - startMs };
    session.changed();
  }

  private async goTo(edit: NextEdit): Promise<void> {
    const { shown } = this;
    const { start } = rangeOf(edit, edit.parts[0]);
    const open = vscode.workspace.textDocuments.find(
      (document) => isSource(document) && document.uri.fsPath === edit.path,
    );
    const uri =
      open?.uri ?? vscode.window.activeTextEditor!.document.uri.with({ path: vscode.Uri.file(edit.path).path });
    const editor = await vscode.window.showTextDocument(uri, {
      selection: new vscode.Range(start, start),
      preview: false,
    });
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    // On the way, the editor may report no file or another as active, which hides the edit.
    this.shown = fits(editor.document, edit) ? shown : undefined;
    this.placedAt = start;
    this.draw();
  }

  /** Gives whether there was an edit that still fits. */
  private async apply(): Promise<boolean> {
    const [editor, edit] = [vscode.window.activeTextEditor, this.shown?.edit];
    if (!editor || !edit || !fits(editor.document, edit)) {
      this.hide();
      return false;
    }
    this.accepting = this.make(editor, edit).finally(() => {
      this.accepting = undefined;
      this.draw();
    });
    await this.accepting;
    return true;
  }

  private async make(editor: vscode.TextEditor, edit: NextEdit): Promise<void> {
    const { document } = editor;
    const ranges = edit.parts.map((part) => rangeOf(edit, part));
    this.stopAsking();
    this.shown = undefined;
    this.display?.clear();
    this.changes.watch(document, ranges);
    this.isEditing = true;
    const making = editor.edit((builder) =>
      ranges.forEach((range, index) => builder.replace(range, edit.parts[index].text)),
    );
    const isMade = await Promise.resolve(making).finally(() => (this.isEditing = false));
    if (isMade) {
      const { line, character } = edit.end;
      const end = document.validatePosition(new vscode.Position(edit.line + line, character));
      if (!edit.isImport) editor.selection = new vscode.Selection(end, end);
      this.placedAt = editor.selection.active;
      this.lastMade = { edit, document, version: document.version };
      this.changedAtMs = Date.now();
      this.session.history.count('editsTaken', keystrokesFor(edit.parts.map(({ text }) => text).join('')));
    }
    this.changes.watch(document, editor.selections);
    if (isMade) await this.ask();
  }

  private refuse(edit: NextEdit): void {
    this.refused = [...this.refused.slice(1 - MOST_REFUSALS), edit];
  }

  private hide(): void {
    this.shown = undefined;
    this.draw();
  }

  private isIndenting({ document, selection: { active } }: vscode.TextEditor): boolean {
    return (
      active.character <= document.lineAt(active).firstNonWhitespaceCharacterIndex && !this.placedAt?.isEqual(active)
    );
  }

  private draw(): void {
    const [editor, edit] = [vscode.window.activeTextEditor, this.shown?.edit];
    const isVisible = editor !== undefined && edit !== undefined;
    const takesTab = isVisible && !this.isIndenting(editor);
    if (isVisible) (this.display ??= new EditDisplay()).draw(editor, edit, takesTab && !this.tabRival);
    else this.display?.clear();
    const keys = { escape: isVisible, tab: takesTab || this.accepting !== undefined };
    for (const name of ['tab', 'escape'] as const) {
      if (keys[name] !== this.keys[name]) void vscode.commands.executeCommand('setContext', KEYS[name], keys[name]);
      this.keys[name] = keys[name];
    }
  }
}
