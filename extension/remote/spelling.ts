import type { Segment } from '../completion/generator';
import type { InfillTemplate } from '../model/infilling';

/** Engines turn every spelt control token in a prompt into the token. A zero-width space inside keeps it text. */
const BREAK = '\u200B';
/** After a `<`: control tokens that end a suggestion where a model writes one. */
const ENDING = String.raw`\|\w+\|>|｜[^\s｜]+｜>|\[(?:fim-\w+|\w+▁of▁sentence)\]>|(?:fim_\w+|file_sep|repo_name)>`;
/** After a `<`: control tokens of some models, which are also ordinary text in markup and usage lines. */
const AMBIGUOUS = String.raw`(?:/?(?:s|tool_call|think)|unk|pad|bos|eos|PRE|SUF|MID|EOT|reponame|filename|gh_stars|empty_output|(?:issue|jupyter)_\w+)>`;
const IN_PROMPT = new RegExp(`<(?=${ENDING}|${AMBIGUOUS})`, 'g');
const IN_OUTPUT = new RegExp(`<(?:${ENDING})`, 'g');

function escape(text: string, known: readonly string[]): string {
  const broken = (spelling: string): string => spelling[0] + BREAK + spelling.slice(1);
  return known.reduce(
    (escaped, spelling) => escaped.replaceAll(spelling, () => broken(spelling)),
    text.replace(IN_PROMPT, `<${BREAK}`),
  );
}

/** A prompt as one string, in which only controls and marks spell control tokens. `known` are the model's own. */
export function spell(segments: readonly Segment[], known: readonly string[], template?: InfillTemplate): string {
  let [spelt, text] = ['', ''];
  for (const segment of segments) {
    if (typeof segment === 'string') text += segment;
    else {
      const spelling = 'mark' in segment ? segment.mark : template!.spellings[segment.control]!;
      [spelt, text] = [spelt + escape(text, known) + spelling, ''];
    }
  }
  // Half a surrogate pair, as at the edge of a cut line, is no JSON to some engines.
  return (spelt + escape(text, known)).replace(/\p{Surrogate}/gu, '\uFFFD');
}

/** Where a control token other than the `marks` has leaked into output, or -1. Qwen's infilling tokens are not marked special, so they do. */
export function controlAt(output: string, marks: readonly string[] = []): number {
  return [...output.matchAll(IN_OUTPUT)].find(([spelling]) => !marks.includes(spelling))?.index ?? -1;
}

/** Output without the breaks that the model copied from its prompt. */
export function unescape(output: string): string {
  return output.replaceAll(BREAK, '');
}
