// Runs on the platform that is tried, with the bundles of its VSIX. Usage: node trial.mjs DIST CHECKPOINT RESULT [NODE]
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import type * as Client from '../../extension/client/connection';
import { Complete, Load, type TypedOutcome } from '../../extension/protocol/messages';
import { optionsSchema } from '../../extension/protocol/options';

export interface TrialResult {
  operators: string;
  /** What must be the same on every platform. */
  found: {
    weights: number;
    tokens: unknown;
    suggestions: string[];
    isShared: boolean;
    cancelled: string;
    notes: unknown[];
  };
}

const [dist, model, resultFile] = process.argv.slice(2, 5).map((path) => resolve(path));
// Under an emulator, a child has to be started through it too.
process.execPath = process.argv[5] ?? process.execPath;

function cli(args: string[], input = ''): string {
  return execFileSync(process.execPath, [join(dist, 'cli.js'), ...args], { input, encoding: 'utf8' });
}

function complete(
  client: Client.DaemonConnection,
  text: string,
  signal?: AbortSignal,
): Promise<TypedOutcome | undefined> {
  const document = {
    ...{ uri: text, path: resolve('a.py'), languageId: 'python', version: 1, length: text.length, isContext: false },
    slice: (start: number, end: number): string => text.slice(start, end),
  };
  return client.documents.ask({ document, position: { line: 0, character: text.length } }, async (place) => {
    return (await client.request(Complete, { place, trigger: 'invoke', delayMs: signal ? 60_000 : 0 }, signal)).outcome;
  });
}

const request = JSON.stringify({ prompt: 'def total(orders):', maxTokens: 16 });
const { tokens } = JSON.parse(cli(['generate', '--stdin', '--model', model, '--weights', 'int4'], `${request}\n`)) as {
  tokens: number[];
};
const models = join(process.env.FOREDRAFT_HOME!, 'models');
const weights = crc32(readFileSync(join(models, readdirSync(models)[0], 'tiles.bin')));
const { DaemonConnection } = createRequire(import.meta.url)(join(dist, 'engine-client.js')) as typeof Client;
const options = optionsSchema.parse({ model, weights: 'int4', contextTokens: 64, maxLines: 1, timeBudgetMs: 600_000 });
const clients: Client.DaemonConnection[] = [];
const [notes, suggestions]: [unknown[], string[]] = [[], []];
for (const text of ['x = ', 'import ']) {
  const client = new DaemonConnection({ entry: join(dist, 'engine.js') }, 'one engine');
  clients.push(client);
  notes.push((await client.request(Load, { options, standIn: false })).note ?? null);
  const { trace } = (await complete(client, text))!;
  suggestions.push(
    trace!.flatMap((pass) => pass.flatMap((token) => (token.probability === undefined ? [] : token.text))).join(''),
  );
}
const cancelled = (await complete(clients[1], 'y = ', AbortSignal.timeout(500)))!.outcome;
const result: TrialResult = {
  operators: /^operators: (.*)/m.exec(cli(['doctor']))![1],
  found: { weights, tokens, suggestions, isShared: clients[0].pid === clients[1].pid, cancelled, notes },
};
for (const client of clients) await client.stop();
writeFileSync(resultFile, JSON.stringify(result));
