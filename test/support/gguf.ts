import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { folderWith } from './files';

export const GGUF_FOLDER = resolve('test/fixtures/gguf');
export const ggufFile = (name = 'granite-Q4_0') => join(GGUF_FOLDER, `${name}.gguf`);

/** A copy of a GGUF file, whose bytes `change` may alter or replace. */
export function ggufCopy(change = (bytes) => bytes, name = 'granite-Q4_0') {
  const bytes = readFileSync(ggufFile(name));
  const changed = change(bytes);
  return join(folderWith({ 'model.gguf': Buffer.isBuffer(changed) ? changed : bytes }), 'model.gguf');
}

/** The files of an Ollama folder that holds `bytes` as the model `path`, such as `library/coder/1b`. */
export function ollamaFiles(path, bytes = readFileSync(ggufFile())) {
  const sum = createHash('sha256').update(bytes).digest('hex');
  const layers = [
    { mediaType: 'application/vnd.ollama.image.template', digest: `sha256:${'0'.repeat(64)}` },
    { mediaType: 'application/vnd.ollama.image.model', digest: `sha256:${sum}` },
  ];
  return { [`manifests/models.example/${path}`]: JSON.stringify({ layers }), [`blobs/sha256-${sum}`]: bytes };
}
