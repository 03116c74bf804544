import { describe, expect, it } from 'vitest';
import { canInfill } from '../../extension/completion/generator';
import { INFILL_TEMPLATES } from '../../extension/model/infilling';
import { accept, at, completerOn } from '../support/scripted';
import { asking, connect, models, piece, sse, standIn, toLineEnd, writing } from './stand-in';

const QWEN = ['<|repo_name|>', '<|file_sep|>', '<|fim_prefix|>', '<|fim_suffix|>', '<|fim_middle|>'];
const usage = { prompt_tokens: 9, completion_tokens: 3, total_tokens: 12 };
const openAi = { model: 'coder', prompt: 'total =', max_tokens: 32, temperature: 0, stream: true };
const withUsage = { ...openAi, stream_options: { include_usage: true } };
const likeVllm = {
  ...openAi,
  stream_options: { include_usage: true, continuous_usage_stats: true },
  skip_special_tokens: false,
  repetition_penalty: 1,
};
const ownStats = {
  promptTokens: 9,
  reusedTokens: 7,
  generatedTokens: 3,
  prefillMs: 12,
  decodeMs: 34,
  passes: 1,
  drafted: 5,
  accepted: 2,
  byDrafter: { context: { drafted: 5, accepted: 2 } },
};
const tgiToken = (index, text, special = false, details = null) => ({
  index,
  token: { id: 7, text, logprob: Math.log(0.5), special },
  generated_text: null,
  details,
});

