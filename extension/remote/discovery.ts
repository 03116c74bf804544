import * as z from 'zod';
import { INFILL_TEMPLATES, tokensOf } from '../model/infilling';
import type { Connection } from './connection';
import type { EngineName } from './dialects';
import { ServerError } from './errors';
import { bestLocal, CloudRefusal, cloudHostOf, type Tag, tagsSchema } from './ollama-models';

/** What a server says of itself and of one model. */
export interface Served {
  engine: EngineName;
  model: string;
  contextLength: number;
  /** The spellings of the model's control tokens, as far as they are known. */
  controlTokens: readonly string[];
  /** The host to which the server passes the model's prompts, if it does. */
  cloudHost?: string;
}

type Facts = Partial<Pick<Served, 'contextLength' | 'controlTokens'>>;
/** Asks for what only some servers have, and gives undefined where this one has not. */
type Probe = <T>(schema: z.ZodType<T>, path: string, body?: object) => Promise<T | undefined>;

/** The context length of a server that does not say. Ollama and LM Studio load a model with at least this much unless told otherwise. */
const ASSUMED_CONTEXT = 4096;
const MOST_NAMED_MODELS = 8;
const ALL_TOKENS = [...new Set(INFILL_TEMPLATES.flatMap(tokensOf))];
const [QWEN] = INFILL_TEMPLATES;

const length = z.int().positive().optional().catch(undefined);
const name = z.string().optional().catch(undefined);
const names = z.array(z.string().min(2)).optional().catch(undefined);
const modelsSchema = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        owned_by: name,
        root: name,
        aliases: names,
        max_model_len: length,
        control_tokens: names,
      }),
    )
    .nullable(),
});

/** Engines that give their name as a model's `owned_by`. */
const OWNERS = new Map<string | undefined, EngineName>([
  ['foredraft', 'foredraft'],
  ['vllm', 'vllm'],
  ['sglang', 'sglang'],
  ['tensorrt_llm', 'tensorrt-llm'],
  ['llamacpp', 'llama.cpp'],
]);
/** The others are known by answering their own question. */
const UNNAMED: EngineName[] = ['tgi', 'ollama', 'lm-studio'];

/** What an engine tells outside its list of models. */
const QUESTIONS: Partial<Record<EngineName, (probe: Probe, model: string) => Promise<Facts | undefined>>> = {
  async 'llama.cpp'(probe, model) {
    const propsSchema = z.object({ default_generation_settings: z.object({ n_ctx: length }) });
    const props = await probe(propsSchema, `/props?model=${encodeURIComponent(model)}`);
    const tokensSchema = z.object({ tokens: z.array(z.object({ piece: z.unknown() })) });
    const cut = await probe(tokensSchema, '/tokenize', { model, content: ALL_TOKENS.join(''), with_pieces: true });
    return {
      contextLength: props?.default_generation_settings.n_ctx,
      controlTokens: cut && ALL_TOKENS.filter((spelling) => cut.tokens.some(({ piece }) => piece === spelling)),
    };
  },

  async tgi(probe) {
    const info = await probe(z.object({ max_total_tokens: z.int().positive(), max_input_tokens: length }), '/info');
    return info && { contextLength: info.max_input_tokens ?? info.max_total_tokens };
  },

  async ollama(probe, model) {
    const showSchema = z.object({ model_info: z.record(z.string(), z.unknown()), parameters: name, template: name });
    const shown = await probe(showSchema, '/api/show', { model });
    if (!shown) return undefined;
    const trained = length.parse(
      Object.entries(shown.model_info).find(([key]) => /^\w+\.context_length$/.test(key))?.[1],
    );
    const chosen = Number(/^num_ctx\s+(\d+)/m.exec(shown.parameters ?? '')?.[1]) || ASSUMED_CONTEXT;
    const infills = shown.template?.includes(QWEN.spellings.middle);
    const isQwen = 'qwen2.context_length' in shown.model_info;
    return {
      contextLength: Math.min(chosen, trained ?? chosen),
      controlTokens: infills && isQwen ? tokensOf(QWEN) : undefined,
    };
  },

  async 'lm-studio'(probe, model) {
    const entrySchema = z.object({ id: z.string(), max_context_length: length, loaded_context_length: length });
    const entry = (await probe(z.object({ data: z.array(entrySchema) }), '/api/v0/models'))?.data.find(
      ({ id }) => id === model,
    );
    if (!entry) return undefined;
    return {
      contextLength: entry.loaded_context_length ?? Math.min(entry.max_context_length ?? Infinity, ASSUMED_CONTEXT),
    };
  },
};

