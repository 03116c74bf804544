// The editor's side of `foredraft.server`: choosing one, and its key.
import * as vscode from 'vscode';
import { messageOf } from '../../errors';
import type { RefusedModel } from '../../protocol/messages';
import { rootOf } from '../../remote/address';
import type { Session } from '../session';
import { writeSetting } from '../settings';

/** A key is stored for one origin, so that changing the address never sends it to another. */
export function secretNameOf(server: string): string {
  return `server key ${URL.canParse(server) ? new URL(server).origin : ''}`;
}

/** Where each program listens by default. llama.cpp's server runs the others' files too. */
const USUAL_ADDRESSES: Record<string, string> = {
  Ollama: 'http://127.0.0.1:11434',
  'LM Studio': 'http://127.0.0.1:1234',
};
const LLAMA_SERVER = 'http://127.0.0.1:8080';

async function askForAddress(value: string, title = 'Foredraft: Use a Server'): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => {
    try {
      return void (text.trim() && rootOf(text.trim()));
    } catch (error) {
      return messageOf(error);
    }
  };
  const address = await vscode.window.showInputBox({
    title,
    prompt:
      'The code around the cursor, and related passages, will be sent to this address. Leave it empty for the local model.',
    placeHolder: 'http://127.0.0.1:8012',
    value,
    ignoreFocusOut: true,
    validateInput,
  });
  return address?.trim();
}

export async function chooseServer({ settings }: Session): Promise<void> {
  const address = await askForAddress(settings.options.server);
  if (address !== undefined) await writeSetting('server', address);
}

/** Only Ollama serves a model by the name that it has on the disk. */
export async function serveInstead({ name, owner }: RefusedModel): Promise<void> {
  const address = await askForAddress(
    USUAL_ADDRESSES[owner] ?? LLAMA_SERVER,
    `Foredraft: Use a Server That Runs ${name}`,
  );
  if (!address) return;
  if (owner === 'Ollama') await writeSetting('serverModel', name);
  await writeSetting('server', address);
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
