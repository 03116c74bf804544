import { isSecret } from './secrets';

/** Why a file is never to reach a model, if it is not. `isExcluded` tests it against `foredraft.exclude`. */
export function exclusionOf(path: string, isExcluded: (path: string) => boolean): string | undefined {
  if (isSecret(path)) return 'files of this kind hold secrets';
  return isExcluded(path) ? 'the file matches foredraft.exclude' : undefined;
}
