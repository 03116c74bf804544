// Feeds the new lines of real commits to a model, and prints a JSON line for each token: the candidates for it with their features.
// A token that starts a word has a second line, for when the word's first letter has been typed.
// Usage: habit-tokens.ts MODEL LINES_A_FOLDER FOLDER...
import { basename, join } from 'node:path';
import { BenchEditor } from '../../extension/bench/editor';
import { withFolderBefore } from '../../extension/bench/git';
import { commitsOf } from '../../extension/bench/passages';
import { thisRelease } from '../../extension/bench/release';
import { gapOf, openGap, startPassage } from '../../extension/bench/typist';
import { optionsFrom } from '../../extension/cli/setting-flags';
import { startEngine } from '../../extension/cli/startup';
import { advance, type Cursor } from '../../extension/completion/cursor';
import { nearbyText } from '../../extension/completion/prompt/nearby';
import type { Engine } from '../../extension/engine/engine';
import { candidatesAfter } from '../../extension/habits/evidence';
import { extend, sharedPrefixLength } from '../../extension/speculation/model';
import { restrict } from '../../extension/speculation/sampler';

/** Each passage costs the prefill of a whole prompt, so one of fewer tokens is passed over, and a longer one gives this many lines. */
const LEAST_TOKENS = Number(process.env.LEAST_TOKENS ?? 60);
const MOST_LINES = 30;
const ROWS_A_PASS = 32;

async function printTokens(engine: Engine, cursor: Cursor, text: string, source: object): Promise<void> {
  const { completer, generator, indexer, models } = engine;
  const { tokenizer, scheduler } = models;
  if (tokenizer.encode(text).length < LEAST_TOKENS) return;
  await engine.indexWorkspace(cursor.path);
  await completer.learnNames(cursor);
  const frame = completer.prompter.frameAt(cursor);
  const tokensUpTo = (end: Cursor): number[] =>
    generator.tokensOf({ ...completer.prompter.promptAt(end, frame), heal: false }).prompt;
  const all = tokensUpTo(advance(cursor, `${text}\n`));
  const start = sharedPrefixLength(tokensUpTo(cursor), all);
  const { path, above, below } = nearbyText(cursor, frame);
  const texts = { prompt: all.slice(0, start), path, above: tokenizer.encode(above), below: tokenizer.encode(below), index: indexer.index };

  const sequence = await scheduler.target.catchUp(texts.prompt);
  for (let first = start; first < all.length; first += ROWS_A_PASS) {
    const end = Math.min(all.length, first + ROWS_A_PASS);
    const rows = await extend(scheduler.target.model, sequence, all.slice(sequence.tokens.length, end - 1), end - first);
    for (const [row, logits] of rows.entries()) {
      const token = all[first + row];
      const piece = tokenizer.bytesOf([token]);
      const startsWord = /\W$/.test(tokenizer.bytesOf([all[first + row - 1]])) || piece.startsWith(' ');
      const letter = startsWord ? /^ ?[A-Za-z]/.exec(piece)?.[0] : undefined;
      for (const typed of letter ? ['', letter] : ['']) {
        const allowed = restrict(logits, typed ? tokenizer.trie.startingWith(typed) : undefined);
        const candidates = candidatesAfter(all.slice(start, first + row), allowed, texts).map((candidate) => ({
          isRight: candidate.token === token,
          piece: tokenizer.bytesOf([candidate.token]),
          features: candidate.features,
        }));
        console.log(JSON.stringify({ ...source, piece, typed, candidates }));
      }
    }
  }
}

const [model, lines, ...folders] = process.argv.slice(2);
const release = await thisRelease(await startEngine(optionsFrom({ model, draftModel: 'none' })));
const editor = new BenchEditor(release);
for (const folder of folders)
  for (const { id, passages } of commitsOf(folder, Number(lines)))
    await withFolderBefore(folder, id, async (copy) => {
      release.setFolders([copy]);
      for (const passage of passages) {
        startPassage(editor, join(copy, passage.path), passage);
        const hunk = passage.hunks[passage.first];
        const gap = gapOf(hunk);
        openGap(editor, hunk, gap);
        const text = gap.text.split('\n').slice(0, MOST_LINES).join('\n');
        const source = { repository: basename(folder), passage: `${id} ${passage.path}` };
        const cursor = release.session.documents.cursorAt(editor.place);
        if (gap.after === '') await printTokens(release.session.local!.engine, cursor, text, source);
        editor.type(gap.text);
      }
      editor.closeAll();
    });
await release.end();
