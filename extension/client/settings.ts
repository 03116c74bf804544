import type * as z from 'zod/mini';
import { type ClientSettings, clientSettingsSchema, type Options, optionsSchema } from '../protocol/options';

export const SECTION = 'foredraft';

export interface Settings extends ClientSettings {
  options: Options;
  /** A message for each setting that is wrong, and has its default instead. */
  problems: string[];
}

function readSection<S extends z.ZodMiniObject>(
  schema: S,
  get: (key: string) => unknown,
  problems: string[],
): z.infer<S> {
  const values = Object.fromEntries(Object.keys(schema.shape).map((key) => [key, get(key) ?? undefined]));
  for (const { path, message } of schema.safeParse(values).error?.issues ?? []) {
    const key = String(path[0]);
    if (key in values)
      problems.push(`${SECTION}.${key} is ${JSON.stringify(values[key])} (${message}). Its default is used.`);
    delete values[key];
  }
  return schema.parse(values);
}

/** `get` gives a setting's value as the user wrote it. */
export function parseSettings(get: (key: string) => unknown): Settings {
  const problems: string[] = [];
  const clientSettings = readSection(clientSettingsSchema, get, problems);
  const options = readSection(optionsSchema, get, problems);
  return { ...clientSettings, options: clientSettings.singleLine ? { ...options, maxLines: 1 } : options, problems };
}