export interface Wanted {
  engine: EngineName | 'auto';
  /** Empty for the server's first. */
  model: string;
  /** The host to which the server may pass prompts on. */
  cloudHost?: string;
}

/** Older releases of Ollama tell a model's capabilities only in `/api/show`. */
async function tagsOf(probe: Probe, ids: readonly string[], needsCapabilities: boolean): Promise<Tag[]> {
  const tags = (await probe(tagsSchema, '/api/tags'))?.models;
  const completed = async (name: string): Promise<Tag> => {
    const tag = tags?.find((listed) => listed.name === name);
    if (!tag || tag.capabilities || !needsCapabilities || cloudHostOf(tag)) return tag ?? { name };
    return { ...tag, ...(await probe(z.object({ capabilities: names }), '/api/show', { model: name })) };
  };
  return Promise.all(ids.map(completed));
}

/** Finds the model, and the engine unless it is given. */
export async function discover(connection: Connection, wanted: Wanted, signal?: AbortSignal): Promise<Served> {
  const listed = modelsSchema.safeParse(await connection.json({ path: '/v1/models', signal })).data;
  if (!listed) throw connection.notUnderstood();
  const models = listed.data ?? [];
  const candidates = wanted.model
    ? models
        .filter(({ id, aliases = [] }) => [id, id.replace(/:latest$/, ''), ...aliases].includes(wanted.model))
        .slice(0, 1)
    : models;
  if (candidates.length === 0) {
    const others = models.slice(0, MOST_NAMED_MODELS).map(({ id }) => id);
    const cure = others.length > 0 ? ` "${wanted.model}". Choose one of: ${others.join(', ')}.` : '. Load one there.';
    throw new ServerError('refused', `The server at ${connection.host} has no model${cure}`);
  }

  const owner = OWNERS.get(candidates[0].owned_by);
  const named = wanted.engine === 'auto' ? owner : wanted.engine;
  const probe: Probe = async (schema, path, body) => {
    try {
      return schema.safeParse(await connection.json({ path, body, signal })).data;
    } catch (error) {
      // llama.cpp lists its models without a key, so a wrong one shows only here.
      if (!(error instanceof ServerError) || (named && error.status === 401)) throw error;
      // A gateway may keep all but /v1 to itself. A passing failure must not settle on a wrong answer.
      if (error.kind === 'refused' || error.kind === 'unauthorized') return undefined;
      throw error;
    }
  };
  // Whatever the setting says, a server that does not name itself may be Ollama.
  const ids = candidates.map(({ id }) => id);
  const tags = owner ? [{ name: ids[0] }] : await tagsOf(probe, ids, !wanted.model);
  const tag = wanted.model ? tags[0] : bestLocal(tags, connection.host);
  const [entry, cloudHost] = [candidates[ids.indexOf(tag.name)], cloudHostOf(tag)];
  if (cloudHost && cloudHost !== wanted.cloudHost) throw new CloudRefusal(tag.name, cloudHost);

  const served = (engine: EngineName, facts: Facts = {}): Served => ({
    engine,
    model: entry.id,
    cloudHost,
    contextLength: facts.contextLength ?? entry.max_model_len ?? ASSUMED_CONTEXT,
    controlTokens:
      facts.controlTokens ??
      entry.control_tokens ??
      tokensOf(INFILL_TEMPLATES.find(({ models }) => models.test(`${entry.id} ${entry.root}`))),
  });
  if (named) return served(named, await QUESTIONS[named]?.(probe, entry.id));
  for (const engine of UNNAMED) {
    const facts = await QUESTIONS[engine]!(probe, entry.id);
    if (facts) return served(engine, facts);
  }
  return served('openai-compatible');
}
