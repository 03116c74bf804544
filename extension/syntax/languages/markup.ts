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
 * group that matches are marks, and become what parts two statements.
 */
function extractor(expressions: RegExp): (text: string) => string {
  const parts = new RegExp(`${SCRIPT}|${expressions.source}`, 'dg');
  const blank = (text: string): string => text.replace(/[^\n]/g, ' ');
  return (text) => {
    let [script, at] = ['', 0];
    for (const { groups, indices } of text.matchAll(parts)) {
      const name = Object.keys(groups!).find((key) => groups![key] !== undefined);
      if (!name) continue;
      const [start, end] = indices!.groups![name];
      // In brackets, `{ a }` is an object. The character before them parts it from the last.
      const code = text.slice(start + 1, end - 1);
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
    ),
  },
};
