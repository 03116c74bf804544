import * as vscode from 'vscode';
import type { Problem } from '../../protocol/messages';

const MOST_PROBLEMS = 32;
const LONGEST_MESSAGE = 200;

function diagnosticsOf({ uri }: vscode.TextDocument): vscode.Diagnostic[] {
  return vscode.languages.getDiagnostics(uri).filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
}

/** The editor's diagnostics, and which of them the user's last changes have brought. */
export class Problems {
  /** Messages alone, since lines move. */
  private readonly earlier = new WeakMap<vscode.TextDocument, Set<string>>();

  /** Call it at the first of some changes, while the diagnostics are still those of the text before. */
  noteBefore(document: vscode.TextDocument): void {
    this.earlier.set(document, new Set(diagnosticsOf(document).map(({ message }) => message)));
  }

  /** The nearest to the cursor. */
  near({ document, selection }: vscode.TextEditor): Problem[] {
    const distance = ({ line }: Problem): number => Math.abs(line - selection.active.line);
    return diagnosticsOf(document)
      .map(({ range, message, severity }) => ({
        line: range.start.line,
        message: message.slice(0, LONGEST_MESSAGE),
        isNew: severity === vscode.DiagnosticSeverity.Error && this.earlier.get(document)?.has(message) === false,
      }))
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, MOST_PROBLEMS);
  }
}
