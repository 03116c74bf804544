// Puts llama.cpp's server and SmolLM2-135M as GGUF under .cache/, for test/remote/llama-server.test.ts. It needs
// micromamba and curl, and prints the test's variables:   eval "$(node scripts/llama-server.mjs)"
import { Buffer } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILD = 9222;
const SOURCE = `${process.env.HF_ENDPOINT || 'https://huggingface.co'}/HuggingFaceTB/SmolLM2-135M/resolve/main`;
const FOLDER = fileURLToPath(new URL('../.cache/llama-server', import.meta.url));
const PROGRAMS = join(FOLDER, `build-${BUILD}`);
const ALIGNMENT = 32;
const TENSOR_NAMES = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
};

/** Gives a program's output, and shows its errors only if it fails. */
const run = (program, ...args) => execFileSync(program, args, { stdio: 'pipe', maxBuffer: 1 << 30 });
const download = (file) => run('curl', '--fail', '--silent', '--show-error', '--location', `${SOURCE}/${file}`);

const bytesOf = (array) => Buffer.from(array.buffer);
const u32 = (number) => bytesOf(Uint32Array.of(number));
const u64 = (number) => bytesOf(BigUint64Array.of(BigInt(number)));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

/** GGUF's types of values: the number of each, and its bytes. */
const TYPES = {
  u32: [4, u32],
  i32: [5, u32],
  f32: [6, (number) => bytesOf(Float32Array.of(number))],
  string: [8, string],
};

function entry([key, type, value]) {
  const [code, write] = TYPES[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map((item) => write(item))]
    : [u32(code), write(value)];
  return Buffer.concat([string(key), ...body]);
}

function metadataOf(config, { model, added_tokens }) {
  const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const controls = new Set(added_tokens.map(({ id }) => id));
  return [
    ['general.architecture', 'string', 'llama'],
    ['llama.block_count', 'u32', config.num_hidden_layers],
    ['llama.context_length', 'u32', config.max_position_embeddings],
    ['llama.embedding_length', 'u32', config.hidden_size],
    ['llama.feed_forward_length', 'u32', config.intermediate_size],
    ['llama.attention.head_count', 'u32', config.num_attention_heads],
    ['llama.attention.head_count_kv', 'u32', config.num_key_value_heads],
    ['llama.attention.layer_norm_rms_epsilon', 'f32', config.rms_norm_eps],
    ['llama.rope.freq_base', 'f32', config.rope_theta],
    ['tokenizer.ggml.model', 'string', 'gpt2'],
    ['tokenizer.ggml.pre', 'string', 'smollm'],
    ['tokenizer.ggml.tokens', 'string', tokens],
    ['tokenizer.ggml.token_type', 'i32', tokens.map((_, id) => (controls.has(id) ? 3 : 1))],
    ['tokenizer.ggml.merges', 'string', model.merges.map((pair) => [pair].flat().join(' '))],
    ['tokenizer.ggml.bos_token_id', 'u32', config.bos_token_id],
    ['tokenizer.ggml.eos_token_id', 'u32', config.eos_token_id],
  ].map(entry);
}

/** bfloat16 as float32. llama.cpp rotates neighbouring rows of a head, where the checkpoint pairs its two halves. */
function valuesOf(bytes, [rows, columns = 1], rotatedHeadSize) {
  const values = new Uint32Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    const place = rotatedHeadSize ? row % rotatedHeadSize : 0;
    const from = row - place + (place >> 1) + (place & 1) * (rotatedHeadSize / 2);
    for (let column = 0; column < columns; column++)
      values[row * columns + column] = bytes.readUInt16LE(2 * (from * columns + column)) << 16;
  }
  return bytesOf(values);
}

/** llama.cpp's own converter needs PyTorch and is not in the package, so this writes the float32 file itself. */
function convert(path) {
  const [config, tokenizer] = ['config.json', 'tokenizer.json'].map((file) => JSON.parse(download(file)));
  const checkpoint = download('model.safetensors');
  const start = 8 + Number(checkpoint.readBigUInt64LE(0));
  const tensors = Object.entries(JSON.parse(checkpoint.subarray(8, start))).filter(([name]) => name !== '__metadata__');
  const [index, data] = [[], []];
  let offset = 0;
  for (const [name, { dtype, shape, data_offsets }] of tensors) {
    const [layer, part] = [/layers\.(\d+)/.exec(name)?.[1], name.split('.').at(-2)];
    if (dtype !== 'BF16' || !TENSOR_NAMES[part]) throw new Error(`Cannot convert the ${dtype} tensor ${name}.`);
    const headSize = /^[qk]_proj/.test(part) ? config.hidden_size / config.num_attention_heads : 0;
    const bytes = padded(valuesOf(checkpoint.subarray(start + data_offsets[0]), shape, headSize));
    const ownName = `${layer ? `blk.${layer}.` : ''}${TENSOR_NAMES[part]}.weight`;
    index.push(string(ownName), u32(shape.length), ...shape.toReversed().map(u64), u32(0), u64(offset));
    data.push(bytes);
    offset += bytes.length;
  }
  const metadata = metadataOf(config, tokenizer);
  const head = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length), ...metadata, ...index];
  writeFileSync(path, padded(Buffer.concat(head)));
  for (const bytes of data) writeFileSync(path, bytes, { flag: 'a' });
}

mkdirSync(FOLDER, { recursive: true });
const server = join(PROGRAMS, 'bin', 'llama-server');
if (!existsSync(server))
  run('micromamba', 'create', '-y', '-q', '-p', PROGRAMS, '-c', 'conda-forge', `llama.cpp=${BUILD}=cpu*`);

// The target in 8 bits, with its 4-bit copy drafting.
const models = { Q8_0: join(FOLDER, 'SmolLM2-135M-Q8_0.gguf'), Q4_0: join(FOLDER, 'SmolLM2-135M-Q4_0.gguf') };
if (!Object.values(models).every(existsSync)) {
  const whole = join(FOLDER, 'float32.gguf');
  convert(whole);
  for (const [type, path] of Object.entries(models)) {
    run(join(PROGRAMS, 'bin', 'llama-quantize'), whole, `${path}.part`, type, '1');
    renameSync(`${path}.part`, path);
  }
  rmSync(whole);
}

const variables = { LLAMA_SERVER: server, LLAMA_MODEL: models.Q8_0, LLAMA_DRAFT_MODEL: models.Q4_0 };
for (const [name, value] of Object.entries(variables))
  console.log(`export ${name}='${value.replaceAll("'", `'\\''`)}'`);
