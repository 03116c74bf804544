import { createHash } from 'node:crypto';
import type { CorpusFile } from '../documents/workspace/corpus';
import { InputError } from '../errors';
import type { Tokenizer } from '../model/tokenizer';

export const PROMPT_TOKENS = 96;
/** A passage of this many characters nearly always has enough tokens. */
const PASSAGE_CHARACTERS = 800;
const HELD_OUT_SHARE = 1 / 10;

export interface Prompts {
  training: number[][];
  heldOut: number[][];
}

function shuffled<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, lot: createHash('sha256').update(keyOf(item)).digest().readUInt32BE() }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ item }) => item);
}

function promptsFrom(files: readonly CorpusFile[], count: number, tokenizer: Tokenizer): number[][] {
  const passages = files.flatMap(({ text }) => text.match(new RegExp(`[^]{${PASSAGE_CHARACTERS}}.*\n?`, 'g')) ?? []);
  const prompts: number[][] = [];
  for (const passage of shuffled(passages, (text) => text)) {
    if (prompts.length === count) break;
    const tokens = [...tokenizer.startTokens, ...tokenizer.encode(passage)];
    if (tokens.length >= PROMPT_TOKENS) prompts.push(tokens.slice(0, PROMPT_TOKENS));
  }
  return prompts;
}

/** Up to `count` openings for the model to continue, and a tenth as many from files that give none of those. */
export function choosePrompts(corpus: Iterable<CorpusFile>, count: number, tokenizer: Tokenizer): Prompts {
  const long = [...corpus].filter(({ text }) => text.length >= PASSAGE_CHARACTERS);
  const files = shuffled(long, ({ digest }) => digest);
  const heldOutFiles = files.splice(0, Math.ceil(files.length * HELD_OUT_SHARE));
  const training = promptsFrom(files, count, tokenizer);
  const heldOut = promptsFrom(heldOutFiles, Math.ceil(count * HELD_OUT_SHARE), tokenizer);
  if (training.length > 0 && heldOut.length > 0) return { training, heldOut };
  throw new InputError(
    `Training needs at least two source files of ${PASSAGE_CHARACTERS} characters, one to learn from and one to test on. ${long.length} found.`,
  );
}
