// Qwen2.5-Coder's tokenizer.json, from the ranks that its makers publish as `qwen.tiktoken`.
import { readFileSync } from 'node:fs';
import { QWEN_PATTERN } from '../../extension/install/gguf/vocabulary';
import { UNPRINTABLE_BYTES } from '../../extension/model/tokenizer-file';

/** They follow the ordinary tokens, from 151,643 on. */
const CONTROLS = [
  ...'endoftext im_start im_end object_ref_start object_ref_end box_start box_end quad_start quad_end vision_start vision_end vision_pad image_pad video_pad'
    .split(' ')
    .map((name) => `<|${name}|>`),
  ...['<tool_call>', '</tool_call>'],
  ...['fim_prefix', 'fim_middle', 'fim_suffix', 'fim_pad', 'repo_name', 'file_sep'].map((name) => `<|${name}|>`),
];

function spellingOf(bytes: Buffer): string {
  const letterOf = (byte: string): string => {
    const index = UNPRINTABLE_BYTES.indexOf(byte);
    return index < 0 ? byte : String.fromCharCode(256 + index);
  };
  return [...bytes.toString('latin1')].map(letterOf).join('');
}

/** The two tokens that are left when all earlier merges have been made in this one. */
function lastMergeOf(token: string, ranks: ReadonlyMap<string, number>): string {
  const parts = [...token];
  while (parts.length > 2) {
    const pairRanks = parts.slice(1).map((part, index) => ranks.get(parts[index] + part) ?? Infinity);
    const first = pairRanks.indexOf(Math.min(...pairRanks));
    parts.splice(first, 2, parts[first] + parts[first + 1]);
  }
  return parts.join(' ');
}

export function qwenTokenizer(tiktokenFile: string): { json: string; ranks: Map<string, number> } {
  const lines = readFileSync(tiktokenFile, 'utf8').trim().split('\n');
  const tokens = lines.map((line) => spellingOf(Buffer.from(line.split(' ')[0], 'base64')));
  const ranks = new Map(tokens.map((token, rank) => [token, rank]));
  const bytes = { type: 'ByteLevel', add_prefix_space: false, use_regex: false };
  const split = { type: 'Split', pattern: { Regex: QWEN_PATTERN }, behavior: 'Isolated', invert: false };
  const merges = tokens.filter(({ length }) => length > 1).map((token) => lastMergeOf(token, ranks));
  const json = JSON.stringify({
    added_tokens: CONTROLS.map((content, index) => ({ id: tokens.length + index, content })),
    normalizer: { type: 'NFC' },
    pre_tokenizer: { type: 'Sequence', pretokenizers: [split, bytes] },
    decoder: bytes,
    model: { type: 'BPE', vocab: Object.fromEntries(ranks), merges },
  });
  return { json, ranks };
}
