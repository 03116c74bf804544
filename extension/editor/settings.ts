import * as vscode from 'vscode';
import * as z from 'zod';
import { type Options, optionsSchema } from '../engine/options';

export const SECTION = 'foredraft';

const editorSchema = z.object({
  enabled: z.boolean().default(true),
  disabledLanguages: z.array(z.string()).default([]),
  trigger: z.enum(['automatic', 'manual']).default('automatic'),
  minDelayMs: z.number().min(0).max(5000).default(0),
  singleLine: z.boolean().default(false),
  readAhead: z.boolean().default(true),
  unloadAfterMinutes: z.number().min(0).max(10_000).default(30),
});

export interface Settings extends z.infer<typeof editorSchema> {
  options: Options;
  /** One for each setting that is wrong, and has its default instead. */
  problems: string[];
}

function readSection<S extends z.ZodObject>(schema: S, problems: string[]): z.infer<S> {
  const configuration = vscode.workspace.getConfiguration(SECTION);
  const values = Object.fromEntries(Object.keys(schema.shape).map((key) => [key, configuration.get(key) ?? undefined]));
  for (const { path, message } of schema.safeParse(values).error?.issues ?? []) {
    const key = String(path[0]);
    if (key in values)
      problems.push(`${SECTION}.${key} is ${JSON.stringify(values[key])} (${message}). Its default is used.`);
    delete values[key];
  }
  return schema.parse(values);
}

export function readSettings(): Settings {
  const problems: string[] = [];
  const editor = readSection(editorSchema, problems);
  const options = readSection(optionsSchema, problems);
  return { ...editor, options: editor.singleLine ? { ...options, maxLines: 1 } : options, problems };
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

/** The editor's own switch, for the active document's language. While it is off, no provider is asked as the user types. */
export function areInlineSuggestionsOn(): boolean {
  return (
    vscode.workspace
      .getConfiguration('editor', vscode.window.activeTextEditor?.document)
      .get('inlineSuggest.enabled') !== false
  );
}