/** Each engine as its own docs or source show it, writing `texts`. Where it counts drafts, 2 of 5 were accepted. */
const ENGINES = {
  foredraft: {
    routes: { '/v1/models': models({ owned_by: 'foredraft', max_model_len: 8192, control_tokens: [] }) },
    path: '/v1/completions',
    body: { ...withUsage, token_healing: false, token_probabilities: true },
    stream: (texts) =>
      sse(
        ...texts.map((text) => piece(text, null, { stats: ownStats })),
        piece('', 'stop', { stats: ownStats }),
        '[DONE]',
      ),
    contextLength: 8192,
  },
  vllm: {
    routes: { '/v1/models': models({ owned_by: 'vllm', root: 'coder', max_model_len: 16384 }) },
    path: '/v1/completions',
    body: { ...likeVllm, logprobs: 5 },
    stream: (texts) =>
      sse(
        ...texts.map((text) => piece(text)),
        piece('', 'stop'),
        {
          choices: [],
          usage,
          metrics: { speculative_decoding: { num_spec_steps: 1, num_draft_tokens: 5, num_accepted_draft_tokens: 2 } },
        },
        '[DONE]',
      ),
    contextLength: 16384,
  },
  sglang: {
    routes: { '/v1/models': models({ owned_by: 'sglang', max_model_len: 32768 }) },
    path: '/v1/completions',
    body: { ...likeVllm, logprobs: 5, return_spec_tokens_details: true },
    stream: (texts) =>
      sse(
        ...texts.map((text) => piece(text, null, { usage: null })),
        piece('', 'stop'),
        { choices: [], sglext: { spec_tokens_details: { spec_num_proposed_drafts: 5, spec_num_correct_drafts: 2 } } },
        { choices: [], usage: { ...usage, prompt_tokens_details: null } },
        '[DONE]',
      ),
    contextLength: 32768,
  },
  'tensorrt-llm': {
    routes: { '/v1/models': models({ owned_by: 'tensorrt_llm' }) },
    path: '/v1/completions',
    body: likeVllm,
    stream: (texts) => {
      const speculative_decoding = { total_draft_tokens: 5, total_accepted_draft_tokens: 2 };
      const last = { choices: [{ index: 0, text: '', finish_reason: 'stop', speculative_decoding }], usage };
      return sse(...texts.map((text) => piece(text)), last, '[DONE]');
    },
    contextLength: 4096,
  },
  tgi: {
    routes: {
      '/v1/models': models({ owned_by: 'coder' }),
      '/info': { model_id: 'coder', max_input_tokens: 3000, max_total_tokens: 4000 },
    },
    path: '/generate_stream',
    body: { inputs: 'total =', parameters: { max_new_tokens: 32, details: true, do_sample: false } },
    stream: (texts) =>
      `:\n\n${sse(
        ...texts.map((text, index) => tgiToken(index + 1, text)),
        tgiToken(3, '</s>', true, { finish_reason: 'eos_token', generated_tokens: 3, input_length: 9 }),
      ).replaceAll('data: ', 'data:')}`,
    contextLength: 3000,
    draftCounts: 'absent',
  },
  'llama.cpp': {
    routes: {
      '/v1/models': models({ owned_by: 'llamacpp' }),
      '/props': { default_generation_settings: { n_ctx: 2560 } },
      '/tokenize': { tokens: [{ id: 44, piece: '<' }] },
    },
    path: '/v1/completions',
    body: { ...withUsage, logprobs: 5, timings_per_token: true },
    stream: (texts) => {
      const timings = { cache_n: 7, prompt_n: 2, predicted_n: 3, draft_n: 5, draft_n_accepted: 2 };
      return sse(...texts.map((text) => piece(text, null, { timings })), piece('', 'stop', { timings }), '[DONE]');
    },
    contextLength: 2560,
  },
  ollama: {
    routes: {
      '/v1/models': models({ owned_by: 'library' }),
      '/api/show': { parameters: 'num_ctx      6000', model_info: { 'qwen2.context_length': 32768 } },
    },
    path: '/api/generate',
    body: {
      model: 'coder',
      prompt: 'total =',
      logprobs: true,
      top_logprobs: 5,
      raw: true,
      stream: true,
      options: { num_predict: 32, temperature: 0, repeat_penalty: 1 },
    },
    stream: (texts) =>
      [
        ...texts.map((response) => ({ response, done: false })),
        { response: '', done: true, done_reason: 'stop', prompt_eval_count: 9, eval_count: 3 },
      ]
        .map((event) => `${JSON.stringify(event)}\n`)
        .join(''),
    contextLength: 6000,
    draftCounts: 'absent',
  },
  'lm-studio': {
    routes: {
      '/v1/models': models({ owned_by: 'organization_owner' }),
      '/info': { error: 'Unexpected endpoint or method.' },
      '/api/v0/models': models({ state: 'loaded', max_context_length: 32768, loaded_context_length: 5000 }),
    },
    path: '/v1/completions',
    body: { ...withUsage, repeat_penalty: 1 },
    stream: (texts) => {
      const stats = { total_draft_tokens_count: 5, accepted_draft_tokens_count: 2 };
      return sse(...texts.map((text) => piece(text)), piece('', 'stop', { usage, stats }), '[DONE]');
    },
    contextLength: 5000,
  },
  'openai-compatible': {
    routes: { '/v1/models': models({ owned_by: 'a gateway' }) },
    path: '/v1/completions',
    body: withUsage,
    stream: (texts) => sse(...texts.map((text) => piece(text)), piece('', 'stop'), { choices: [], usage }, '[DONE]'),
    contextLength: 4096,
    draftCounts: 'absent',
  },
};

async function start(name, texts = [' a', ' + b'], routes = {}, options = {}) {
  const { path, stream, routes: own } = ENGINES[name];
  const server = await standIn({ ...own, [path]: (response) => response.end(stream(texts)), ...routes });
  return { server, sent: () => server.to(path).map(({ body }) => body), generator: await connect(server.url, options) };
}

