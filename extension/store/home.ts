import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** An absolute path, with a leading `~` read as a shell would. */
export function expandPath(path: string): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));
}

/** The store that the extension and the command line share. */
export function storeHome(): string {
  const moved = process.env.FOREDRAFT_HOME;
  return moved ? expandPath(moved) : join(homedir(), '.foredraft');
}
