import { join } from 'node:path';
import type { StoredModel } from '../../model/stored-model';
import { storeHome } from '../../store/home';
import type { Vocabulary } from './build';

export function vocabularyOf({ manifest, tokenizer }: StoredModel): Vocabulary {
  return { digest: tokenizer.digest, size: tokenizer.pieces.length, model: manifest.source };
}

/** Where a datastore is put, and looked for, unless the user names a file. Models with one tokenizer share it. */
export function usualDatastore({ digest }: Vocabulary): string {
  return join(storeHome(), 'datastores', `${digest.slice(0, 16)}.datastore`);
}
