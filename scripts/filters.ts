// Counts the right lines that completion's filters hide or damage, with a scripted model that writes the author's own text.
// Usage: node scripts/run-source.mjs scripts/filters.ts PLACES_A_LANGUAGE FOLDER... [--verbose]
import { resolve } from 'node:path';
import { lot } from '../extension/bench/cases';
import { Completer } from '../extension/completion/completer';
import { cursorOf } from '../extension/completion/cursor';
import { noStats, type TextGenerator } from '../extension/completion/generator';
import { isRedacted } from '../extension/documents/credentials/redaction';
import { Workspace } from '../extension/documents/workspace/workspace';
import { INFILL_TEMPLATES } from '../extension/model/infilling';
import { LANGUAGES, languageOf } from '../extension/syntax/languages/list';

/** A language with fewer files is left out. */
const LEAST_FILES = 8;
const LONGEST_LINE = 160;

const isVerbose = process.argv.includes('--verbose');
const [count, ...folders] = process.argv.slice(2).filter((argument) => argument !== '--verbose');
let script = '';
const generator = {
  infilling: INFILL_TEMPLATES[0],
  contextLength: 32_768,
  countTokens: (text: string) => text.length / 4,
  generate: () => Promise.resolve({ text: script, tokens: [], finish: 'stop', stats: noStats(), trace: [] }),
} as unknown as TextGenerator;
const completer = new Completer(
  generator,
  {
    contextTokens: 1024,
    relatedCode: false,
    template: 'anchored',
    maxLines: 12,
    minConfidence: 0,
    suggestInComments: true,
    sampling: { temperature: 0 },
  },
  {
    namesOf: (file) => ({ repository: '', file }),
    isExcluded: () => false,
    chunksFor: () => [],
    isCurrent: () => true,
    names: { learn: () => Promise.resolve(), signaturesFor: () => [], allowedAt: () => Promise.resolve(() => []) },
  },
);

const workspace = new Workspace();
workspace.setFolders(
  folders.map((folder) => resolve(folder)),
  [],
  { areNamed: true },
);
Array.from(workspace.scan());
const totals = { places: 0, lost: 0 };
for (const language of LANGUAGES) {
  const files = workspace
    .filesNear('/')
    .filter((file) => languageOf(file) === language)
    .sort((a, b) => lot(a.path) - lot(b.path));
  if (files.length < LEAST_FILES) continue;
  let [places, lost] = [0, 0];
  for (let draw = 0; places < Number(count) && draw < 20 * Number(count); draw++) {
    const { path } = files[draw % files.length];
    const text = workspace.textAt(path) ?? '';
    // The author has typed a line up to one of its words. The rest of the line is missing, and all other lines are there.
    const starts = [...text.matchAll(/(?<=^[ \t]*)\S|\b\w/gm)];
    const start = starts[Math.floor(lot(`${path} ${draw}`) * starts.length)]?.index;
    script = text.slice(start).split('\n', 1)[0];
    const [prefix, suffix] = [text.slice(0, start), text.slice(start + script.length)];
    const line = prefix.slice(prefix.lastIndexOf('\n') + 1) + script;
    if (start === undefined || line.length > LONGEST_LINE || isRedacted(line)) continue;
    const outcome = await completer.complete(cursorOf({ path, prefix, suffix }), 'automatic');
    places++;
    if (outcome.outcome === 'suggested' && outcome.insertText.trimEnd() === script.trimEnd()) continue;
    lost++;
    const shown = outcome.outcome === 'suggested' ? outcome.insertText : (outcome.reason ?? outcome.outcome);
    if (isVerbose)
      console.log(`${path}:${prefix.split('\n').length}\n  ${line.slice(0, -script.length)}▌${script}\n  → ${shown}`);
  }
  console.log(`${language.ids[0]}: ${lost} of ${places}`);
  totals.places += places;
  totals.lost += lost;
}
console.log(
  `hidden or damaged: ${totals.lost} of ${totals.places} (${((100 * totals.lost) / totals.places).toFixed(2)}%)`,
);
