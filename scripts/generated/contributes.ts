// The parts of package.json's `contributes` that come from the source.
import * as z from 'zod';
import { COMMAND_TITLES } from '../../extension/editor/commands/titles';
import type { Setting } from '../../extension/protocol/setting';
import { SETTING_LIST } from '../../extension/protocol/settings';

export function jsonSchemaOf({ schema, jsonSchema }: Setting): Record<string, unknown> {
  return { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined, ...jsonSchema };
}

export function commands(): object[] {
  return Object.entries(COMMAND_TITLES).map(([id, title]) => ({
    command: `foredraft.${id}`,
    title,
    category: 'Foredraft',
  }));
}

export function configuration(): object[] {
  return [...new Set(SETTING_LIST.map(([, { section }]) => section))].map((title) => {
    const settings = SETTING_LIST.filter(([, { section }]) => section === title);
    const properties = settings.map(([key, setting], order): [string, object] => [
      `foredraft.${key}`,
      {
        ...jsonSchemaOf(setting),
        markdownDescription: setting.description + (setting.isGuarded ? ' It counts only in your user settings.' : ''),
        // The scope `machine` would drop the user's own value in a remote window, so `editor/settings.ts` guards these.
        ignoreSync: setting.isGuarded,
        order,
      },
    ]);
    return { title, properties: Object.fromEntries(properties) };
  });
}
