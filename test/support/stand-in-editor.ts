// As much of VS Code's API as the provider and the advice touch: vi.mock('vscode', () => import(THIS)).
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
export const ConfigurationTarget = { Global: 1 };
export const updateSetting = vi.fn();
export const workspace = {
  isTrusted: true,
  notebookDocuments: [],
  getConfiguration: () => ({ inspect() {}, update: updateSetting }),
};
export const window = { activeTextEditor: undefined, showInformationMessage: vi.fn() };
export const extensions = { all: [] };
