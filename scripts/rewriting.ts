// Times the rewriting of a window of 20 lines, with the rewrite drafter and without. Usage: rewriting.ts MODEL FOLDER...
// The model is shown a real change and the window before it, and writes the window after it. One window of each folder counts:
// the first in which the model changes one or two lines.
import { changeOf } from '../extension/bench/changes';
import { changedFiles } from '../extension/bench/git';
import { sum } from '../extension/bench/report';
import { optionsFrom } from '../extension/cli/setting-flags';
import { startEngine } from '../extension/cli/startup';
import type { TextRequest, TextResult } from '../extension/completion/generator';

const LINES = 20;
const MOST_TRIES = 6;

function* requestsIn(folder: string): Generator<TextRequest & { window: string[] }> {
  for (const file of changedFiles(folder)) {
    const { path, before, hunks } = changeOf(file.path, ...file.read());
    const [{ line, oldLines, newLines }] = hunks.length > 0 ? hunks : [{ line: 0, oldLines: [], newLines: [] }];
    const window = before.slice(Math.max(0, line - LINES / 2), line + LINES / 2);
    if (oldLines.length !== 1 || newLines.length !== 1 || window.length < LINES || !window[0].trim()) continue;
    const text = `${window.join('\n')}\n`;
    const prompt = `Before:\n\`\`\`\n${text}\`\`\`\nPatch:\n\`\`\`\n-${oldLines[0]}\n+${newLines[0]}\n\`\`\`\nAfter:\n\`\`\`\n${window[0]}`;
    yield {
      window,
      prompt: { segments: [prompt], heal: false },
      maxTokens: 512,
      sampling: { temperature: 0 },
      isComplete: (written) => written.split('\n').length > LINES,
      hints: { path, nearby: [], deleted: [], original: [text.slice(window[0].length)] },
    };
  }
}

const [model, ...folders] = process.argv.slice(2);
const engine = await startEngine(optionsFrom({ model, draftModel: 'none' }));
const { editGenerator } = engine;
const drafting = editGenerator.speculator;
engine.configure({ ...engine.options, drafters: [] });
const plain = editGenerator.speculator;

const pairs: [drafted: TextResult, plain: TextResult][] = [];
for (const folder of folders) {
  let tries = 0;
  for (const { window, ...request } of requestsIn(folder)) {
    if (tries++ === MOST_TRIES) break;
    editGenerator.speculator = drafting;
    const drafted = await editGenerator.generate(request);
    const written = (window[0] + drafted.text).split('\n');
    const changed = window.filter((text, at) => text !== written[at]).length;
    if (changed < 1 || changed > 2) continue;
    editGenerator.speculator = plain;
    pairs.push([drafted, await editGenerator.generate(request)]);
    break;
  }
}
const totalOf = (side: number, figure: 'decodeMs' | 'passes' | 'generatedTokens'): number =>
  sum(pairs, (pair) => pair[side].stats[figure]);
console.log(
  `${pairs.length} windows of ${(totalOf(0, 'generatedTokens') / pairs.length).toFixed(0)} tokens: ` +
    `${(totalOf(1, 'decodeMs') / totalOf(0, 'decodeMs')).toFixed(1)} times as fast as plain decoding, in ` +
    `${(totalOf(0, 'passes') / pairs.length).toFixed(1)} passes each; ${pairs.filter(([a, b]) => a.text === b.text).length} have the same output`,
);
await engine.close();
