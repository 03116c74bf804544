import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Tokenizer as Library } from '@huggingface/tokenizers';
import { InputError } from '../errors';
import type { Architecture } from './architecture';
import { TOKENIZER_FILE } from './manifest';
import { TokenTrie } from './token-trie';
import { readTokenizerFile } from './tokenizer-file';

/** The library needs 20 s and 800 MB for one word of 1 MB, so a run of one kind of character is cut at this length. */
const LONGEST_RUN = 2048;
const LONG_RUN = new RegExp(String.raw`(?<!\S)\S{${LONGEST_RUN},}|(?<!\s)\s{${LONGEST_RUN},}`, 'gu');
const RUN_SLICE = new RegExp(`.{1,${LONGEST_RUN}}`, 'gsu');

function cutLongRuns(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const run of text.length < LONGEST_RUN ? [] : text.matchAll(LONG_RUN)) {
    parts.push(text.slice(start, run.index), ...run[0].match(RUN_SLICE)!);
    start = run.index + run[0].length;
  }
  return [...parts, text.slice(start)].filter(Boolean);
}

export class Tokenizer {
  /** Each token's bytes, as a latin1 string, by id. A control token has none. */
  readonly pieces: readonly string[];
  readonly controlIds: ReadonlyMap<string, number>;
  /** What goes before any text. */
  readonly startTokens: readonly number[];
  private knownDigest: string | undefined;
  private knownTrie: TokenTrie | undefined;

  private constructor(
    file: Pick<Tokenizer, 'pieces' | 'controlIds' | 'startTokens'>,
    private readonly library: Library,
  ) {
    this.pieces = file.pieces;
    this.controlIds = file.controlIds;
    this.startTokens = file.startTokens;
  }

  static read(folder: string, { vocabularySize }: Pick<Architecture, 'vocabularySize'>): Tokenizer {
    const file = readTokenizerFile(join(folder, TOKENIZER_FILE));
    if (file.pieces.length > vocabularySize) {
      throw new InputError(`${TOKENIZER_FILE} has ${file.pieces.length} tokens, but the model only ${vocabularySize}.`);
    }
    return new Tokenizer(file, new Library(file.textDefinition, { clean_up_tokenization_spaces: false }));
  }

  /** The same, but that these control tokens are read as the text that spells them. */
  spelling(marks: readonly string[]): Tokenizer {
    const [pieces, { controlIds, startTokens }] = [[...this.pieces], this];
    for (const mark of marks.filter((spelling) => controlIds.has(spelling)))
      pieces[controlIds.get(mark)!] = Buffer.from(mark).toString('latin1');
    return new Tokenizer({ pieces, controlIds, startTokens }, this.library);
  }

  get digest(): string {
    return (this.knownDigest ??= vocabularyDigest(this.pieces));
  }

  get trie(): TokenTrie {
    return (this.knownTrie ??= new TokenTrie(this.pieces));
  }

  /** Never gives a control token, whatever the text spells. */
  encode(text: string): number[] {
    return cutLongRuns(text)
      .flatMap((part) => this.library.encode(part, { add_special_tokens: false }).ids)
      .filter((id) => id !== undefined);
  }

  /** A latin1 string. */
  bytesOf(tokens: readonly number[]): string {
    return tokens.map((token) => this.pieces[token] ?? '').join('');
  }

  /** Whether the token stands for text, rather than for control or for padding of the vocabulary. */
  isText(token: number): boolean {
    return Boolean(this.pieces[token]);
  }
}

/** Text from a latin1 string of UTF-8 bytes. An unfinished character at the end is held back. */
export function textOf(bytes: string): string {
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(Buffer.from(bytes, 'latin1'), { stream: true });
}

/** Equal for two models that mean the same text by each token id. */
export function vocabularyDigest(pieces: readonly string[]): string {
  const textPieces = pieces.slice(0, pieces.findLastIndex(Boolean) + 1);
  return createHash('sha256').update(JSON.stringify(textPieces)).digest('hex');
}
