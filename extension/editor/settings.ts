import * as vscode from 'vscode';
import { type Layers, questionAbout } from '../client/guarded-settings';
import { parseSettings, SECTION, type Settings } from '../client/settings';
import { SETTING_LIST } from '../protocol/settings';

const GUARDED = SETTING_LIST.filter(([, { isGuarded }]) => isGuarded).map(([key]) => key);

/** Values that Foredraft's own commands have written. Where the remote machine has the setting, the editor puts them there. */
const chosen = new Set<string>();

function answerKeyOf(key: string, value: unknown): string {
  return `allows ${key} ${JSON.stringify(value)}`;
}

/** A workspace's value is passed over. `globalLocalValue` is not in the API's types; without it, every value has to ask. */
function layersOf(configuration: vscode.WorkspaceConfiguration, key: string): Layers {
  const found: { globalValue?: unknown; globalLocalValue?: unknown } = configuration.inspect(key) ?? {};
  return { own: vscode.env.remoteName ? found.globalLocalValue : found.globalValue, merged: found.globalValue };
}

/** `answers` holds what the user has said to `openQuestions`. */
export function readSettings(answers: vscode.Memento): Settings {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  for (const answerKey of chosen) void answers.update(answerKey, true);
  chosen.clear();
  return parseSettings((key) => {
    if (!GUARDED.includes(key)) return configuration.get(key);
    const layers = layersOf(configuration, key);
    return !questionAbout(key, layers) || answers.get(answerKeyOf(key, layers.merged)) ? layers.merged : layers.own;
  });
}

/** The remote machine's values that wait for the user, each with the key under which the answer is to be kept. */
export function openQuestions(answers: vscode.Memento): { question: string; answerKey: string }[] {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  return (vscode.env.remoteName ? GUARDED : []).flatMap((key) => {
    const layers = layersOf(configuration, key);
    const [question, answerKey] = [questionAbout(key, layers), answerKeyOf(key, layers.merged)];
    return question && answers.get(answerKey) === undefined ? { question, answerKey } : [];
  });
}

/** Writes where the value in force comes from, so that the change takes effect. */
export async function writeSetting(key: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const isGuarded = GUARDED.includes(key);
  const found: { key: string; globalRemoteValue?: unknown } | undefined = configuration.inspect(key);
  if (isGuarded && found?.globalRemoteValue !== undefined) chosen.add(answerKeyOf(key, value));
  const isInWorkspace = !isGuarded && configuration.inspect(key)?.workspaceValue !== undefined;
  await configuration.update(
    key,
    value,
    isInWorkspace ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global,
  );
}

/** The editor's proxy settings, as the variables that the engine reads. */
export function proxyEnvironment(isOnRemote: boolean): NodeJS.ProcessEnv {
  const http = vscode.workspace.getConfiguration('http');
  // Neither a repository nor a machine other than the engine's may route its requests.
  const [proxy, bypassed] = ['proxy', 'noProxy'].map((key) =>
    layersOf(http, key)[isOnRemote ? 'merged' : 'own']?.toString(),
  );
  return { ...(proxy && { http_proxy: proxy, https_proxy: proxy }), ...(bypassed && { no_proxy: bypassed }) };
}

/** The editor's own switch, for a document's language. While it is off, no provider is asked as the user types. */
export function areInlineSuggestionsOn(document: vscode.TextDocument | undefined): boolean {
  return vscode.workspace.getConfiguration('editor', document).get('inlineSuggest.enabled') !== false;
}
