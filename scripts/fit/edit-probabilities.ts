// Adds the model's probability of its draft to each JSON line of places, but for deletions. Usage: edit-probabilities.ts MODEL ASKED.jsonl
import { readFileSync } from 'node:fs';
import { optionsFrom } from '../../extension/cli/setting-flags';
import { startEngine } from '../../extension/cli/startup';
import { PRIMER } from '../../extension/edits/writing/rewrite';

const [model, path] = process.argv.slice(2);
const engine = await startEngine(optionsFrom({ model, draftModel: 'none' }));
for (const line of readFileSync(path, 'utf8').split('\n').filter(Boolean)) {
  const place = JSON.parse(line) as { question: string; draft: string };
  const { probability } = place.draft ? await engine.editGenerator.score(PRIMER + place.question, place.draft) : {};
  console.log(JSON.stringify({ ...place, probability }));
}
await engine.close();
