// The editor's open documents, as the client's types have them.
import { fileURLToPath } from 'node:url';
import type { Position, TextDocumentContentChangeEvent, TextDocumentItem } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { EditorDocument } from '../client/editor-document';
import { changeBetween, overLineEnds, type TextChange } from '../documents/changes';
import { type FileHunk, linesIn } from '../documents/history/hunks';

/** A document that is no file is known by what follows its scheme. */
export function pathOf(uri: string): string {
  return /^file:\/\/(\/|localhost)/i.test(uri) || (process.platform === 'win32' && /^file:/i.test(uri))
    ? fileURLToPath(uri)
    : uri.replace(/^[\w+.-]+:/, '') || 'untitled';
}

/** Our own count, since the editor's need not rise with each change, and starts anew when a document is reopened. */
let lastVersion = 0;

/** The library logs what a handler throws, and goes on with the next message. */
function requireText(text: unknown): void {
  if (typeof text !== 'string') throw new Error('The message has no "text".');
}

export class OpenDocument implements EditorDocument {
  readonly uri: string;
  readonly path: string;
  readonly languageId: string;
  readonly isContext = true;
  version = ++lastVersion;
  private readonly text: TextDocument;

  constructor({ uri, languageId, text }: TextDocumentItem) {
    requireText(text);
    [this.uri, this.path, this.languageId] = [uri, pathOf(uri), languageId];
    this.text = TextDocument.create(uri, languageId, 0, text);
  }

  get length(): number {
    return this.text.getText().length;
  }

  slice(start: number, end: number): string {
    const text = this.text.getText();
    return text.slice(start, text.startsWith('\r\n', end - 1) ? end - 1 : end);
  }

  /** A position beyond an end of its line or of the text stands for that end. */
  clamp(position: Position): Position {
    return this.text.positionAt(this.text.offsetAt(position));
  }

  offsetAt(position: Position): number {
    return this.text.offsetAt(position);
  }

  lineAfter(position: Position): string {
    return this.text
      .getText({ start: position, end: { line: position.line + 1, character: 0 } })
      .replace(/[\r\n]+$/, '');
  }

  /** Takes changes by range or as whole text. Gives them by offset, and by whole lines, and the place where the last one ends. */
  apply(events: readonly TextDocumentContentChangeEvent[]): {
    changes: TextChange[];
    hunks: FileHunk[];
    end: Position;
  } {
    const { text, path } = this;
    const hunks: FileHunk[] = [];
    for (const event of events) requireText(event.text);
    const changes = events.map((event): TextChange => {
      const [start, end] =
        'range' in event && event.range
          ? [event.range.start, event.range.end].map((position) => text.offsetAt(position)).sort((a, b) => a - b)
          : [];
      const change =
        start === undefined
          ? changeBetween(text.getText(), event.text)
          : { offset: start, length: end - start, text: event.text };
      const wide = overLineEnds(text.getText(), change);
      const range = { start: text.positionAt(wide.offset), end: text.positionAt(wide.offset + wide.length) };
      const [{ line }, oldLines] = [range.start, linesIn(text, range.start.line, range.end.line)];
      TextDocument.update(text, [{ range, text: wide.text }], 0);
      const newLines = linesIn(text, line, text.positionAt(wide.offset + wide.text.length).line);
      hunks.push({ path, line, oldLines, newLines });
      return change;
    });
    this.version = ++lastVersion;
    const last = changes[changes.length - 1];
    return { changes, hunks, end: text.positionAt(last.offset + last.text.length) };
  }
}