describe.each(Object.entries(ENGINES))('%s', (name, { body, contextLength, draftCounts }) => {
  it('is recognized, with its model and context length', async () => {
    expect((await start(name)).generator).toMatchObject({ engine: name, model: 'coder', contextLength });
  });

  it('is sent the raw prompt, and streams text', async () => {
    const { generator, sent } = await start(name);
    const heard = [];
    const result = await generator.generate(asking('total =', { onText: (text) => heard.push(text) }));
    expect(sent()).toEqual([body]);
    expect(heard).toEqual([' a', ' a + b']);
    expect(result).toMatchObject({ text: ' a + b', finish: 'stop' });
  });

  it(draftCounts ? 'gives token counts, and drafts as absent' : "gives the request's own counts", async () => {
    const { stats } = await (await start(name)).generator.generate(asking());
    const drafts = draftCounts ? { drafted: 0, accepted: 0, passes: 2 } : { drafted: 5, accepted: 2, passes: 1 };
    expect(stats).toMatchObject({ promptTokens: 9, generatedTokens: 3, ...drafts });
    expect(stats.draftCounts).toBe(draftCounts);
    expect(Object.values(stats.byDrafter)).toEqual(draftCounts ? [] : [{ drafted: 5, accepted: 2 }]);
  });

  it('is given the temperature and the seed', async () => {
    const { generator, sent } = await start(name);
    await generator.generate(asking('total =', { sampling: { temperature: 0.8, seed: 3 } }));
    const [request] = sent();
    expect(request.parameters ?? request.options ?? request).toMatchObject({ temperature: 0.8, seed: 3 });
  });

  it('completes a line of a document', async () => {
    const document = 'def add(a, b):\n    return ▌\n';
    const texts = [name === 'foredraft' ? 'a' : ' a', ' + b\n', 'print'];
    const outcome = await completerOn((await start(name, texts)).generator).complete(at(document), 'invoke');
    expect(accept(document, outcome)).toBe('def add(a, b):\n    return a + b\n');
  });

  it(name === 'foredraft' ? 'is asked to read ahead' : 'is sent nothing to read ahead', async () => {
    const { generator, sent } = await start(name, []);
    const outcome = await completerOn(generator).complete(at('total = ▌'), 'idle');
    expect(outcome.outcome).toBe('read-ahead');
    expect(sent().map((request) => request.max_tokens)).toEqual(name === 'foredraft' ? [0] : []);
    expect(generator.uncachedTokens(asking().prompt)).toBe(0);
  });
});

describe("Foredraft's own server", () => {
  it('heals the prompt itself, and its stats pass through', async () => {
    const { generator, sent } = await start('foredraft');
    const result = await generator.generate(asking('total = su', { heal: true, isComplete: toLineEnd }));
    expect(sent()).toMatchObject([{ prompt: 'total = su', token_healing: true, stop: ['\n'] }]);
    expect(result.stats).toEqual(ownStats);
  });

  it('has its own control tokens kept as text', async () => {
    const routes = { '/v1/models': models({ owned_by: 'foredraft', control_tokens: ['[INST]'] }) };
    const { generator, sent } = await start('foredraft', [], routes);
    await generator.generate(asking('"[INST]"'));
    expect(sent()[0].prompt).toBe('"[\u200BINST]"');
  });
});

