import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { InputError } from '../../extension/errors';
import { downloadCheckpoint, downloadFacts } from '../../extension/install/download';
import { HubConnection, HubRefusal } from '../../extension/install/hub/http';
import { folderWith } from '../support/files';
import { checkpoint, checkpointCopy } from '../support/models';
import { COMMIT, standInHub, standInProxy } from '../support/stand-in-hub';

const WEIGHTS = readFileSync(join(checkpoint(), 'model.safetensors'));
let hub;
let root;
beforeEach(async () => {
  hub = await standInHub({
    'o/tied': checkpoint(),
    'o/sharded': checkpoint('qwen2-sharded'),
    'o/gpt': checkpointCopy('qwen2-tied', { model_type: 'gpt2' }),
  });
  root = folderWith();
});
afterEach(() => {
  hub.close();
  vi.unstubAllEnvs();
});

const download = (id = 'o/tied', options = {}) =>
  downloadCheckpoint(id, root, { hub: { endpoint: hub.url, token: 'hf_test', retryMs: 1, stallMs: 1000 }, ...options });
const weightGets = () => hub.requests.filter(({ isStorage, method }) => isStorage && method === 'GET');
const expectWhole = ({ path }) => expect(readFileSync(join(path, 'model.safetensors')).equals(WEIGHTS)).toBe(true);

/** Has the storage host misbehave for its first `times` requests. */
function failWeights(times, misbehave) {
  hub.fault = (request) => request.isStorage && times-- > 0 && (misbehave(request), true);
}
const sendHalf = (then) => (request) =>
  request.response
    .writeHead(200, { 'content-length': WEIGHTS.length })
    .write(WEIGHTS.subarray(0, 70_000), () => then(request.response));

test('a stale token is dropped, since public models need none', async () => {
  hub.fault = ({ headers, response }) => headers.authorization && response.writeHead(401).end();
  expectWhole(await download());
  expect(hub.requests.filter(({ headers }) => headers.authorization)).toHaveLength(1);
});

test.each([401, 403, 404])(
  "the storage host's %i names that host, and is not the hub refusing the model",
  async (status) => {
    failWeights(1, ({ response }) => response.writeHead(status).end());
    const error = await download().catch((thrown) => thrown);
    expect(error.message).toContain(`at ${weightGets()[0].headers.host}, which refused it (HTTP ${status})`);
    expect(error).not.toBeInstanceOf(HubRefusal);
  },
);

test('a download stays on one revision, reports progress, and shows the token to the hub alone', async () => {
  const progress = [];
  const result = await download('o/tied', { onBytes: (done, total) => progress.push(done / total) });
  expectWhole(result);
  expect(result.revision).toBe(COMMIT);
  expect(new Set(hub.requests.slice(1).map(({ revision }) => revision))).toEqual(new Set([COMMIT]));
  expect(progress.at(-1)).toBe(1);
  for (const { isStorage, headers } of hub.requests)
    expect(headers.authorization).toBe(isStorage ? undefined : 'Bearer hf_test');
});

test('every shard is fetched, and its size and licence are known beforehand', async () => {
  const facts = await downloadFacts('o/sharded', { hub: { endpoint: hub.url } });
  expect(weightGets()).toEqual([]);
  const { path: folder } = await download('o/sharded');
  expect(facts).toEqual({
    source: 'o/sharded',
    licence: 'mit',
    bytes: weightGets().reduce((sum, { name }) => sum + readFileSync(join(folder, name)).length, 0),
  });
  expect(weightGets()).toHaveLength(3);
});

test('an unsupported model is refused before its weights are fetched', async () => {
  await expect(download('o/gpt')).rejects.toThrow('model_type "gpt2"');
  expect(weightGets()).toEqual([]);
});

test.each([
  ['cut', (response) => setTimeout(() => response.destroy(), 100)],
  ['stalled', () => {}],
])('a %s connection resumes where it stopped', async (_, then) => {
  failWeights(1, sendHalf(then));
  expectWhole(await download());
  expect(weightGets().map(({ headers }) => headers.range)).toEqual([undefined, 'bytes=70000-']);
});

