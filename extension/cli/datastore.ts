import { corpusOf } from '../documents/workspace/corpus';
import { buildDatastore } from '../drafters/datastore/build';
import { fileBytes, MAGIC } from '../drafters/datastore/format';
import { usualDatastore, vocabularyOf } from '../drafters/datastore/location';
import { formatBytes } from '../install/catalog';
import { readStoredModel } from '../model/stored-model';
import { existingFolder, type Flags } from './arguments';
import { print, toJson } from './json-lines';
import { outputFile } from './output-file';
import { optionsFrom } from './setting-flags';
import { fetchModels, say } from './startup';

const PROGRESS_TOKENS = 1e6;

export async function buildCommand(names: string[], flags: Flags & { output?: string; json?: boolean }): Promise<void> {
  const folders = names.map(existingFolder);
  const named = flags.output === undefined ? undefined : outputFile(flags.output, 'a datastore', MAGIC);
  const options = optionsFrom({ ...flags, draftModel: 'none' });
  const stored = readStoredModel((await fetchModels(options)).targetFolder);
  const vocabulary = vocabularyOf(stored);
  function* tokenized(): Generator<number[]> {
    let [count, next] = [0, PROGRESS_TOKENS];
    for (const { text } of corpusOf(folders, options.exclude)) {
      const tokens = stored.tokenizer.encode(text);
      if ((count += tokens.length) >= next)
        say(`${(next += PROGRESS_TOKENS) / PROGRESS_TOKENS - 1} million tokens read`);
      yield tokens;
    }
    if (count > PROGRESS_TOKENS) say('sorting');
  }
  const path = named ?? usualDatastore(vocabulary);
  const header = buildDatastore(path, tokenized(), vocabulary);
  const facts = { path, files: header.files, tokens: header.places + header.files, bytes: fileBytes(header) };
  await print(
    flags.json ? toJson(facts) : `${path}: ${facts.tokens} tokens of ${facts.files} files, ${formatBytes(facts.bytes)}`,
  );
}
