// Where Ollama keeps its models. Its app and its service tell a moved folder only to their own server.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expandPath } from '../store/home';

/** As much of `node:sqlite` as is used. */
interface Sqlite {
  DatabaseSync: new (
    path: string,
    options: { readOnly: true },
  ) => { prepare(query: string): { get(): { models?: string } | undefined }; close(): void };
}

/** The folder that was chosen in the app's settings. Reading it takes Node 22.13, or an editor built on it. */
function folderOfApp(): string | undefined {
  const folders: Record<string, string> = {
    win32: join(process.env.LOCALAPPDATA ?? '', 'Ollama'),
    darwin: join(homedir(), 'Library', 'Application Support', 'Ollama'),
  };
  const path = join(folders[process.platform] ?? join(homedir(), '.ollama'), 'db.sqlite');
  if (!existsSync(path)) return undefined;
  let database: InstanceType<Sqlite['DatabaseSync']> | undefined;
  try {
    database = new (process.getBuiltinModule('node:sqlite') as Sqlite).DatabaseSync(path, { readOnly: true });
    return database.prepare('SELECT models FROM settings').get()?.models;
  } catch {
    return undefined;
  } finally {
    database?.close();
  }
}

/** `OLLAMA_MODELS` of the systemd unit. systemd quotes a variable whose value has a space. */
function folderOfService(): string | undefined {
  if (process.platform !== 'linux') return undefined;
  const query = ['show', 'ollama.service', '--property=Environment', '--value'];
  const { stdout } = spawnSync('systemctl', query, { encoding: 'utf8', timeout: 2000 });
  const [, quoted, bare] = /(?:^| )(?:"OLLAMA_MODELS=([^"]+)"|OLLAMA_MODELS=(\S+))/.exec(stdout ?? '') ?? [];
  return quoted ?? bare;
}

/** On Linux, the service has a home of its own. */
export function ollamaFolders(): string[] {
  const named = process.env.OLLAMA_MODELS;
  if (named) return [expandPath(named)];
  const usual = [homedir(), '/usr/share/ollama'].map((home) => join(home, '.ollama', 'models'));
  return [...new Set([folderOfApp() ?? '', folderOfService() ?? '', ...usual])].filter(Boolean);
}
