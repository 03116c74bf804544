import { isUtf8 } from 'node:buffer';
import type { Allowed } from '../speculation/sampler';
import type { Tokenizer } from './tokenizer';

const MOST_HEALED_TOKENS = 8;

/** A prompt with its last tokens taken back, and the rule that makes the model write their text again. */
export interface Healing {
  prompt: number[];
  /** The text taken back, as a latin1 string of bytes. The output starts with it. */
  bytes: string;
  allowed: (output: readonly number[]) => Allowed;
}

/**
 * Token healing. A prompt that ends inside a word or an indentation ends in tokens that the model never saw there in
 * training, so it takes them back and lets the model choose tokens that cover the same text and more.
 * It takes back the last token, and as many before it as one token could span. One token always stays.
 */
export function heal(tokenizer: Tokenizer, tokens: readonly number[]): Healing {
  let kept = tokens.length;
  for (let start = kept - 1; start >= Math.max(1, tokens.length - MOST_HEALED_TOKENS); start--) {
    if (!tokenizer.isText(tokens[start])) break;
    if (start === tokens.length - 1 || tokenizer.trie.startingWith(tokenizer.bytesOf(tokens.slice(start))).length > 0)
      kept = start;
  }
  const bytes = tokenizer.bytesOf(tokens.slice(kept));
  const known = new Map<string, Allowed>();
  return {
    prompt: tokens.slice(0, kept),
    bytes,
    allowed: (output) => {
      const owed = bytes.slice(tokenizer.bytesOf(output.slice(0, bytes.length)).length);
      if (owed && !known.has(owed))
        known.set(owed, [...new Set([...tokenizer.trie.startingWith(owed), ...firstParts(tokenizer, owed)])]);
      return known.get(owed);
    },
  };
}

/**
 * Tokens that cover a part of `owed`. Only those that the tokenizer itself would start with are offered, at the end
 * of a text or before a word: a likely shorter one would lead the model into a spelling that it has never seen.
 */
function firstParts(tokenizer: Tokenizer, owed: string): number[] {
  const fits = (id: number): boolean => tokenizer.isText(id) && owed.startsWith(tokenizer.pieces[id]);
  const raw = Buffer.from(owed, 'latin1');
  const natural = isUtf8(raw)
    ? ['', 'x'].map((next) => tokenizer.encode(`${raw.toString()}${next}`)[0]).filter(fits)
    : [];
  return natural.length > 0 ? natural : tokenizer.trie.startingWith(owed[0]).filter(fits);
}
