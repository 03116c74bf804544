// Times lookups in a datastore, for the code of a folder that is not in it. Usage: DATASTORE FOLDER MODEL
import { resolve } from 'node:path';
import { quantile } from '../extension/bench/report';
import { optionsFrom } from '../extension/cli/setting-flags';
import { fetchModels } from '../extension/cli/startup';
import { corpusOf } from '../extension/documents/workspace/corpus';
import { datastoreDrafter } from '../extension/drafters/datastore/drafter';
import { Datastore } from '../extension/drafters/datastore/file';
import { vocabularyOf } from '../extension/drafters/datastore/location';
import { readStoredModel } from '../extension/model/stored-model';

const LOOKUPS = 10_000;
const CONTEXT_TOKENS = 40;

async function main([path, folder, model]: string[]): Promise<void> {
  const stored = readStoredModel((await fetchModels(optionsFrom({ model, draftModel: 'none' }))).targetFolder);
  const tokens = [...corpusOf([resolve(folder)], [])].flatMap(({ text }) => stored.tokenizer.encode(text));
  const datastore = Datastore.open(resolve(path), vocabularyOf(stored));
  const drafter = datastoreDrafter(datastore);
  console.log(`${datastore.header.tokens} tokens`);
  for (const name of ['first time', 'again']) {
    let right = 0;
    const times = Array.from({ length: LOOKUPS }, (_, i) => {
      const end = CONTEXT_TOKENS + ((i * 7919) % (tokens.length - CONTEXT_TOKENS));
      const [context, startMs] = [tokens.slice(end - CONTEXT_TOKENS, end), performance.now()];
      const [guess] = drafter.propose(context, { nearby: [], deleted: [] }, () => true);
      if (guess?.token === tokens[end]) right++;
      return performance.now() - startMs;
    });
    const [median, slow] = [0.5, 0.99].map((share) => quantile(times, share).toFixed(3));
    console.log(
      `${name}: median ${median} ms, 99th percentile ${slow} ms, the author's token in ${right} of ${LOOKUPS}`,
    );
  }
}

void main(process.argv.slice(2));