describe('probabilities', () => {
  const WRITTEN = [
    [' load', 0.9],
    ['(path', 0.9],
    [',', 0.2],
    [' mode)\n', 0.9],
  ];
  const entry = ([token, probability]) => ({ token, logprob: Math.log(probability) });
  const withLogprobs = (text, logprobs, rest = {}) => ({ choices: [{ text, logprobs }], ...rest });
  const inLists = ([text, p]) =>
    withLogprobs(text, { tokens: [text], token_logprobs: [Math.log(p)], top_logprobs: [null] });
  const inContent = (token, rest) => withLogprobs(token[0], { content: [{ ...entry(token), top_logprobs: [] }] }, rest);
  const ending = (events) => sse(...events, piece('', 'stop'), '[DONE]');
  const STREAMS = {
    foredraft: ending(WRITTEN.map(([text, probability]) => piece(text, null, { tokens: [{ text, probability }] }))),
    vllm: ending(WRITTEN.map(inLists)),
    sglang: ending(WRITTEN.map(inLists)),
    'llama.cpp': ending(WRITTEN.map((token) => inContent(token, {}))),
    tgi: sse(...WRITTEN.map(([text, p]) => ({ token: { text, special: false, logprob: Math.log(p) } }))),
    ollama: WRITTEN.map(
      (token) => `${JSON.stringify({ response: token[0], done: false, logprobs: [entry(token)] })}\n`,
    ).join(''),
  };
  async function suggesting(name, route) {
    const { generator, sent } = await start(name, [], { [ENGINES[name].path]: route });
    const completer = completerOn(generator, { minConfidence: 0.7 });
    return { sent, suggest: (document = 'x = ▌') => completer.complete(at(document), 'automatic') };
  }

  it.each(Object.entries(STREAMS))('from %s cut the suggestion', async (name, stream) => {
    const { suggest } = await suggesting(name, (response) => response.end(stream));
    const { insertText, confidence } = await suggest(name === 'foredraft' ? 'x =▌' : 'x = ▌');
    expect([insertText.trim(), confidence]).toEqual(['load(path', expect.closeTo(0.81)]);
  });

  it('count what was typed as certain', async () => {
    const rivals = [entry([' save', 0.75]), entry([' load', 0.2])];
    const first = withLogprobs(' load', { content: [{ ...rivals[1], top_logprobs: rivals }] });
    const { suggest } = await suggesting('llama.cpp', (response) =>
      response.end(ending([first, inContent(['(', 0.1], {})])),
    );
    expect(await suggest('x = l▌')).toMatchObject({ insertText: 'oad', confidence: expect.closeTo(0.8) });
  });

  const timings = { cache_n: 0, prompt_n: 2, predicted_n: 3, draft_n: 5, draft_n_accepted: 2 };
  const LINES = [' load(path)\n', 'more()\n'];
  it.each([
    ['drafts', 'llama.cpp', (response) => response.end(ending(LINES.map((text) => inContent([text, 1], { timings }))))],
    ['leaves them out', 'vllm', writing(...LINES)],
    [
      'refuses them',
      'sglang',
      (response, { logprobs }) => (logprobs ? response.writeHead(400).end('{}') : writing(...LINES)(response)),
    ],
  ])('are given up where the server %s, and one line is shown', async (_, name, route) => {
    const { suggest, sent } = await suggesting(name, route);
    for (const outcome of [await suggest(), await suggest()])
      expect([outcome.insertText, outcome.confidence]).toEqual(['load(path)', undefined]);
    expect([sent()[0].logprobs, sent().at(-1).logprobs]).toEqual([5, undefined]);
  });
});

it('holds llama.cpp to the healed text with a grammar', async () => {
  const { generator, sent } = await start('llama.cpp', [' "é', 'té"']);
  expect((await generator.generate(asking('x = "é', { heal: true }))).text).toBe('té"');
  expect(sent()).toMatchObject([{ prompt: 'x =', grammar: 'root ::= "\\U00000020\\U00000022\\U000000e9" .*' }]);
});

describe('infilling', () => {
  it.each([
    ['foredraft', { '/v1/models': models({ owned_by: 'foredraft', control_tokens: QWEN }) }],
    ['llama.cpp', { '/tokenize': { tokens: QWEN.map((piece) => ({ piece })) } }],
    ['ollama', { '/api/show': { template: QWEN[4], model_info: { 'qwen2.context_length': 32768 } } }],
    ['vllm', { '/v1/models': models({ owned_by: 'vllm', root: 'Qwen/Qwen2.5-Coder-7B' }) }],
    ['sglang', { '/v1/models': models({ owned_by: 'sglang', id: 'qwen3-coder:30b' }) }],
  ])('is found from what %s says', async (name, routes) => {
    expect(canInfill((await start(name)).generator)).toBe(false);
    expect((await start(name, [], routes)).generator.infilling).toEqual(INFILL_TEMPLATES[0]);
  });

  it("goes by the model's vocabulary rather than its name", async () => {
    const routes = { '/v1/models': models({ owned_by: 'llamacpp', id: 'qwen2.5-coder.gguf' }) };
    expect(canInfill((await start('llama.cpp', [], routes)).generator)).toBe(false);
  });

  it('can be switched on and off', async () => {
    const routes = { '/v1/models': models({ owned_by: 'vllm', id: 'Qwen2.5-Coder-7B' }) };
    expect(canInfill((await start('vllm', [], routes, { infill: 'none' })).generator)).toBe(false);
    const { generator, sent } = await start('vllm', [' 1'], {}, { infill: 'qwen' });
    await completerOn(generator).complete(at('a = ▌\nb = 2\n'), 'invoke');
    expect(sent()[0].prompt).toBe(
      '<|repo_name|>repo\n<|file_sep|>a.py\n<|fim_prefix|><|fim_suffix|>\nb = 2\n<|fim_middle|>a =',
    );
  });
});

