import type * as vscode from 'vscode';

/** The engine reads a larger document from the disk. Copying one of 500 KB can hold the extension host for over 20 ms. */
const LARGEST = { lines: 4000, characters: 128 * 1024 };
/** Between two copies, so that they never add up to one long hold, nor to the keystroke that caused one. */
const GAP_MS = 20;

function fits(document: vscode.TextDocument): boolean {
  return (
    document.lineCount <= LARGEST.lines &&
    document.offsetAt(document.lineAt(document.lineCount - 1).range.end) <= LARGEST.characters
  );
}

/** Copies open documents to one engine: one at a time, and only those that it lacks as they are now. */
export class OpenDocuments {
  private readonly waiting = new Set<vscode.TextDocument>();
  private readonly sentVersions = new WeakMap<vscode.TextDocument, number>();
  private timer: NodeJS.Timeout | undefined;

  /** `send` without a text says that the engine is to forget the document. */
  constructor(
    private readonly send: (document: { path: string; text?: string }) => void,
    private readonly isWanted: (document: vscode.TextDocument) => boolean,
  ) {}

  add(document: vscode.TextDocument): void {
    this.waiting.add(document);
    this.timer ??= setTimeout(() => this.sendNext(), GAP_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private sendNext(): void {
    const [document] = this.waiting;
    this.waiting.delete(document);
    this.timer = this.waiting.size > 0 ? setTimeout(() => this.sendNext(), GAP_MS) : undefined;
    const path = document.uri.fsPath;
    if (document.isClosed || !this.isWanted(document) || !fits(document)) {
      this.sentVersions.delete(document);
      this.send({ path });
    } else if (this.sentVersions.get(document) !== document.version) {
      this.sentVersions.set(document, document.version);
      this.send({ path, text: document.getText() });
    }
  }
}
