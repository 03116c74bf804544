// The editor's side of `foredraft.server`: choosing one, and its key.
import * as vscode from 'vscode';
import { messageOf } from '../../errors';
import { rootOf } from '../../remote/address';
import type { Session } from '../session';
import { writeSetting } from '../settings';

/** A key is stored for one origin, so that changing the address never sends it to another. */
export function secretNameOf(server: string): string {
  return `server key ${URL.canParse(server) ? new URL(server).origin : ''}`;
}

export async function chooseServer({ settings }: Session): Promise<void> {
  const validateInput = (text: string): string | undefined => {
    try {
      return void (text.trim() && rootOf(text.trim()));
    } catch (error) {
      return messageOf(error);
    }
  };
  const address = await vscode.window.showInputBox({
    title: 'Foredraft: Use a Server',
    prompt:
      'The code around the cursor, and related passages, will be sent to this address. Leave it empty for the local model.',
    placeHolder: 'http://127.0.0.1:8012',
    value: settings.options.server,
    ignoreFocusOut: true,
    validateInput,
  });
  if (address !== undefined) await writeSetting('server', address.trim());
}

export async function setServerKey({ settings: { options }, context: { secrets } }: Session): Promise<void> {
  if (!URL.canParse(options.server)) throw new Error('Choose a server first, with "Foredraft: Use a Server".');
  const key = await vscode.window.showInputBox({
    title: `Foredraft: Key for ${new URL(options.server).host}`,
    prompt: "It is kept in the editor's secret storage. Leave it empty to delete it.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[ -~]*$/.test(text.trim()) ? undefined : 'A key has only ASCII characters, on one line.',
  });
  if (key === undefined) return;
  await (key.trim()
    ? secrets.store(secretNameOf(options.server), key.trim())
    : secrets.delete(secretNameOf(options.server)));
}
