// As much of VS Code's API as the provider, the idle work and the advice touch: vi.mock('vscode', () => import(THIS)).
import { vi } from 'vitest';

export class Position {
  constructor(
    readonly line,
    readonly character,
  ) {}
  translate(lines, characters) {
    return new Position(this.line + lines, this.character + characters);
  }
}

export class Range {
  constructor(
    readonly start,
    readonly end,
  ) {}
}

export class InlineCompletionItem {
  constructor(
    readonly insertText,
    readonly range,
  ) {}
}

export const InlineCompletionTriggerKind = { Invoke: 0, Automatic: 1 };
export const TextDocumentChangeReason = { Undo: 1 };
export const ConfigurationTarget = { Global: 1 };
export const updateSetting = vi.fn();
export const workspace = { notebookDocuments: [], getConfiguration: () => ({ inspect() {}, update: updateSetting }) };
export const window = { activeTextEditor: undefined, state: { focused: true }, showInformationMessage: vi.fn() };
export const extensions = { all: [] };

let version = 0;

/** Makes a new version of the one document active, with the cursor at its ▌. */
export function edit(marked) {
  const lines = marked.replace('▌', '').split('\n');
  const before = marked.split('▌')[0].split('\n');
  const active = new Position(before.length - 1, before.at(-1).length);
  const document = {
    ...{ uri: { scheme: 'file', fsPath: '/a.py' }, languageId: 'python', version: ++version },
    ...{ lineCount: lines.length, lineAt: (line) => ({ text: lines[line] }) },
  };
  const selection = { active, isEmpty: true };
  return (window.activeTextEditor = { document, selection, selections: [selection] });
}
