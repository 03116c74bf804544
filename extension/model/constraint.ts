import type { Allowed } from '../speculation/sampler';
import type { Verdict } from './token-trie';
import type { Tokenizer } from './tokenizer';

/** A name from a closed list, which the text may go on with. Its patterns are matched against bytes, as latin1. */
export interface AllowedName {
  /** What comes before the name: one mark, or spaces. Text that does not start so goes elsewhere, and is free. */
  lead: RegExp;
  /** Takes as much of a text's start as belongs to a name. */
  part: RegExp;
  /** What each name that may stand here still lacks. */
  rests: readonly string[];
}

export function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** Gives the test of whether the bytes that come next keep to the list. */
export function keepsTo({ lead, part, rests }: AllowedName): (added: string) => Verdict {
  const whole = new Set(rests.map(bytesOf));
  const starts = new Set<string>();
  for (const rest of whole) for (let length = 0; length <= rest.length; length++) starts.add(rest.slice(0, length));
  return (added) => {
    const led = lead.exec(added);
    if (!led) return { passes: true, isFinal: /\S/.test(added) };
    const text = added.slice(led[0].length);
    const [name] = part.exec(text)!;
    const isEnded = name !== text;
    const passes = (isEnded ? whole : starts).has(name);
    return { passes, isFinal: isEnded || !passes };
  };
}

/**
 * The tokens of `allowed` that keep to the allowed names, or all of them if none does. Their first `owedBytes` repeat
 * the prompt. A token without text ends the output, which it may only do after a whole name.
 */
export function keepingTo(
  names: readonly AllowedName[],
  allowed: Allowed,
  owedBytes: number,
  { pieces, trie }: Pick<Tokenizer, 'pieces' | 'trie'>,
): Allowed {
  if (names.length === 0) return allowed;
  const tests = names.map(keepsTo);
  const judge = (added: string): Verdict => {
    const verdicts = tests.map((test) => test(added));
    return verdicts.find(({ passes }) => !passes) ?? verdicts.find(({ isFinal }) => !isFinal) ?? verdicts[0];
  };
  const left = allowed
    ? allowed.filter((token) => judge(pieces[token] ? pieces[token].slice(owedBytes) : '\n').passes)
    : trie.passing(judge).concat(judge('\n').passes ? trie.textless : []);
  return left.length > 0 ? left : allowed;
}
