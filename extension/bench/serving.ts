import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { CompletionServer } from '../server/server';
import type { Stats } from '../speculation/request';
import { CODE_FILES } from './cases';
import { percent, quantile, sum } from './report';
import { loopStart } from './speed';
import { enterFolder, HIDDEN_LINES, type Suite } from './suite';

export const CLIENTS = [1, 2, 4, 8, 16];
const PROMPTS = Math.max(...CLIENTS);
const PROMPT_TOKENS = 256;
const OUTPUT_TOKENS = 24;
const LEAST_TURNS = 4;

interface Mode {
  clients: number;
  /** `in turns` decodes plainly, one request at a time. */
  mode: 'plain' | 'speculation' | 'in turns';
}

export interface ServingRow extends Mode {
  tokensPerSecond: number;
  /** Against plain decoding with as many clients. */
  ratio: number;
  medianMs: number;
  slowMs: number;
  draftedPerPass: number;
  requests: number;
  /** Answers that differ from the one that the request gets alone. */
  differing: number;
}

interface Ask {
  prompt: string;
  max_tokens: number;
}
interface Answer {
  text: string;
  stats: Stats;
  ms: number;
}

async function post(url: string, ask: Ask): Promise<Answer> {
  const startMs = performance.now();
  const response = await fetch(`${url}/v1/completions`, {
    method: 'POST',
    body: JSON.stringify({ ...ask, temperature: 0 }),
  });
  if (!response.ok) throw new Error(`The server answered ${response.status}: ${await response.text()}`);
  const { choices, stats } = (await response.json()) as { choices: { text: string }[]; stats: Stats };
  return { text: choices[0].text, stats, ms: performance.now() - startMs };
}

/** Each client sends the next request as soon as its last is answered. */
async function postAll(url: string, asks: readonly Ask[], clients: number): Promise<Answer[]> {
  const answers: Answer[] = [];
  const open = asks.entries();
  const client = async (): Promise<void> => {
    for (const [index, ask] of open) answers[index] = await post(url, ask);
  };
  await Promise.all(Array.from({ length: clients }, client));
  return answers;
}

function promptsFrom(engine: Engine, folders: readonly string[]): string[] {
  const { tokenizer } = engine.models;
  const picking = { count: 4 * PROMPTS, extensions: CODE_FILES, hiddenLines: HIDDEN_LINES };
  const prompts = folders
    .flatMap((folder) => enterFolder(engine, folder, picking).map(({ cursor }, order) => ({ cursor, order })))
    .sort((a, b) => a.order - b.order)
    .map(({ cursor }) => tokenizer.encode(cursor.above.slice(-PROMPT_TOKENS).join('\n')).slice(-PROMPT_TOKENS))
    .filter((tokens) => tokens.length === PROMPT_TOKENS)
    .map((tokens) => Buffer.from(tokenizer.bytesOf(tokens), 'latin1').toString());
  const distinct = [...new Set(prompts)].slice(0, PROMPTS);
  if (distinct.length === PROMPTS) return distinct;
  throw new InputError(`The folders have too little code for ${PROMPTS} prompts of ${PROMPT_TOKENS} tokens.`);
}

/** Serves the same prompts, read ahead, to ever more clients on loopback. The modes take turns. */
export async function measureServing(engine: Engine, { folders, onProgress }: Suite): Promise<ServingRow[]> {
  const { options } = engine;
  const { scheduler } = engine.models;
  const asks = promptsFrom(engine, folders).map((prompt) => ({ prompt, max_tokens: OUTPUT_TOKENS }));
  const server = await CompletionServer.listen(engine, { host: '127.0.0.1', port: 0, mostRequests: PROMPTS });
  const run = async ({ clients, mode }: Mode, part: readonly Ask[]): Promise<{ answers: Answer[]; ms: number }> => {
    // New drafters have not seen the answers.
    engine.configure(mode === 'speculation' ? options : { ...options, drafters: [] });
    scheduler.mostGenerations = mode === 'in turns' ? 1 : PROMPTS;
    await postAll(
      server.url,
      part.map((ask) => ({ ...ask, max_tokens: 0 })),
      1,
    );
    const startMs = performance.now();
    return { answers: await postAll(server.url, part, clients), ms: performance.now() - startMs };
  };
  try {
    onProgress?.('prefilling the prompts');
    const { answers: alone } = await run({ clients: 1, mode: 'plain' }, asks);
    alone.forEach(({ text }, index) => {
      const loop = loopStart(text);
      if (loop !== undefined) asks[index].max_tokens = Math.max(1, engine.generator.countTokens(text.slice(0, loop)));
    });
    const groups = CLIENTS.map((clients) =>
      (['plain', 'speculation', ...(clients === 8 ? (['in turns'] as const) : [])] as const).map((mode) => ({
        clients,
        mode,
        answers: [] as Answer[],
        ms: 0,
      })),
    );
    for (const group of groups) {
      // The machine's speed drifts, so turns are as short as they can be with a second request for each client.
      const [{ clients }] = group;
      const size = Math.min(PROMPTS, 2 * clients);
      onProgress?.(`${clients} at once`);
      for (let turn = 0; turn < Math.max(LEAST_TURNS, PROMPTS / size); turn++) {
        const first = (turn * size) % PROMPTS;
        for (const measured of turn % 2 === 0 ? group : group.toReversed()) {
          const { answers, ms } = await run(measured, asks.slice(first, first + size));
          measured.answers.push(...answers);
          measured.ms += ms;
        }
      }
    }
    const rateOf = ({ answers, ms }: { answers: Answer[]; ms: number }): number =>
      (1000 * sum(answers, ({ stats }) => stats.generatedTokens)) / ms;
    return groups.flatMap((group) =>
      group.map(({ clients, mode, answers, ms }) => ({
        clients,
        mode,
        tokensPerSecond: rateOf({ answers, ms }),
        ratio: rateOf({ answers, ms }) / rateOf(group[0]),
        medianMs: quantile(
          answers.map((answer) => answer.ms),
          0.5,
        ),
        slowMs: quantile(
          answers.map((answer) => answer.ms),
          0.95,
        ),
        draftedPerPass: sum(answers, ({ stats }) => stats.drafted) / sum(answers, ({ stats }) => stats.passes),
        requests: answers.length,
        differing: answers.filter(({ text }, index) => text !== groups[0][0].answers[index % PROMPTS].text).length,
      })),
    );
  } finally {
    await server.close();
  }
}

export function servingTable(rows: readonly ServingRow[]): string[][] {
  return [
    ['clients', 'mode', 'tokens/s', 'against plain', 'median', '95th', 'drafted/pass', 'answers that differ'],
    ...rows.map((row) => [
      String(row.clients),
      row.mode,
      row.tokensPerSecond.toFixed(1),
      `${row.ratio.toFixed(2)}x`,
      `${Math.round(row.medianMs)} ms`,
      `${Math.round(row.slowMs)} ms`,
      row.draftedPerPass.toFixed(2),
      `${percent(row.differing, row.requests)} of ${row.requests}`,
    ]),
  ];
}
