import * as z from 'zod';
import { InputError } from '../errors';
import { parseAs, readJson } from '../store/files';

interface Stage {
  type: string;
  [option: string]: unknown;
}
const stageSchema = z.looseObject({ type: z.string() }).nullish();

const MOST_TOKENS = 1 << 20;

const fileSchema = z.looseObject({
  /** `isText` is our own, in a file that was made from GGUF. Any other added token is a control token. */
  added_tokens: z
    .array(z.looseObject({ id: z.int().min(0).max(MOST_TOKENS), content: z.string(), isText: z.boolean().optional() }))
    .default([]),
  normalizer: stageSchema,
  pre_tokenizer: stageSchema,
  post_processor: stageSchema,
  decoder: stageSchema,
  model: z.looseObject({ type: z.string().default('BPE'), vocab: z.unknown() }),
});

const isTokenId = (id: unknown): boolean => Number.isInteger(id) && Number(id) >= 0 && Number(id) <= MOST_TOKENS;
/** `z.record` would copy the vocabulary, which takes a tenth of a second at each load. */
const vocabularySchema = z.custom<Record<string, number>>(
  (vocab) => vocab instanceof Object && !Array.isArray(vocab) && Object.values(vocab).every(isTokenId),
  `expected a vocabulary of tokens with ids from 0 to ${MOST_TOKENS}`,
);

/** A tokenizer.json, taken apart. */
export interface TokenizerFile {
  /** The definition for the tokenizer library, which encodes users' text, in which the spelling of a control token is just text. */
  textDefinition: object;
  /** Each token's bytes, as a latin1 string, by id. A control token has none. */
  pieces: string[];
  controlIds: Map<string, number>;
  /** What the model was trained to see before any text. */
  startTokens: number[];
}

export const GPT2_PATTERN = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

function stagesOf(stage: Stage | null | undefined): Stage[] {
  if (stage?.type !== 'Sequence') return stage ? [stage] : [];
  return ((stage.pretokenizers ?? stage.processors ?? stage.decoders) as Stage[]).flatMap(stagesOf);
}

/**
 * The library's Digits and ByteLevel stages use JavaScript's idea of a digit and of a space, which differs from
 * Python's tokenizers at `²`, U+0085 and U+FEFF. Its Split stage does not.
 */
function asSplits(stage: Stage): Stage[] {
  const split = (Regex: string): Stage => ({ type: 'Split', pattern: { Regex }, behavior: 'Isolated', invert: false });
  if (stage.type === 'Digits') return [split(stage.individual_digits ? String.raw`\p{N}` : String.raw`\p{N}+`)];
  if (stage.type === 'ByteLevel' && stage.use_regex !== false && !stage.add_prefix_space) {
    return [split(GPT2_PATTERN), { ...stage, use_regex: false }];
  }
  return [stage];
}

/** Byte-level vocabularies spell a printable byte as itself and the others, in order, as U+0100 onwards. */
export const UNPRINTABLE_BYTES = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte)).filter(
  (byte) => !/[!-~¡-¬®-ÿ]/.test(byte),
);

function byteLevelPiece(token: string): string {
  return token.replace(/[Ā-Ń]/g, (letter) => UNPRINTABLE_BYTES[letter.charCodeAt(0) - 256]);
}

function sentencePiece(token: string): string {
  const byte = /^<0x([0-9A-F]{2})>$/.exec(token);
  return byte ? String.fromCharCode(parseInt(byte[1], 16)) : Buffer.from(token.replaceAll('▁', ' ')).toString('latin1');
}

function startTokensOf(postProcessor: Stage | null | undefined, controlIds: Map<string, number>): number[] {
  const template = stagesOf(postProcessor).find(({ type }) => type === 'TemplateProcessing');
  const first = (template?.single as { SpecialToken?: { id: string } }[] | undefined)?.[0]?.SpecialToken?.id;
  return first !== undefined && controlIds.has(first) ? [controlIds.get(first)!] : [];
}

export function readTokenizerFile(path: string): TokenizerFile {
  const file = parseAs(fileSchema, readJson(path), path);
  if (file.model.type !== 'BPE')
    throw new InputError(`${path}: a ${file.model.type} tokenizer is not supported, only BPE.`);
  const vocabulary = parseAs(vocabularySchema, file.model.vocab, path);
  const preTokenizers = stagesOf(file.pre_tokenizer);
  const byteLevel = [...preTokenizers, ...stagesOf(file.decoder)].some(({ type }) => type === 'ByteLevel');
  const pieces: string[] = [];
  for (const token in vocabulary) pieces[vocabulary[token]] = byteLevel ? byteLevelPiece(token) : sentencePiece(token);
  for (const { id, content, isText } of file.added_tokens)
    pieces[id] = isText ? Buffer.from(content).toString('latin1') : '';
  const controlIds = new Map(file.added_tokens.filter(({ isText }) => !isText).map(({ content, id }) => [content, id]));
  return {
    textDefinition: {
      ...file,
      added_tokens: file.added_tokens.filter(({ isText }) => isText),
      normalizer: file.normalizer ?? null,
      decoder: file.decoder ?? null,
      post_processor: null,
      pre_tokenizer: byteLevel
        ? { type: 'Sequence', pretokenizers: preTokenizers.flatMap(asSplits) }
        : (file.pre_tokenizer ?? null),
    },
    pieces: Array.from(pieces, (piece) => piece ?? ''),
    controlIds,
    startTokens: startTokensOf(file.post_processor, controlIds),
  };
}
