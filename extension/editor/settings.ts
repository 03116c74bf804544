import * as vscode from 'vscode';
import { parseSettings, SECTION, type Settings } from '../client/settings';

export function readSettings(): Settings {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  return parseSettings((key) => configuration.get(key));
}

/** Writes where the value in force comes from, so that the change takes effect. */
export async function writeSetting(key: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const isInWorkspace = configuration.inspect(key)?.workspaceValue !== undefined;
  await configuration.update(
    key,
    value,
    isInWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global,
  );
}

/** The editor's proxy settings, as the variables that the engine reads. */
export function proxyEnvironment(): NodeJS.ProcessEnv {
  const http = vscode.workspace.getConfiguration('http');
  // A workspace's value is passed over: a cloned repository must not route our downloads.
  const proxy = http.inspect<string>('proxy')?.globalValue;
  const bypassed = http.inspect<string[]>('noProxy')?.globalValue?.join(',');
  return { ...(proxy && { http_proxy: proxy, https_proxy: proxy }), ...(bypassed && { no_proxy: bypassed }) };
}

/** The editor's own switch, for a document's language. While it is off, no provider is asked as the user types. */
export function areInlineSuggestionsOn(document: vscode.TextDocument | undefined): boolean {
  return vscode.workspace.getConfiguration('editor', document).get('inlineSuggest.enabled') !== false;
}
