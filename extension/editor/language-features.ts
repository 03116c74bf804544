// What other extensions know of the names on the cursor's line.
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { EditorAnswers } from '../protocol/messages';
import { calleeEndIn, lastWordOf, receiverAtEnd } from '../syntax/words';
import { remoteFolders } from './remote-folders';

/** A language server that takes longer is passed over, so that the pause is still used to read ahead. */
const WAIT_MS = 250;
const MOST_MEMBERS = 12;
const LONGEST_SIGNATURE = 200;
const REACH = 200;

function ask<T>(provider: string, document: vscode.TextDocument, position: vscode.Position): Promise<T | undefined> {
  const answer = Promise.resolve(
    vscode.commands.executeCommand<T>(`vscode.execute${provider}Provider`, document.uri, position),
  );
  return Promise.race([answer.catch(() => undefined), sleep(WAIT_MS, undefined)]);
}

async function placesOf(
  provider: string,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<EditorAnswers['definitions'] | undefined> {
  const found = await ask<(vscode.Location | vscode.LocationLink)[]>(provider, document, position);
  const uris = found?.map((location) => ('targetUri' in location ? location.targetUri : location.uri)) ?? [];
  const verdicts = uris
    .filter((uri) => uri.toString() !== document.uri.toString())
    .map((uri) => remoteFolders.mayQuote(uri));
  if ((await Promise.all(verdicts)).includes(false)) return undefined;
  return found?.map((location) =>
    'targetUri' in location
      ? { path: location.targetUri.fsPath, line: (location.targetSelectionRange ?? location.targetRange).start.line }
      : { path: location.uri.fsPath, line: location.range.start.line },
  );
}

async function calledSignature(document: vscode.TextDocument, position: vscode.Position): Promise<string[]> {
  const help = await ask<vscode.SignatureHelp>('SignatureHelp', document, position);
  const label = help?.signatures[help.activeSignature]?.label;
  return label ? [label] : [];
}

async function members(document: vscode.TextDocument, position: vscode.Position, receiver: string): Promise<string[]> {
  const list = await ask<vscode.CompletionList>('CompletionItem', document, position);
  const { Text, Snippet, Keyword } = vscode.CompletionItemKind;
  return (list?.items ?? [])
    .filter(({ kind }) => kind !== undefined && ![Text, Snippet, Keyword].includes(kind))
    .map(({ label }) => (typeof label === 'string' ? label : label.label + (label.detail ?? '')))
    .filter((name) => /^\p{L}/u.test(name))
    .slice(0, MOST_MEMBERS)
    .map((name) => `${receiver}.${name}`);
}

/** Signatures come with the places that define them, so that those from an excluded file can be left out. */
async function askLanguageFeatures(
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<EditorAnswers | undefined> {
  const start = Math.max(0, position.character - REACH);
  const before = document.getText(new vscode.Range(position.with({ character: start }), position));
  const at = (index: number): vscode.Position => position.with({ character: start + index });
  const [callee, receiver] = [calleeEndIn(before), receiverAtEnd(before)];
  const questions = [
    callee !== undefined &&
      ([calledSignature(document, position), placesOf('Definition', document, at(callee))] as const),
    receiver &&
      ([
        members(document, at(before.length - lastWordOf(before).length), lastWordOf(receiver)),
        placesOf('TypeDefinition', document, at(receiver.length - 1)),
      ] as const),
  ];
  const answers = { signatures: [] as string[], definitions: [] as { path: string; line: number }[] };
  for (const question of questions) {
    const [signatures = [], definitions] = question ? await Promise.all(question) : [];
    if (!definitions?.length) continue;
    answers.signatures.push(...signatures.map((signature) => signature.slice(0, LONGEST_SIGNATURE)));
    answers.definitions.push(...definitions);
  }
  return answers.signatures.length + answers.definitions.length > 0 ? answers : undefined;
}

/** What the language features know at the user's cursor. A workspace that is not trusted gives no context. */
export function answersAtCursor(): Promise<EditorAnswers | undefined> {
  const editor = vscode.window.activeTextEditor;
  return editor && vscode.workspace.isTrusted
    ? askLanguageFeatures(editor.document, editor.selection.active)
    : Promise.resolve(undefined);
}
