import { TextDocument } from 'vscode-languageserver-textdocument';
import { parserFor } from '../syntax/grammars';
import { SyntaxTree, type Tree } from '../syntax/tree';
import { changeBetween, overLineEnds, requireFits, type TextChange } from './changes';
import { CredentialScan } from './credentials/scan';
import type { Span } from './credentials/span';
import { EditHistory } from './edit-history';
import { ImportScan } from './imports';

/** Both from 0, the character in UTF-16 units. */
export interface Position {
  line: number;
  character: number;
}

/** A file's text as the user has it now, with its recent edits and its syntax tree. */
export class Document {
  readonly history = new EditHistory();
  private readonly lines: TextDocument;
  private readonly credentials = new CredentialScan();
  private readonly imports = new ImportScan();
  private readonly syntax = new SyntaxTree();

  /** `languageId` is VS Code's. Without it, the path tells the language. */
  constructor(
    readonly path: string,
    text: string,
    readonly languageId?: string,
    public version = 0,
  ) {
    this.lines = TextDocument.create(path, '', 0, text);
  }

  get text(): string {
    return this.lines.getText();
  }

  offsetAt(position: Position): number {
    return this.lines.offsetAt(position);
  }

  positionAt(offset: number): Position {
    return this.lines.positionAt(offset);
  }

  /** Each change is made in the text that the one before it left. */
  edit(changes: readonly TextChange[], version = this.version + 1): void {
    for (const change of changes) {
      requireFits(this.text, change);
      this.history.record(this.text, change);
      const { offset, length, text } = overLineEnds(this.text, change);
      this.imports.forgetFrom(this.text, offset);
      const range = { start: this.positionAt(offset), end: this.positionAt(offset + length) };
      this.syntax.follow(this.lines, offset, length, text.length, () =>
        TextDocument.update(this.lines, [{ range, text }], 0),
      );
    }
    this.version = version;
  }

  /** Replaces the text, for a front end that sends whole texts. What differs counts as one edit. */
  setText(text: string): void {
    if (text !== this.text) this.edit([changeBetween(this.text, text)]);
  }

  credentialsIn(start: number, end: number): Span[] {
    return this.credentials.within(this.text, start, end);
  }

  importsBefore(offset: number): string[] {
    return this.imports.before(this.text, offset);
  }

  /** Covers the whole text, or past 512 KB a part around `offset`. It needs `loadGrammar` to have found a grammar. */
  syntaxTreeAt(offset: number): Tree | undefined {
    const parser = parserFor(this);
    return parser && this.syntax.at(parser, this.lines, offset);
  }

  dispose(): void {
    this.syntax.dispose();
  }
}
