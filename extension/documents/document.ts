import { TextDocument } from 'vscode-languageserver-textdocument';
import { parserFor } from '../syntax/grammars';
import { SyntaxTree, type Tree } from '../syntax/tree';
import { changeBetween, overLineEnds, requireFits, type TextChange } from './changes';
import { holdsCredential, REACH } from './credentials/redaction';
import { CredentialScan } from './credentials/scan';
import type { Span } from './credentials/span';
import type { EditLog } from './history/edit-log';
import { type FileHunk, linesIn, linesOf, undone } from './history/hunks';
import { ImportScan } from './imports';

const MOST_DELETIONS = 4;
const LONGEST_DELETION = 8000;

/** Both from 0, the character in UTF-16 units. */
export interface Position {
  line: number;
  character: number;
}

/** A file's text as the user has it now, with its recent edits and its syntax tree. */
export class Document {
  private readonly lines: TextDocument;
  private readonly credentials = new CredentialScan();
  private readonly imports = new ImportScan();
  private readonly syntax = new SyntaxTree();

  /** `languageId` is VS Code's. Without it, the path tells the language. Its edits are recorded in `log`, which documents may share. */
  constructor(
    readonly path: string,
    text: string,
    readonly languageId?: string,
    public version = 0,
    readonly log?: EditLog,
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
      const { offset, length, text } = overLineEnds(this.text, change);
      this.imports.forgetFrom(this.text, offset);
      const range = { start: this.positionAt(offset), end: this.positionAt(offset + length) };
      const { line } = range.start;
      const oldLines = this.log ? linesIn(this.lines, line, range.end.line) : [];
      this.syntax.follow(this.lines, offset, length, text.length, () =>
        TextDocument.update(this.lines, [{ range, text }], 0),
      );
      this.log?.record(
        {
          path: this.path,
          line,
          oldLines,
          newLines: linesIn(this.lines, line, this.positionAt(offset + text.length).line),
        },
        true,
      );
    }
    this.version = version;
  }

  /** Replaces the text, for a front end that sends whole texts. What differs counts as one edit. */
  setText(text: string): void {
    if (text !== this.text) this.edit([changeBetween(this.text, text)]);
  }

  /** The lines that its last edits replaced or deleted. People often write them again, changed a little. */
  get deletions(): string[] {
    return (this.log?.edits ?? [])
      .filter(({ path, oldLines }) => path === this.path && oldLines.length > 0)
      .slice(-MOST_DELETIONS)
      .map(({ line, oldLines }) =>
        [...linesIn(this.lines, line - 1, line - 1), ...oldLines].join('\n').slice(-LONGEST_DELETION),
      );
  }

  /**
   * Whether an edit still stands in the text, and neither wrote nor removed a credential. Another of the `edits` may have changed the
   * name that told of one, so its old lines are also judged with those undone.
   */
  mayQuote(edit: FileHunk, edits: readonly FileHunk[]): boolean {
    const { line, oldLines, newLines } = edit;
    const [start, end] = [line, line + newLines.length].map((at) => this.offsetAt({ line: at, character: 0 }));
    const [before, after] = [this.text.slice(Math.max(0, start - REACH), start), this.text.slice(end, end + REACH)];
    const current = linesOf(this.text.slice(start, end));
    const isClean = (head: string, lines: readonly string[], tail: string): boolean =>
      lines.length === 0 || !holdsCredential(head, `${lines.join('\n')}\n`, tail);
    const stands = newLines.every((text, index) => text === current[index]);
    if (!stands || !isClean(before, newLines, after) || !isClean(before, oldLines, after)) return false;

    const others = edits.filter((other) => other !== edit && other.path === this.path);
    if (others.length === 0 || oldLines.length === 0) return true;
    const [above, editsAbove] = [linesOf(before), others.filter((other) => other.line < line)];
    const oldBefore = undone(above, line + 1 - above.length, editsAbove).join('\n');
    const oldAfter = undone(linesOf(after), line + newLines.length, others).join('\n');
    return isClean(oldBefore, oldLines, oldAfter);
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
    this.log?.forget(this.path);
  }
}
