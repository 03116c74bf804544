import * as vscode from 'vscode';
import type { References } from '../../protocol/messages';

/** The cursor has to rest this long, so that moving through a file starts no searches. */
const REST_MS = 250;
const MOST_PLACES = 2000;

type Reference = References['places'][number];

function moved(place: Reference, { range: { start, end }, text }: vscode.TextDocumentContentChangeEvent): Reference {
  const position = new vscode.Position(place.line, place.character);
  if (position.isBeforeOrEqual(start)) return place;
  if (position.isBefore(end)) return { ...place, line: start.line, character: start.character };
  const lines = text.split('\n');
  const newEnd = (lines.length > 1 ? 0 : start.character) + lines.at(-1)!.length;
  return {
    ...place,
    line: place.line + start.line - end.line + lines.length - 1,
    character: place.line === end.line ? newEnd + place.character - end.character : place.character,
  };
}

/** Asks the language's own server where the name under the cursor is used. Once the name has changed, it could no longer tell. */
export class ReferencesAhead {
  known: References | undefined;
  private resting: NodeJS.Timeout | undefined;
  private changeCount = 0;

  /** Is called when the cursor moves other than by typing. */
  onMove(document: vscode.TextDocument, position: vscode.Position): void {
    clearTimeout(this.resting);
    const word = vscode.workspace.isTrusted && document.getWordRangeAtPosition(position);
    if (!word) return;
    const isHere = ({ path, line, character }: Reference): boolean =>
      path === document.uri.fsPath && line === word.start.line && character === word.start.character;
    if (!this.known?.places.some(isHere)) this.resting = setTimeout(() => void this.ask(document, word), REST_MS);
  }

  onChange({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    clearTimeout(this.resting);
    this.changeCount++;
    const { known } = this;
    const follow = (place: Reference): Reference =>
      place.path === document.uri.fsPath ? contentChanges.reduce(moved, place) : place;
    this.known = known && { ...known, places: known.places.map(follow) };
  }

  dispose(): void {
    clearTimeout(this.resting);
  }

  private async ask(document: vscode.TextDocument, word: vscode.Range): Promise<void> {
    const [name, { changeCount }] = [document.getText(word), this];
    const found = await Promise.resolve(
      vscode.commands.executeCommand<vscode.Location[]>('vscode.executeReferenceProvider', document.uri, word.start),
    ).catch(() => undefined);
    // After a change, it is not known which text the answer is about.
    if (changeCount !== this.changeCount || !found?.length || found.length > MOST_PLACES) return;
    const places = found.map(({ uri, range: { start } }) => ({
      path: uri.fsPath,
      line: start.line,
      character: start.character,
    }));
    this.known = { name, places };
  }
}
