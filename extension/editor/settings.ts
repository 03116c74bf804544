import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { type Options, optionsSchema, within } from '../engine/options';

export const SECTION = 'foredraft';

const editorSchema = z.object({
  enabled: z._default(z.boolean(), true),
  disabledLanguages: z._default(z.array(z.string()), []),
  trigger: z._default(z.enum(['automatic', 'manual']), 'automatic'),
  minDelayMs: z._default(within(0, 5000), 0),
  singleLine: z._default(z.boolean(), false),
  readAhead: z._default(z.boolean(), true),
  unloadAfterMinutes: z._default(within(0, 10_000), 30),
});

export interface Settings extends z.infer<typeof editorSchema> {
  options: Options;
  /** One for each setting that is wrong, and has its default instead. */
  problems: string[];
}

function readSection<S extends z.ZodMiniObject>(schema: S, problems: string[]): z.infer<S> {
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

/** The editor's own switch, for a document's language. While it is off, no provider is asked as the user types. */
export function areInlineSuggestionsOn(document: vscode.TextDocument | undefined): boolean {
  return vscode.workspace.getConfiguration('editor', document).get('inlineSuggest.enabled') !== false;
}
