import { codeOf } from '../errors';
import { isUnwritable } from './files';
import { storeHome } from './home';

function isFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
}

/** An error from writing into the store, with its cure. `outcome` says what has not happened. Any other stays as it is. */
export function explainedInStore(error: unknown, outcome: string): unknown {
  const home = storeHome();
  const message = isFull(error)
    ? `The disk of ${home} is full. Make room, or set FOREDRAFT_HOME to another disk.`
    : isUnwritable(error) &&
      (error as NodeJS.ErrnoException).path?.startsWith(home) &&
      `${outcome}, and the store ${home} cannot be written. Set FOREDRAFT_HOME to a folder that can.`;
  return message ? new Error(message, { cause: error }) : error;
}

/** Explains a disk error in a folder that the user has named. */
export function explainedIn(folder: string, error: unknown): unknown {
  const message = isFull(error)
    ? `The disk of ${folder} is full. Make room, or name a file on another disk.`
    : isUnwritable(error) && `The folder ${folder} cannot be written. Name a file in one that can.`;
  return message ? new Error(message, { cause: error }) : error;
}
