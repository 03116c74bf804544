import { setImmediate as turn } from 'node:timers/promises';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { healedEnds } from '../../extension/remote/healing';
import { accept, at, completerOn } from '../support/scripted';
import { asking, generatorOn, models, piece, sse, stalling, toLineEnd, writing } from './stand-in';

afterEach(() => vi.restoreAllMocks());

describe('streaming', () => {
  it('closes the connection once the text is complete', async () => {
    const { generator, server } = await generatorOn(stalling(' 1', ';', ' more'));
    const result = await generator.generate(asking('a =', { isComplete: (text) => text.endsWith(';') }));
    expect(result).toMatchObject({ text: ' 1;', finish: 'complete', stats: { generatedTokens: 2, passes: 2 } });
    await server.to('/v1/completions')[0].closed;
  });

  it('closes the connection on a cancel, and gives the text so far', async () => {
    const { generator, server } = await generatorOn(stalling(' 1', ' + 2'));
    const control = new AbortController();
    const result = await generator.generate(asking('a =', { onText: () => control.abort() }), control.signal);
    expect(result).toMatchObject({ text: ' 1', finish: 'cancelled' });
    await server.to('/v1/completions')[0].closed;
  });

  it('is cancelled while the server is silent', async () => {
    const control = new AbortController();
    const { generator, server } = await generatorOn(() => control.abort());
    const result = await generator.generate(asking(), control.signal);
    expect(result).toMatchObject({ text: '', finish: 'cancelled', stats: { passes: 0 } });
    await server.to('/v1/completions')[0].closed;
  });

  it('sends nothing for a request that is cancelled already', async () => {
    const { generator, sent } = await generatorOn(writing(' 1'));
    expect((await generator.generate(asking(), AbortSignal.abort())).finish).toBe('cancelled');
    expect(sent()).toEqual([]);
  });

  it('reads events that are cut anywhere, with CRLF and comments', async () => {
    const stream = `: ping\n\nevent: message\n${sse(piece(' "é'), piece('😀"', 'length'))}`.replaceAll('\n', '\r\n');
    const { generator } = await generatorOn(async (response) => {
      for (const byte of Buffer.from(stream)) await turn(response.write(Buffer.of(byte)));
      response.end();
    });
    expect(await generator.generate(asking())).toMatchObject({ text: ' "é😀"', finish: 'length' });
  });

  it('takes an answer that is not streamed', async () => {
    const { generator } = await generatorOn(piece(' 1', 'stop'));
    expect((await generator.generate(asking())).text).toBe(' 1');
  });

  it('does not wait for a server that stays on the line after its last text', async () => {
    const { generator } = await generatorOn((response) => response.write(sse(piece(' 1', 'stop'))), {
      timeoutMs: Infinity,
    });
    expect(await generator.generate(asking())).toMatchObject({ text: ' 1', finish: 'stop' });
  });

  it('stops a server that ignores the limit of tokens', async () => {
    const { generator } = await generatorOn(stalling(...Array(100).fill(' and on and on')));
    expect((await generator.generate(asking('a', { maxTokens: 2 }))).finish).toBe('length');
  });

  it('counts a pass where the model stopped at once', async () => {
    const { generator } = await generatorOn(writing());
    expect(await generator.generate(asking())).toMatchObject({ text: '', stats: { passes: 1 } });
  });

  it('asks for no more tokens than the context has left', async () => {
    const routes = { '/v1/models': models({ owned_by: 'vllm', max_model_len: 20 }) };
    const { generator, sent } = await generatorOn(writing(), {}, routes);
    await generator.generate(asking('one two three four'));
    expect(sent()[0].max_tokens).toBe(16);
  });
});

describe('control tokens', () => {
  it('stay text where the file spells them, even across segments', async () => {
    const { generator, sent } = await generatorOn(writing(), { infill: 'qwen' });
    await generator.generate(
      asking([{ control: 'prefix' }, 'a <|fim_', 'suffix|> </s> <T> <|>', { control: 'middle' }]),
    );
    expect(sent()[0].prompt).toBe('<|fim_prefix|>a <\u200B|fim_suffix|> <\u200B/s> <T> <|><|fim_middle|>');
  });

  it('are written as text where the model copies them from the file', async () => {
    const { generator } = await generatorOn(writing('"<', '\u200B', '|endoftext|>"', ' <s>'));
    expect((await generator.generate(asking())).text).toBe('"<|endoftext|>" <s>');
  });

  it.each(['<|fim_pad|>', '<|file_sep|>', '<|endoftext|>', '<file_sep>'])(
    'end the text at a leaked %s',
    async (token) => {
      const { generator } = await generatorOn(stalling(' 1', `;${token}other.py`));
      expect(await generator.generate(asking())).toMatchObject({ text: ' 1;', finish: 'stop' });
    },
  );
});

