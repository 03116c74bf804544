// Times lookups in a datastore, for the code of a folder that is not in it. Usage: DATASTORE FOLDER MODEL
import { resolve } from 'node:path';
import { quantile } from '../extension/bench/report';
import { optionsFrom } from '../extension/cli/arguments';
import { fetchModels } from '../extension/cli/startup';
import { datastoreDrafter } from '../extension/drafters/datastore/drafter';
import { Datastore } from '../extension/drafters/datastore/file';
import { readTarget, vocabularyOf } from '../extension/engine/extras';
import { corpusOf } from '../extension/workspace/corpus';

const LOOKUPS = 10_000;
const CONTEXT_TOKENS = 40;

async function main([path, folder, model]: string[]): Promise<void> {
  const target = readTarget((await fetchModels(optionsFrom({ model, draftModel: 'none' }))).target);
  const tokens = [...corpusOf([resolve(folder)], [])].flatMap(({ text }) => target.tokenizer.encode(text));
  const datastore = Datastore.open(resolve(path), vocabularyOf(target));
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
