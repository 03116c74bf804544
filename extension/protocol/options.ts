import * as z from 'zod/mini';
import { LISTED_DRAFTERS, namesDrafter, usesDrafter } from './drafters';
import type { Setting } from './setting';
import { SETTING_LIST, type SETTINGS } from './settings';

type Key = keyof typeof SETTINGS;
type ClientKey = { [K in Key]: (typeof SETTINGS)[K] extends { isClientOnly: true } ? K : never }[Key];
type Shape<Keys extends Key> = { [K in Keys]: (typeof SETTINGS)[K]['schema'] };

function schemaOf<Keys extends Key>(isWanted: (setting: Setting) => boolean | undefined): z.ZodMiniObject<Shape<Keys>> {
  const wanted = SETTING_LIST.filter(([, setting]) => isWanted(setting));
  return z.object(Object.fromEntries(wanted.map(([key, { schema }]) => [key, schema])) as Shape<Keys>);
}

/** The settings that shape an engine. The editor's settings and the command line's flags both come down to these. */
export const optionsSchema = schemaOf<Exclude<Key, ClientKey>>(({ isClientOnly }) => !isClientOnly);
export type Options = z.infer<typeof optionsSchema>;

export const clientSettingsSchema = schemaOf<ClientKey>(({ isClientOnly }) => isClientOnly);
export type ClientSettings = z.infer<typeof clientSettingsSchema>;

function valuesThatNeed(change: Setting['onChange'], options: Record<string, unknown>): unknown[] {
  return SETTING_LIST.filter(([, { onChange }]) => onChange === change).map(([key]) => options[key]);
}

/** Equal for options that the same loaded models can serve. */
export function loadingKey(options: Options): string {
  const loaded = LISTED_DRAFTERS.filter(({ loads }) => loads);
  const uses = loaded.map(({ name }) => [usesDrafter(options, name), namesDrafter(options, name)]);
  return JSON.stringify([valuesThatNeed('reload', options), uses]);
}

/** Equal for options that the same connection to the daemon can serve. */
export function connectionKey(options: Options): string {
  return JSON.stringify([loadingKey(options), valuesThatNeed('reconnect', options)]);
}
