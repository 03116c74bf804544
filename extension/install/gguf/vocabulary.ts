// A GGUF file's tokenizer, as the tokenizer.json that cuts text the way llama.cpp does.
import * as z from 'zod';
import { InputError } from '../../errors';
import { GPT2_PATTERN } from '../../model/tokenizer-file';
import { parseAs } from '../../store/files';

/** Values of `tokenizer.ggml.token_type`. */
const [NORMAL, USER_DEFINED, UNUSED] = [1, 4, 5];
/** A user-defined token of another shape is text, as DeepSeek-Coder's `ü` is. */
const CONTROL_SHAPE = /^[<[].*[>\]]$/;

interface PreTokenizer {
  /** Each cuts the pieces of the one before. */
  patterns: string[];
  /** A piece that is a token is not merged up from its bytes. */
  ignoresMerges?: boolean;
  /** Where the file does not say. */
  addsStart?: boolean;
}

function wordPattern(digits: string, punctuation = String.raw`[^\s\p{L}\p{N}]+[\r\n]*`): string {
  return String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}${digits}| ?${punctuation}|\s*[\r\n]+|\s+(?!\S)|\s+`;
}

export const QWEN_PATTERN = wordPattern('');
const DIGIT = String.raw`\p{N}`;

/** By the values of `tokenizer.ggml.pre` that stand for it. */
const PRE_TOKENIZERS: [names: string[], PreTokenizer][] = [
  [['qwen2', 'deepseek-r1-qwen'], { patterns: [QWEN_PATTERN] }],
  [['smollm', 'starcoder', 'refact'], { patterns: [DIGIT, GPT2_PATTERN] }],
  [['gpt-2', 'mellum'], { patterns: [GPT2_PATTERN] }],
  [['llama-bpe', 'llama3', 'llama-v3'], { patterns: [wordPattern('{1,3}')], ignoresMerges: true, addsStart: true }],
  [['dbrx'], { patterns: [wordPattern('{1,3}')] }],
  [['seed-coder'], { patterns: [wordPattern('', String.raw`[^\s\p{L}\p{N}\r\n]+`)] }],
  [
    ['deepseek-coder'],
    {
      patterns: [
        String.raw`[\r\n]`,
        String.raw`\s?\p{L}+`,
        String.raw`\s?\p{P}+`,
        '[\u0800-\u9fa5\uac00-\ud7ff]+',
        DIGIT,
      ],
    },
  ],
];

const strings = z.array(z.string());
const id = z.int().nonnegative().optional();
const vocabularySchema = z
  .object({
    tokens: strings,
    merges: strings,
    token_type: z.array(z.int()),
    bos_token_id: id,
    eos_token_id: id,
    eot_token_id: id,
    add_bos_token: z.boolean().optional(),
  })
  .refine(({ tokens, token_type }) => tokens.length === token_type.length, 'expected a type for each token');

export interface Vocabulary {
  /** With the padding that the model's matrices have. */
  size: number;
  endTokens: number[];
  /** The spellings of the tokens that are no text, by id. */
  controls: Map<number, string>;
  tokenizerJson(): object;
}

/** The entries whose keys start with `prefix`, without it. */
export function entriesUnder(metadata: Record<string, unknown>, prefix: string): Record<string, unknown> {
  const entries = Object.entries(metadata).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(prefix.length), value]));
}

function preTokenizerOf({ model, pre = 'default' }: Record<string, unknown>, path: string): PreTokenizer {
  if (model !== 'gpt2')
    throw new InputError(
      `${path}: the tokenizer "${String(model)}" is not supported in GGUF, only byte-level BPE ("gpt2").`,
    );
  const found = PRE_TOKENIZERS.find(([names]) => names.includes(String(pre)));
  if (found) return found[1];
  const known = PRE_TOKENIZERS.flatMap(([names]) => names).join(', ');
  throw new InputError(`${path}: the pre-tokenizer "${String(pre)}" is not supported. These are: ${known}.`);
}

export function vocabularyOf(metadata: Record<string, unknown>, path: string): Vocabulary {
  const entries = entriesUnder(metadata, 'tokenizer.ggml.');
  const { patterns, ignoresMerges = false, addsStart } = preTokenizerOf(entries, path);
  const {
    tokens,
    merges,
    token_type: types,
    ...special
  } = parseAs(vocabularySchema, entries, `${path}, its tokenizer`);
  const numbered = [...tokens.entries()];
  const added = numbered.filter(([token]) => types[token] !== NORMAL && types[token] !== UNUSED);
  const controls = new Map(added.filter(([token, text]) => types[token] !== USER_DEFINED || CONTROL_SHAPE.test(text)));
  const start = (special.add_bos_token ?? addsStart) ? controls.get(special.bos_token_id ?? -1) : undefined;
  const splits = patterns.map((Regex) => ({ type: 'Split', pattern: { Regex }, behavior: 'Isolated', invert: false }));
  const bytes = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: false };
  return {
    size: tokens.length,
    endTokens: [...new Set([special.eos_token_id ?? [], special.eot_token_id ?? []].flat())],
    controls,
    tokenizerJson: () => ({
      added_tokens: added.map(([token, content]) => ({
        id: token,
        content,
        special: controls.has(token),
        isText: !controls.has(token),
      })),
      pre_tokenizer: { type: 'Sequence', pretokenizers: [...splits, bytes] },
      post_processor: start && { type: 'TemplateProcessing', single: [{ SpecialToken: { id: start } }] },
      decoder: bytes,
      model: {
        type: 'BPE',
        ignore_merges: ignoresMerges,
        vocab: Object.fromEntries(
          numbered.flatMap(([token, text]) => (types[token] === NORMAL ? [[text, token]] : [])),
        ),
        merges,
      },
    }),
  };
}
