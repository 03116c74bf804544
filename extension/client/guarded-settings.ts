// Which value a guarded setting has in a remote window. The remote machine's settings may be someone else's work.
import { PRESETS } from '../install/catalog';

/** What the user's own settings say, and what they say with the remote machine's laid over them. */
export interface Layers {
  own: unknown;
  merged: unknown;
}

const HARMLESS_NAMES: unknown[] = ['', 'auto', 'none', ...PRESETS.map(({ name }) => name)];
/** What these settings do with any other value. */
const EFFECTS: Record<string, string | undefined> = {
  server: 'send your code to',
  serverCloudHost: 'let the server pass your code on to',
  model: 'load the model',
  draftModel: 'load the draft model',
  editModel: 'load the edit model',
  datastore: 'read the datastore',
};

/** What the user has to agree to before the remote machine's value counts. Without a question, it counts at once. */
export function questionAbout(key: string, { own, merged }: Layers): string | undefined {
  if (merged === undefined || JSON.stringify(merged) === JSON.stringify(own)) return undefined;
  const lead = "The remote machine's settings would have Foredraft";
  const effect = HARMLESS_NAMES.includes(merged) ? undefined : EFFECTS[key];
  if (effect) return `${lead} ${effect} ${JSON.stringify(merged)}.`;
  return own === undefined
    ? undefined
    : `${lead} take ${JSON.stringify(merged)} for foredraft.${key}, instead of your ${JSON.stringify(own)}.`;
}
