import { expect, test, vi } from 'vitest';
import { asking, connect, models, standIn } from './stand-in';

test("Ollama is asked once to load its model, by a request that outlasts a suggestion's", async () => {
  const loading = [];
  const server = await standIn({
    '/v1/models': models({}),
    '/api/show': { model_info: {} },
    '/api/generate': (response, body) => body.prompt || loading.push({ response, body }),
  });
  const generator = await connect(server.url);
  for (let keystroke = 0; keystroke < 2; keystroke++) await generator.generate(asking(), AbortSignal.timeout(50));
  await generator.close();
  await vi.waitFor(() => expect(loading).toHaveLength(1));
  expect([loading[0].body, loading[0].response.closed]).toEqual([{ model: 'coder', keep_alive: '30m' }, false]);
});
