// Ollama's folder of models. It is only ever read.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../errors';
import { parseAs, readJson } from '../store/files';
import { ollamaFolders } from './ollama-folders';

export const OLLAMA = 'ollama:';
const MODEL_LAYER = 'application/vnd.ollama.image.model';
const ADAPTER_LAYER = 'application/vnd.ollama.image.adapter';

const manifestSchema = z.object({
  layers: z.array(z.object({ mediaType: z.string(), digest: z.string().regex(/^sha256:[0-9a-f]{64}$/) })).nullable(),
});

interface OllamaModel {
  /** As `ollama list` shows it, but for a host. */
  name: string;
  host: string;
  root: string;
  manifest: string;
}

/** Manifests lie at HOST/NAMESPACE/MODEL/TAG. */
export function ollamaModels(): OllamaModel[] {
  const below = (root: string, parts: string[]): string[][] => {
    if (parts.length === 4) return [parts];
    const entries = readdirSync(join(root, 'manifests', ...parts), { withFileTypes: true });
    return entries
      .filter((entry) => !entry.name.startsWith('.') && (parts.length === 3 || !entry.isFile()))
      .flatMap(({ name }) => below(root, [...parts, name]));
  };
  return ollamaFolders()
    .filter((root) => existsSync(join(root, 'manifests')))
    .flatMap((root) =>
      below(root, []).map(([host, namespace, model, tag]) => ({
        name: `${namespace === 'library' ? '' : `${namespace}/`}${model}:${tag}`,
        host,
        root,
        manifest: join(root, 'manifests', host, namespace, model, tag),
      })),
    );
}

/** With its tag, and in lower case, since Ollama's names ignore that. */
export function ollamaSource(name: string): string {
  return `${OLLAMA}${/:[^/]*$/.test(name) ? name : `${name}:latest`}`.toLowerCase();
}

export function findOllamaModel(source: string): OllamaModel | undefined {
  return ollamaModels().find(({ name, host }) =>
    [name, `library/${name}`, `${host}/${name}`, `${host}/library/${name}`].map(ollamaSource).includes(source),
  );
}

/** The GGUF file of a source that starts with `ollama:`. */
export function ollamaFile(source: string): string {
  const found = findOllamaModel(source);
  if (!found) {
    const names = ollamaModels().map(({ name }) => name);
    const cure =
      names.length > 0
        ? `It has ${names.join(', ')}`
        : `It has none in ${ollamaFolders().join(' or ')}; OLLAMA_MODELS names another folder`;
    throw new InputError(`Ollama has no model ${source.slice(OLLAMA.length)}. ${cure}.`);
  }
  const { layers } = parseAs(manifestSchema, readJson(found.manifest), found.manifest);
  if (layers?.some(({ mediaType }) => mediaType === ADAPTER_LAYER))
    throw new InputError(`${source} has a LoRA adapter, which is not supported.`);
  const layer = layers?.find(({ mediaType }) => mediaType === MODEL_LAYER);
  if (!layer) throw new InputError(`${source} has no weights on this machine.`);
  return join(found.root, 'blobs', layer.digest.replace(':', '-'));
}
