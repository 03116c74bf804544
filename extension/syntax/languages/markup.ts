// HTML, and the languages that hold script in it.
import type { Language, Lexicon } from '../language';

const LEXICON: Lexicon = {
  blockComments: [['<!--', '-->']],
  quotes: [{ open: /(?<==\s?)["']/, spansLines: true, isRaw: true }],
  embedded: [
    { open: /<script\b[^>]*>/, close: /<\/script/, languageId: 'javascript' },
    { open: /<style\b[^>]*>/, close: /<\/style/, languageId: 'css' },
  ],
};
const SCRIPT = String.raw`<!--[^]*?-->|<style\b[^]*?</style|<script\b[^>]*(?<script>>[^]*?<)/script`;

/**
 * The text with spaces for all but its script and its `expressions`, whose places do not move. The first and the last character of each
 * group that matches are marks, and become what parts two statements. A name that `bindings` finds bound anywhere in the markup,
 * as by a loop, is left out of all the markup.
 */
function extractor(expressions: RegExp, bindings: RegExp): (text: string) => string {
  const parts = new RegExp(`${SCRIPT}|${expressions.source}`, 'dg');
  const blank = (text: string): string => text.replace(/[^\n]/g, ' ');
  return (text) => {
    const bound = new Set(
      text
        .match(bindings)
        ?.join(' ')
        .match(/[\w$]+/g),
    );
    // With Vue's options, a name in the markup is a key of the component, and no variable of the script.
    const hasOptions =
      /<script(?![^>]*\bsetup\b)[^]*\bexport default\b/.test(text) && !/<script[^>]*\bsetup\b/.test(text);
    let [script, at] = ['', 0];
    for (const { groups, indices } of text.matchAll(parts)) {
      const name = Object.keys(groups!).find((key) => groups![key] !== undefined);
      if (!name || (hasOptions && name !== 'script')) continue;
      const [start, end] = indices!.groups![name];
      // In brackets, `{ a }` is an object. The character before them parts it from the last.
      const code = text
        .slice(start + 1, end - 1)
        .replace(/[\w$]+/g, (word) => (name !== 'script' && bound.has(word) ? '_'.repeat(word.length) : word));
      script +=
        name === 'value' ? `${blank(text.slice(at, start - 1))};(${code})` : `${blank(text.slice(at, start))};${code};`;
      at = end;
    }
    return script + blank(text.slice(at));
  };
}

export const html: Language = { ids: ['html'], extensions: ['html', 'htm'], lexicon: LEXICON, grammar: 'html' };

export const xml: Language = {
  ids: ['xml', 'xsl'],
  extensions: ['xml', 'xsl', 'xsd', 'svg'],
  lexicon: { ...LEXICON, embedded: [] },
};

export const vue: Language = {
  ids: ['vue'],
  extensions: ['vue'],
  lexicon: { ...LEXICON, embedded: [...LEXICON.embedded!, { open: /\{\{/, close: /\}\}/, languageId: 'javascript' }] },
  script: {
    languageId: 'typescript',
    extract: extractor(
      /\{(?<text>\{[^]*?\})\}|\sv-for="[^"]*? (?:in|of)(?<list> [^"]*")|\s(?:v-(?!slot)|[:@])[\w.:-]+=(?<value>"[^"]*")/,
      /(?<=\sv-for=")[^"]*?(?= (?:in|of) )|(?<=\s(?:#|v-slot)[\w.:-]{0,40}=")[^"]*/g,
    ),
  },
};

export const svelte: Language = {
  ids: ['svelte'],
  extensions: ['svelte'],
  lexicon: { ...LEXICON, embedded: [...LEXICON.embedded!, { open: /\{/, close: /\}/, languageId: 'javascript' }] },
  script: {
    languageId: 'typescript',
    // An attribute that is only `{name}` is left out, since its key is the name too.
    extract: extractor(
      /\{[#:@](?:else )?\w+(?<block> [^{}]*?(?: (?=as )|\}))|(?<!<[^<>]*\s)(?<text>\{(?![#:/@])(?:[^{}]|\{[^{}]*\})*\})/,
      /(?<=\{#each [^{}]{0,200} as |\{:(?:then|catch) |\{#snippet |\{#await [^{}]{0,200} then )[^}]*|(?<=\{@const )[^=]*|(?<=\slet:)[^\s>]*/g,
    ),
  },
};
