import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../errors';
import { type Manifest, readManifest, TOKENIZER_FILE } from './manifest';
import { Tokenizer, vocabularyDigest } from './tokenizer';
import { readTokenizerFile } from './tokenizer-file';

/** An installed model, before any weights are loaded. */
export interface StoredModel {
  folder: string;
  manifest: Manifest;
  tokenizer: Tokenizer;
}

export function readStoredModel(folder: string): StoredModel {
  const manifest = readManifest(folder);
  return { folder, manifest, tokenizer: Tokenizer.read(folder, manifest.architecture) };
}

export function requireSameTokenizer({ tokenizer, manifest }: StoredModel, draftFolder: string): void {
  const { files, source } = readManifest(draftFolder);
  // Relatives mostly have the very same file, which saves parsing it.
  if (isDeepStrictEqual(files[TOKENIZER_FILE], manifest.files[TOKENIZER_FILE])) return;
  const { pieces } = readTokenizerFile(join(draftFolder, TOKENIZER_FILE));
  if (vocabularyDigest(pieces) === tokenizer.digest) return;
  throw new InputError(
    `The draft model ${source} has another tokenizer than ${manifest.source}. Choose a draft model of the same family.`,
  );
}
