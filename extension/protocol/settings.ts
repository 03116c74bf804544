import * as z from 'zod/mini';
import { PRESETS } from '../install/catalog';
import { INFILL_TEMPLATES } from '../model/infilling';
import { DRAFTER_NAMES } from './drafters';
import { EDIT_FORMATS } from './edit-formats';
import { autoOr, autoOrWhole, oneOf, type Setting, trimmed, within } from './setting';

const PRESET_NAMES = PRESETS.map(({ name }) => name);
const source = z._default(trimmed.check(z.minLength(1)), 'auto');
const weights = oneOf('auto', 'int4', 'int8', 'float32');

function codeList(names: readonly string[]): string {
  return names.map((name) => `\`${name}\``).join(', ');
}

/** Every setting, in the order in which it is shown. After a change, run `npm run generate`. */
export const SETTINGS = {
  enabled: {
    section: 'Suggestions',
    schema: z._default(z.boolean(), true),
    description: 'Show inline suggestions. Turning this off also unloads the model.',
    isClientOnly: true,
  },
  disabledLanguages: {
    section: 'Suggestions',
    schema: z._default(z.array(z.string()), []),
    description: 'Language ids that get no suggestions, such as `markdown`.',
    isClientOnly: true,
  },
  exclude: {
    section: 'Suggestions',
    schema: z._default(z.array(z.string()), []),
    description: 'Globs of files that get no suggestions and are never used as context or drafts.',
    flag: { commands: 'corpus', value: 'glob', isRepeated: true },
  },
  trigger: {
    section: 'Suggestions',
    schema: oneOf('automatic', 'manual'),
    description:
      'With `manual`, suggestions come only from **Foredraft: Trigger Suggestion**, and nothing runs in the background.',
    isClientOnly: true,
  },
  nextEdit: {
    section: 'Suggestions',
    schema: z._default(z.boolean(), true),
    description:
      'After a change, show the edit that follows from it, such as the next use of a renamed variable. Tab makes it.',
    manual: 'next-edit.md',
    isClientOnly: true,
  },
  suggestInComments: {
    section: 'Suggestions',
    schema: z._default(z.boolean(), true),
    description: 'Suggest while the cursor is in a comment. **Foredraft: Trigger Suggestion** always does.',
    flag: { commands: 'engine' },
  },
  minDelayMs: {
    section: 'Suggestions',
    schema: z._default(within(0, 5000), 0),
    description: 'The least wait after a keystroke before the model starts. The wait also adapts to your typing.',
    isClientOnly: true,
  },
  singleLine: {
    section: 'Suggestions',
    schema: z._default(z.boolean(), false),
    description: 'Never suggest more than one line.',
    isClientOnly: true,
  },
  maxLines: {
    section: 'Suggestions',
    schema: z._default(within(1, 100, z.int()), 12),
    description: 'The most lines in a suggestion.',
    flag: { commands: 'engine', value: 'count' },
  },
  timeBudgetMs: {
    section: 'Suggestions',
    schema: z._default(z.number().check(z.gte(50)), 1500),
    description: 'After this long, a block that comes while you type ends with the whole lines that are ready.',
  },
  minConfidence: {
    section: 'Suggestions',
    schema: autoOr(within(0, 1), 'a number from 0 to 1'),
    description:
      'An automatic suggestion ends where its chance of being right falls below this. Higher gives shorter and surer ones, and 0 the whole line or block.',
    manual: 'suggestions.md',
    flag: { commands: 'engine', value: 'share' },
  },
  contextTokens: {
    section: 'Suggestions',
    schema: autoOrWhole(16, 32768),
    description:
      'The context size: how many tokens of code the model sees. `auto` takes from 512 to 4,096, by the speed of this machine.',
    onChange: 'reload',
    flag: { commands: 'engine', value: 'count', default: 1024 },
  },
  relatedCode: {
    section: 'Suggestions',
    schema: z._default(z.boolean(), true),
    description:
      'Show the model similar passages of other files, the signatures of the names in use, and your last edits. A model that cannot infill is shown the lines below the cursor first.',
    flag: { commands: 'engine' },
  },
  template: {
    section: 'Suggestions',
    schema: oneOf('anchored', 'standard'),
    description:
      "How an infilling model's prompt is split. With `anchored` a keystroke only appends to the prompt. `standard` splits at the cursor, as in training, and is slower.",
    flag: { commands: 'engine', value: 'name' },
  },
  temperature: {
    section: 'Suggestions',
    schema: z._default(within(0, 100), 0),
    description: '0 takes the likeliest token. Higher values sample.',
    flag: { commands: 'engine', value: 'number' },
  },
  seed: {
    section: 'Suggestions',
    schema: z.optional(z.int()),
    description: 'Makes sampled suggestions repeatable, whatever the drafters.',
    flag: { commands: 'engine', value: 'number' },
    jsonSchema: { type: ['integer', 'null'], default: null },
  },
  model: {
    section: 'Models',
    schema: source,
    description: `\`auto\`, a preset (${codeList(PRESET_NAMES)}), a Hugging Face id or a GGUF file in one (\`OWNER/NAME/FILE.gguf\`), \`ollama:NAME\`, or the path of a folder or a GGUF file (in the editor, its full path).`,
    manual: 'models.md',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'corpus', value: 'name' },
    jsonSchema: { examples: ['auto', ...PRESET_NAMES] },
  },
  weights: {
    section: 'Models',
    schema: weights,
    description:
      "How the model's weights are stored. `auto` is `int8` below a billion weights and `int4` above, or what holds a quantized GGUF file's values.",
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'type' },
  },
  draftModel: {
    section: 'Models',
    schema: source,
    description:
      "`auto` (the preset's), `none`, or a model named as above but for a preset. It must have the model's tokenizer.",
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'name' },
  },
  draftWeights: {
    section: 'Models',
    schema: weights,
    description:
      "How the draft model's weights are stored. `auto` is as for the model, but a new install of Qwen's or SmolLM2-360M takes `int4`.",
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'type' },
  },
  editModel: {
    section: 'Models',
    schema: z._default(trimmed.check(z.minLength(1)), 'none'),
    description:
      "`none`, or a model that was trained to write the next edit: one of Sweep's, or Zeta 2 or 2.1. It is named as above, or while a server is in use as the server names it.",
    manual: 'next-edit.md#edit-models',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'engine', value: 'name' },
  },
  editFormat: {
    section: 'Models',
    schema: oneOf('auto', ...EDIT_FORMATS.map(({ name }) => name)),
    description: "The edit model's prompt format. `auto` goes by the model's name.",
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'engine', value: 'name' },
  },
  drafters: {
    section: 'Speculation',
    schema: autoOr(
      z.array(z.enum(DRAFTER_NAMES)).check(z.meta({ uniqueItems: true })),
      `a list of ${DRAFTER_NAMES.join(', ')}`,
    ),
    description: `\`auto\`, or a list of ${codeList(DRAFTER_NAMES)}. Drafters change the speed, never the suggestion.`,
    manual: 'speculation.md#the-drafters',
    flag: { commands: 'engine', value: 'list', listOf: DRAFTER_NAMES },
  },
  draftLength: {
    section: 'Speculation',
    schema: autoOrWhole(0, 64),
    description: '`auto` drafts as many tokens as pay for themselves. A number always drafts a chain of that length.',
    flag: { commands: 'engine', value: 'count' },
  },
  draftBranches: {
    section: 'Speculation',
    schema: z._default(z.literal(['auto', true, false]), 'auto'),
    description:
      "Also verify a draft's side branches. `auto` does so on Foredraft's own operators, where they cannot change the suggestion. On the stock ones a near tie between two tokens may fall the other way.",
    flag: { commands: 'engine' },
  },
  datastore: {
    section: 'Speculation',
    schema: z._default(trimmed, ''),
    description:
      'The path of a datastore (in the editor, its full path). Without one, the datastore that was last built for the model is used.',
    manual: 'speculation.md#datastore',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'engine', value: 'file' },
  },
  device: {
    section: 'Resources',
    schema: oneOf('auto', 'cpu', 'webgpu'),
    description:
      'Where the model runs. `auto` times the GPU while you pause, and takes it only where it wins clearly. The CPU takes over from a GPU that is missing, wrong, slower or lost.',
    manual: 'models.md#webgpu',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'engine', value: 'name', default: 'cpu' },
  },
  kernels: {
    section: 'Resources',
    schema: oneOf('auto', 'stock'),
    description:
      "`auto` runs the model on Foredraft's own operators where they pass their self-test. `stock` takes ONNX Runtime's, which are slower.",
    manual: 'models.md#operators',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'name' },
  },
  threads: {
    section: 'Resources',
    schema: autoOrWhole(1, 256),
    description:
      "`auto` takes the physical cores within any container's quota, less one where there are more than two, or fewer where those were quicker as the model `auto` was chosen.",
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'count' },
  },
  memoryLimitMB: {
    section: 'Resources',
    schema: autoOrWhole(64, 1 << 20),
    description:
      'Memory for weights, caches and the index together, by estimate. The model `auto` is chosen within it. A named model that does not fit is read from the disk in every pass.',
    manual: 'speculation.md#a-model-larger-than-memory',
    isGuarded: true,
    onChange: 'reload',
    flag: { commands: 'install', value: 'MB', name: 'memory-limit' },
  },
  readAhead: {
    section: 'Resources',
    schema: z._default(z.boolean(), true),
    description: 'Run the file through the model, and write the next suggestion, while you pause.',
    isClientOnly: true,
  },
  unloadAfterMinutes: {
    section: 'Resources',
    schema: z._default(within(0, 10_000), 30),
    description: 'Unload the model after this long without typing. 0 keeps it loaded.',
    isClientOnly: true,
  },
  server: {
    section: 'Server',
    schema: z._default(trimmed, ''),
    description:
      'The address of a server that writes the suggestions, such as `http://gpu-box:8000`. **The code around the cursor, and related passages, are sent to it.** Its key is set with **Foredraft: Set Server Key**, or outside VS Code in `FOREDRAFT_SERVER_KEY`.',
    manual: 'servers.md#using-a-server-from-the-editor',
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'url' },
  },
  serverEngine: {
    section: 'Server',
    schema: oneOf('auto', 'foredraft', 'vllm', 'sglang', 'tensorrt-llm', 'tgi', 'llama.cpp', 'ollama', 'lm-studio'),
    description: 'What the server runs. `auto` asks it.',
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'name' },
  },
  serverModel: {
    section: 'Server',
    schema: z._default(trimmed, ''),
    description:
      "The model to ask for. Without one, the server's first; of Ollama's, the first on its own machine that can infill, or else write.",
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'name' },
  },
  serverCloudHost: {
    section: 'Server',
    schema: z._default(trimmed, ''),
    description:
      'The host to which Ollama may pass your code on, where `serverModel` names a cloud model. The editor asks for it.',
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'host' },
  },
  serverInfill: {
    section: 'Server',
    schema: oneOf('auto', ...INFILL_TEMPLATES.map(({ name }) => name), 'none'),
    description:
      "The infilling template of the server's model. `auto` goes by what the server says, or else by the model's name.",
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'name' },
  },
  serverTimeoutMs: {
    section: 'Server',
    schema: z._default(within(100, 600_000), 5000),
    description: 'How long the server may take over its first token, and between two.',
    isGuarded: true,
    onChange: 'reconnect',
    flag: { commands: 'suggest', value: 'ms' },
  },
  serverFallback: {
    section: 'Server',
    schema: z._default(z.boolean(), false),
    description: 'While the server fails, load the local model and suggest with that.',
    isGuarded: true,
    onChange: 'reconnect',
  },
} as const satisfies Record<string, Setting>;

export const SETTING_LIST: readonly [key: string, setting: Setting][] = Object.entries(SETTINGS);