test('a cancelled download is resumed by the next, even from a host that ignores ranges', async () => {
  const control = new AbortController();
  failWeights(
    1,
    sendHalf(() => setTimeout(() => control.abort(), 100)),
  );
  await expect(download('o/tied', { signal: control.signal })).rejects.toThrow(/abort/i);
  failWeights(1, ({ response }) => response.end(WEIGHTS));
  expectWhole(await download());
  expect(weightGets()[1].headers.range).toBe('bytes=70000-');
});

test('wrong bytes are fetched again, and never kept', async () => {
  const wrong = ({ response }) => response.end(Buffer.alloc(WEIGHTS.length));
  failWeights(Infinity, wrong);
  await expect(download()).rejects.toThrow("do not match the hub's checksum");
  expect(existsSync(join(root, COMMIT, 'model.safetensors'))).toBe(false);
  failWeights(1, wrong);
  expectWhole(await download());
});

test.each([
  [401, 'HF_TOKEN'],
  [403, 'gated'],
  [404, 'no such model'],
])('HTTP %i is bad input, names the cure, and is not tried again', async (status, words) => {
  hub.fault = ({ response }) => response.writeHead(status).end();
  const error = await download().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(words);
  expect(hub.requests).toHaveLength(status === 401 ? 2 : 1); // once more without the token
});

test.each([429, 500, 503])('HTTP %i is tried again, and named if it lasts', async (status) => {
  const answer = ({ response }) => response.writeHead(status).end();
  failWeights(Infinity, answer);
  await expect(download()).rejects.toThrow(`HTTP ${status}`);
  failWeights(2, answer);
  expectWhole(await download());
});

test('a hub that is down is named', async () => {
  hub.close();
  await expect(download()).rejects.toThrow(/127\.0\.0\.1:\d+ cannot be reached/);
});

test("what Hugging Face's cache holds is used, and left in place", async () => {
  const cache = folderWith();
  const snapshot = join(cache, 'models--o--tied', 'snapshots', COMMIT);
  cpSync(checkpoint(), snapshot, { recursive: true });
  vi.stubEnv('HF_HUB_CACHE', cache);
  expectWhole(await download());
  expect(hub.requests.filter(({ method }) => method === 'GET')).toEqual([]);
  expectWhole({ path: snapshot });
});

test('a proxy from the environment carries every request', async () => {
  const proxy = await standInProxy();
  vi.stubEnv('http_proxy', proxy.url);
  vi.stubEnv('no_proxy', 'unused.invalid');
  expectWhole(await download());
  expect(proxy.tunnels.size).toBe(2);
  proxy.close();
});

test("a rate limit is waited out for as long as the hub's header says", async () => {
  hub.fault = ({ response }) => response.writeHead(429, { ratelimit: '"api";r=0;t=255' }).end();
  const connection = new HubConnection({ endpoint: hub.url });
  await expect(connection.request('HEAD', 'o/tiny/resolve/main/config.json', 'it', {})).rejects.toMatchObject({
    retryAfterMs: 255_000,
  });
  await connection.close();
});

test('a renamed model is found under its new name, and checked against its checksum there', async () => {
  hub.fault = ({ id, revision, name, isStorage, method, response }) =>
    id === 'o/old'
      ? response.writeHead(307, { location: `/o/tied/resolve/${revision}/${name}` }).end()
      : isStorage && method === 'GET' && response.end(Buffer.alloc(WEIGHTS.length));
  await expect(download('o/old')).rejects.toThrow("do not match the hub's checksum");
});

test('the token that `hf auth login` has stored is used, unless HF_TOKEN is set', async () => {
  vi.stubEnv('HF_HOME', folderWith({ token: 'hf_stored\r\n' }));
  for (const token of ['', 'hf_named']) {
    vi.stubEnv('HF_TOKEN', token);
    await downloadFacts('o/tied', { hub: { endpoint: hub.url } });
    expect(hub.requests.at(-1).headers.authorization).toBe(`Bearer ${token || 'hf_stored'}`);
  }
});

test('a download that advances now and then is not given up', async () => {
  let count = 0;
  failWeights(12, ({ response, headers }) => {
    const start = Number(/\d+/.exec(headers.range ?? '0'));
    response.writeHead(206, { 'content-length': WEIGHTS.length - start });
    response.write(WEIGHTS.subarray(start, start + (count++ % 2) * 100), () =>
      setTimeout(() => response.destroy(), 30),
    );
  });
  expectWhole(await download());
});