describe('choosing', () => {
  const routes = { '/v1/models': { data: [{ id: 'big:latest' }, { id: 'small:latest' }] } };

  it('takes the named engine whatever the server calls itself', async () => {
    expect((await start('vllm', [], {}, { engine: 'sglang' })).generator.engine).toBe('sglang');
  });

  it("takes the named model, with or without Ollama's default tag", async () => {
    expect((await start('ollama', [], routes)).generator.model).toBe('big:latest');
    expect((await start('ollama', [], routes, { model: 'small' })).generator.model).toBe('small:latest');
  });

  it('names the models that there are when the wanted one is not', async () => {
    await expect(start('ollama', [], routes, { model: 'tiny' })).rejects.toMatchObject({
      kind: 'refused',
      message: expect.stringContaining('"tiny". Choose one of: big:latest, small:latest'),
    });
    await expect(start('ollama', [], { '/v1/models': { data: null } })).rejects.toThrow('has no model. Load one');
  });

  it('reports a wrong key where only the list of models is public', async () => {
    const locked = (response) => response.writeHead(401).end();
    await expect(start('llama.cpp', [], { '/props': locked })).rejects.toMatchObject({ kind: 'unauthorized' });
  });

  it('does without the paths that a gateway forbids', async () => {
    const forbidden = (response) => response.writeHead(403).end();
    const { generator } = await start('llama.cpp', [], { '/props': forbidden, '/tokenize': forbidden });
    expect(generator).toMatchObject({ engine: 'llama.cpp', contextLength: 4096 });
  });

  it('does not take a busy server for another engine', async () => {
    const busy = (response) => response.writeHead(503).end();
    await expect(start('ollama', [], { '/api/show': busy })).rejects.toMatchObject({ kind: 'busy' });
  });
});

describe("Ollama's models", () => {
  const CLOUD = { name: 'big:latest', remote_host: 'https://ollama.com:443', capabilities: ['completion', 'insert'] };
  const [EMBEDDER, CHAT, CODER] = [['embedding'], ['completion'], ['completion', 'insert']].map((capabilities) => ({
    name: capabilities.at(-1),
    capabilities,
  }));
  const listing = (...tags) => ({
    '/v1/models': { data: tags.map(({ name }) => ({ id: name, owned_by: 'library' })) },
    '/api/tags': { models: tags },
  });
  const chosen = async (routes, options?) => (await start('ollama', [], routes, options)).generator.model;

  it.each(['auto', 'ollama', 'vllm'])(
    'are chosen among those on its own machine, with the engine set to %s',
    async (engine) => {
      expect(await chosen(listing(CLOUD, EMBEDDER, CHAT, CODER), { engine })).toBe('insert');
      expect(await chosen(listing(CLOUD, EMBEDDER, CHAT), { engine, cloudHost: 'ollama.com' })).toBe('completion');
      await expect(chosen(listing(CLOUD, EMBEDDER), { engine })).rejects.toThrow(
        'no model that writes code on its own machine',
      );
    },
  );

  it('are asked for their capabilities where the list has none', async () => {
    const show = (response, { model }) => response.end(JSON.stringify({ model_info: {}, capabilities: [model] }));
    expect(await chosen({ ...listing({ name: 'embedding' }, { name: 'completion' }), '/api/show': show })).toBe(
      'completion',
    );
  });

  it('count as cloud models by their name where a gateway hides the list', async () => {
    expect(await chosen({ ...listing({ name: 'big:480b-cloud' }, CHAT), '/api/tags': undefined })).toBe('completion');
  });

  it('run in the cloud only if the user has named both the model and its host', async () => {
    for (const cloudHost of [undefined, 'example.com'])
      await expect(chosen(listing(CLOUD), { model: 'big', cloudHost })).rejects.toMatchObject({
        cloudHost: 'ollama.com',
      });
    const { generator } = await start('ollama', [], listing(CLOUD), { model: 'big', cloudHost: 'ollama.com' });
    expect(generator.cloudHost).toBe('ollama.com');
  });
});
