import { join } from 'node:path';
import { existingFolder, type Flags } from './arguments';
import { settingsFrom } from './setting-flags';
import { serverKey } from './startup';

export async function lsp(flags: Flags): Promise<void> {
  const setup = {
    flags: settingsFrom(flags),
    folder: flags.workspace && existingFolder(flags.workspace),
    daemon: join(__dirname, 'engine.js'),
    serverKey: serverKey(),
  };
  // The library starts to watch its client's process as it loads.
  const { serveLanguage } = await import('../lsp/server');
  serveLanguage(setup);
}