it('sends neither an empty prompt nor half a character', async () => {
  const { generator, sent } = await generatorOn(writing());
  await generator.generate(asking(''));
  await generator.generate(asking('\uDE00😀'));
  expect(sent().map(({ prompt }) => prompt)).toEqual(['\n', '\uFFFD😀']);
});

describe('healing', () => {
  it.each([
    ['total = ', [' ']],
    ['if a:\n    ', ['\n    ', ' ']],
    ['if a {\n\t\t', ['\n\t\t', '\t']],
    ['x = ret', [' ret']],
    ['self.app', ['.app']],
    ['def f():', ['():']],
    ['x = 12', []],
    ['pass\n\n', ['\n\n']],
    ['import', []],
    [`x = ${'a'.repeat(50)}`, []],
    [`x\n${' '.repeat(50)}`, [' ']],
    ['a<|fim_middle|>', []],
    ['a<|fim_middle|>re', ['re']],
  ])('of %j holds back %j', (prompt, ends) => {
    expect(healedEnds(prompt, /<\|fim_middle\|>/.exec(prompt)?.[0])).toEqual(ends);
  });

  it("leaves Qwen's line feeds where they are", () => {
    expect(healedEnds('def f():\n', '<|fim_middle|>')).toEqual([]);
    expect(healedEnds('def f():\n    ', '<|fim_middle|>')).toEqual(['    ', ' ']);
  });

  it('has the end of the prompt written again, and leaves it out of the text', async () => {
    const { generator, sent } = await generatorOn(writing(' ', 're', 'turn', ' 1'));
    const heard = [];
    const result = await generator.generate(asking('    ret', { heal: true, onText: (text) => heard.push(text) }));
    expect(sent().map(({ prompt }) => prompt)).toEqual(['   ']);
    expect([heard, result.text]).toEqual([['urn', 'urn 1'], 'urn 1']);
  });

  it.each([
    ['writes something else', stalling(' yield')],
    ['stops', writing(' r')],
  ])('sends the whole prompt when the model %s', async (_, first) => {
    const { generator, sent } = await generatorOn((response, { prompt }) =>
      (prompt.endsWith('ret') ? writing('ry()') : first)(response),
    );
    expect((await generator.generate(asking('    ret', { heal: true }))).text).toBe('ry()');
    expect(sent().map(({ prompt }) => prompt)).toEqual(['   ', '    ret']);
  });

  it('keeps to an indentation that the model would not have written', async () => {
    const { generator, sent } = await generatorOn((response, { prompt }) =>
      stalling(prompt.endsWith('a()') ? '\nb()\n' : ' c()\n')(response),
    );
    const request = asking('a()\n    ', { heal: true, isComplete: toLineEnd });
    expect((await generator.generate(request)).text).toBe('c()\n');
    expect(sent().map(({ prompt }) => prompt)).toEqual(['a()', 'a()\n   ']);
  });

  it('does not double the indentation of a block', async () => {
    const document = 'def add(a, b):\n    ▌';
    const { generator } = await generatorOn(
      stalling('\n   ', ' c', ' = a + b', '\n   ', ' return c', '\n', '\n', 'def'),
    );
    const outcome = await completerOn(generator).complete(at(document), 'automatic');
    expect(accept(document, outcome)).toBe('def add(a, b):\n    c = a + b\n    return c');
  });
});

