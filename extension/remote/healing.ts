/** A longer run is no unfinished token, and the model is unlikely to write all of it again. */
const MOST_HEALED_CHARACTERS = 40;
/** Tokenizers join a space to what follows it, and some join punctuation to the word after it. */
const LAST_WORD = / ?[^\s\p{L}\p{N}]*\p{L}*$/u;

/**
 * Ends of a prompt to hold back for the model to write again, so that the rest ends where a token ends in any common
 * tokenizer. They are tried in turn. A model that will not write a whole indentation is given all but its last space
 * or tab, which belongs to the word to come. `middle` spells an infilling model's last control token.
 */
export function healedEnds(prompt: string, middle?: string): string[] {
  const start = middle && prompt.includes(middle) ? prompt.lastIndexOf(middle) + middle.length : 0;
  const text = prompt.slice(start).slice(-MOST_HEALED_CHARACTERS - 1);
  // Qwen's tokens end with their line feed, so an infilling model keeps it.
  const blank = (middle ? /[ \t]*$/ : /[ \t\n]*$/).exec(text)![0];
  const ends = blank ? [blank, blank.slice(-1).replace('\n', '')] : [LAST_WORD.exec(text)![0]];
  return [...new Set(ends)].filter((end) => end && end.length <= MOST_HEALED_CHARACTERS && end !== prompt);
}
