// Takes stand-ins for Qwen2.5-Coder from a hub on loopback through the editor's engine, as a first run would.
// Usage, on Linux: npm run bench:default -- QWEN_TIKTOKEN_FILE
import { once } from 'node:events';
import { createReadStream, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { quantile, sum } from '../../extension/bench/report';
import { formatTable } from '../../extension/cli/table';
import { withDaemon } from '../../extension/client/connection';
import type { EditorPlace } from '../../extension/client/editor-document';
import { Supervisor } from '../../extension/client/supervisor';
import { Install, type Stats } from '../../extension/protocol/messages';
import { type Options, optionsSchema } from '../../extension/protocol/options';
import { peakMB } from '../peer/contenders';
import { CONFIGS, writeStandIn } from './checkpoint';
import { qwenTokenizer } from './vocabulary';

const SOURCE = readFileSync('models/calibration.txt', 'utf8');
const TYPED = 'total = sum(order.amount for order in orders)';
const LAUNCH = { entry: resolve('dist/engine.js') };
const NEVER = new AbortController().signal;

async function serveHub(root: string): Promise<Server> {
  const hub = createServer(({ url, method }, response) => {
    const path = join(root, url!.replace(/\/resolve\/\w+/, ''));
    if (!existsSync(path)) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-length': statSync(path).size });
    if (method === 'HEAD') response.end();
    else createReadStream(path, { highWaterMark: 1 << 20 }).pipe(response);
  });
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  return hub;
}

/** The end of a long file, with so many characters typed there. */
function placeAfter(count: number): EditorPlace {
  const text = `${SOURCE}\n${TYPED.slice(0, count)}`;
  const slice = (start: number, end: number): string => text.slice(start, end);
  return {
    document: {
      uri: 'a.py',
      path: resolve('a.py'),
      languageId: 'python',
      version: count,
      length: text.length,
      isContext: false,
      slice,
    },
    position: { line: text.split('\n').length - 1, character: count },
  };
}

async function settled(supervisor: Supervisor): Promise<Supervisor['state']> {
  supervisor.reload();
  while (supervisor.state.kind === 'loading') await once(supervisor, 'state');
  if (supervisor.state.kind === 'failed') throw new Error(supervisor.state.message);
  return supervisor.state;
}

async function measure(options: Options): Promise<string[]> {
  const supervisor = new Supervisor(() => LAUNCH, options);
  const first = await settled(supervisor);
  if (!('missing' in first)) throw new Error('The engine did not start.');
  const startMs = performance.now();
  const installMB = await withDaemon(LAUNCH, async (daemon) => {
    for (const model of first.missing) await daemon.request(Install, { model, options });
    return peakMB(daemon.pid!);
  });
  await settled(supervisor);
  const installMs = performance.now() - startMs;
  await supervisor.idle({ place: placeAfter(0), readAhead: true }, NEVER);
  const readMs = performance.now() - startMs - installMs;
  const all: Stats[] = [];
  for (let count = 1; count <= TYPED.length; count += 3) {
    const { stats, reused } = (await supervisor.complete(
      { place: placeAfter(count), trigger: 'invoke', delayMs: 0 },
      NEVER,
    ))!;
    if (stats && !reused) all.push(stats);
  }
  const runMB = peakMB(supervisor.connection!.pid!);
  await supervisor.unload();
  const median = (of: (stats: Stats) => number): string => quantile(all.map(of), 0.5).toFixed(0);
  return [
    `${options.model}: ${first.name}`,
    ...[installMs / 1000, installMB, runMB].map((value) => value.toFixed(0)),
    `${median(({ promptTokens }) => promptTokens)} in ${(readMs / 1000).toFixed(1)} s`,
    median(({ promptTokens, reusedTokens }) => promptTokens - reusedTokens),
    `${median(({ prefillMs, decodeMs }) => prefillMs + decodeMs)} ms for ${median(({ generatedTokens }) => generatedTokens)} tokens`,
    `${sum(all, ({ accepted }) => accepted)} of ${sum(all, ({ drafted }) => drafted)}`,
  ];
}

const root = mkdtempSync(join(tmpdir(), 'foredraft-stand-ins-'));
const hub = await serveHub(root);
try {
  const { json, ranks } = qwenTokenizer(process.argv[2]);
  for (const [id, config] of Object.entries(CONFIGS)) {
    writeStandIn(join(root, id), config, { question: ranks.get('Ġas')!, answer: ranks.get('Ġnp')! });
    writeFileSync(join(root, id, 'tokenizer.json'), json);
  }
  process.env.HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  const rows = [
    ['model', 'install, s', 'its MB', 'engine MB', 'tokens read ahead', 'prefilled a request', 'wait', 'accepted'],
  ];
  for (const model of ['auto', 'qwen-1.5b']) {
    process.env.FOREDRAFT_HOME = join(root, `store-${model}`);
    rows.push(await measure(optionsSchema.parse({ model })));
  }
  console.log(formatTable(rows));
} finally {
  hub.close();
  rmSync(root, { recursive: true });
}