describe('draft counts', () => {
  const own = {
    choices: [],
    sglext: { spec_tokens_details: { spec_num_proposed_drafts: 4, spec_num_correct_drafts: 1 } },
  };
  const vllmPage = (drafted, accepted) =>
    [
      '# TYPE vllm:spec_decode_num_draft_tokens_total counter',
      `vllm:spec_decode_num_draft_tokens_total{engine="0",model_name="a {b} c"} ${drafted}.0`,
      'vllm:spec_decode_num_draft_tokens_total{engine="1",model_name="a {b} c"} 1e+03',
      `vllm:spec_decode_num_accepted_tokens_total{engine="0"} ${accepted}.0`,
      `vllm:spec_decode_num_accepted_tokens_per_pos_total{position="0"} ${accepted}.0`,
    ].join('\n');
  const trtPage = (drafted, accepted) =>
    `trtllm_spec_decode_num_draft_tokens_total ${drafted}\ntrtllm_spec_decode_num_accepted_tokens_total ${accepted}\n`;

  /** Serves `pages` in turn and then the last one, with a clock on which each is due at once. */
  function serving(...pages) {
    let nowMs = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (nowMs += 100_000));
    return (response) => response.end(pages.length > 1 ? pages.shift() : pages[0]);
  }
  const firstCounted = (generator) =>
    vi.waitUntil(
      async () => {
        const { stats } = await generator.generate(asking());
        return stats.drafted !== 0 && stats;
      },
      { timeout: 60_000 },
    );

  it('has the server stop at the end of a line, so that its last event comes', async () => {
    const route = (response, { stop }) => response.end(sse(piece(stop ? ' 1' : '\n    pass', 'stop'), own, '[DONE]'));
    const { generator, sent } = await generatorOn(route, { engine: 'sglang' });
    const { stats } = await completerOn(generator).complete(at('a = ▌'), 'automatic');
    await completerOn(generator).complete(at('def f():\n    ▌'), 'automatic');
    expect(stats).toMatchObject({ drafted: 4, accepted: 1 });
    expect(sent().map(({ stop }) => stop)).toEqual([['\n'], undefined]);
  });

  it('sets no stop where the line feed is being written again', async () => {
    const { generator, sent } = await generatorOn(writing('\n', 'b'));
    expect((await generator.generate(asking('a\n', { heal: true, isComplete: toLineEnd }))).text).toBe('b');
    expect(sent()[0].stop).toBeUndefined();
  });

  it.each([
    ['vllm', '/metrics', vllmPage],
    ['tensorrt-llm', '/prometheus/metrics', trtPage],
  ])("falls back to the growth of %s's metrics, and reports it once", async (engine, path, page) => {
    const { generator } = await generatorOn(
      writing(' 1'),
      { engine },
      { [path]: serving(page(100, 50), page(130, 70)) },
    );
    expect(await firstCounted(generator)).toMatchObject({ drafted: 30, accepted: 20, draftCounts: 'server-wide' });
    expect((await generator.generate(asking())).stats).toMatchObject({ drafted: 0, draftCounts: 'server-wide' });
  });

  it('starts anew when the server has restarted', async () => {
    const routes = { '/metrics': serving(vllmPage(100, 50), vllmPage(10, 5), vllmPage(18, 8)) };
    const { generator } = await generatorOn(writing(' 1'), {}, routes);
    expect(await firstCounted(generator)).toMatchObject({ drafted: 8, accepted: 3 });
  });

  it('does not read the metrics at every keystroke', async () => {
    vi.spyOn(performance, 'now').mockReturnValue(1);
    const routes = { '/metrics': (response) => response.end(vllmPage(1, 1)) };
    const { generator, server } = await generatorOn(writing(' 1'), {}, routes);
    for (let request = 0; request < 20; request++) await generator.generate(asking());
    expect(server.to('/metrics').length).toBeLessThanOrEqual(2);
  });

  it.each([
    ['never come', () => {}],
    ['are refused', (response) => response.writeHead(401).end()],
    ['have no draft counters', (response) => response.end('vllm:num_requests_running 0.0\n')],
  ])('suggests without counts when the metrics %s', async (_, route) => {
    const { generator } = await generatorOn(writing(' 1'), { timeoutMs: Infinity }, { '/metrics': route });
    const result = await generator.generate(asking());
    expect(result).toMatchObject({ text: ' 1', stats: { drafted: 0, accepted: 0, draftCounts: 'absent' } });
  });

  it.each([
    ['llama.cpp', 'a request without drafts', undefined],
    ['sglang', 'unknown', 'absent'],
  ])('takes a reply without counts from %s, which has given some, for %s', async (engine, _, draftCounts) => {
    const timings = { cache_n: 0, prompt_n: 2, predicted_n: 2, draft_n: 4, draft_n_accepted: 1 };
    const counted = (response) => response.end(sse({ ...own, timings }, '[DONE]'));
    const { generator, server } = await generatorOn(counted, { engine });
    expect((await generator.generate(asking())).stats.drafted).toBe(4);
    server.routes['/v1/completions'] = writing(' 1');
    expect((await generator.generate(asking())).stats.draftCounts).toBe(draftCounts);
  });
});
