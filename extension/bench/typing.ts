import { setTimeout as sleep } from 'node:timers/promises';
import { advance, type Cursor, indentOf, linesAbove } from '../completion/cursor';
import type { CompletionRequest } from '../completion/outcome';
import { Debounce, SETTLE_MS } from '../engine/debounce';
import type { Engine } from '../engine/engine';
import { Service } from '../engine/service';
import { type Case, CODE_FILES, lot } from './cases';
import { percent, quantile, sum } from './report';
import { enterFolder, type Suite } from './suite';

const KEY_MS = 1000 / 6;
/** The typist stops to look after each Enter and after one word in four, and reads for a while at a new place. */
const PAUSE = { ms: 1500, share: 0.25, readingMs: 5000 };
const LINES_TYPED = 2;
const JUMP_LINES = 40;

export interface TypingRow {
  mode: string;
  keystrokes: number;
  /** Prompt tokens read for a keystroke, the first at each place left out. */
  tokensRead: number;
  /** From the keystroke before a pause to its answer. */
  medianMs: number;
  slowMs: number;
  pauses: number;
  inTime: number;
  afterOpenMs: number;
  afterJumpMs: number;
  /** Loading the models, and a first suggestion with nothing read. */
  afterUnloadMs: number;
  cpuSecondsAMinute: number;
}

function requestAt(cursor: Cursor): Omit<CompletionRequest, 'trigger'> {
  return {
    path: cursor.path,
    prefix: linesAbove(cursor, 0) + cursor.lineBefore,
    suffix: [cursor.lineAfter, ...cursor.below].join('\n'),
  };
}

/** The keys that type the next lines. Enter brings the next line's indentation with it, as in an editor. */
function keysOf({ cursor, truth }: Case): { start: Cursor; keys: string[] } {
  const next = cursor.below.slice(0, LINES_TYPED - 1);
  const keys = [...truth, ...next.flatMap((line) => [`\n${indentOf(line)}`, ...line.trim()])];
  return { start: { ...cursor, below: cursor.below.slice(next.length) }, keys };
}

/** Another place in the same file: the next line of code from some way up or down. */
function jumpFrom({ cursor }: Case): Case | undefined {
  const lines = [...cursor.above, '', ...cursor.below];
  const from = cursor.line + (cursor.below.length > JUMP_LINES * 1.5 ? JUMP_LINES : -JUMP_LINES);
  const line = lines.findIndex((text, index) => index >= from && /[=(].*\w/.test(text));
  if (line < 0) return undefined;
  const lineBefore = indentOf(lines[line]);
  return {
    cursor: { ...cursor, above: lines.slice(0, line), line, lineBefore, below: lines.slice(line + 1) },
    truth: lines[line].trim(),
  };
}

/** Plays an editor in real time against the engine's service. */
class Replay {
  readonly waits = { pause: [] as number[], open: [] as number[], jump: [] as number[] };
  keystrokes = 0;
  tokensRead = 0;
  /** Whether the request under way is for a keystroke that counts. */
  isCounting = false;
  private readonly debounce = new Debounce();

  constructor(
    private readonly service: Service,
    private readonly readsAhead: boolean,
  ) {}

  async typeAt(item: Case, arrival: 'open' | 'jump'): Promise<void> {
    const { start, keys } = keysOf(item);
    let cursor = start;
    await this.rest(cursor, PAUSE.readingMs);
    for (const [index, key] of keys.entries()) {
      cursor = advance(cursor, key);
      const pauses =
        index === 0 || key.startsWith('\n') || (/\W/.test(key) && lot(`${cursor.line} ${index}`) < PAUSE.share);
      const waitMs = await this.press(cursor, pauses ? undefined : KEY_MS, index > 0);
      if (pauses) this.waits[index === 0 ? arrival : 'pause'].push(waitMs);
      await this.rest(cursor, (pauses ? PAUSE.ms : KEY_MS) - waitMs);
    }
  }

  /** Gives the time to the answer. With `nextKeyMs`, the next keystroke cancels the request. */
  async press(cursor: Cursor, nextKeyMs: number | undefined, isCounted: boolean): Promise<number> {
    const startMs = performance.now();
    this.debounce.hearKeystroke(startMs);
    this.isCounting = isCounted;
    const signal = nextKeyMs ? AbortSignal.timeout(Math.round(nextKeyMs)) : new AbortController().signal;
    const params = { request: { ...requestAt(cursor), trigger: 'automatic' as const }, delayMs: this.debounce.delayMs };
    const { stats, reused } = await this.service.complete(params, signal);
    if (stats && !reused) this.debounce.hearLatency(stats.prefillMs + stats.decodeMs);
    if (isCounted) this.keystrokes++;
    this.isCounting = false;
    return performance.now() - startMs;
  }

  private async rest(cursor: Cursor, ms: number): Promise<void> {
    const control = new AbortController();
    const idle = (): void =>
      void this.service.idle({ request: { ...requestAt(cursor), trigger: 'idle' }, readAhead: true }, control.signal);
    const settling = this.readsAhead ? setTimeout(idle, SETTLE_MS) : undefined;
    await sleep(Math.max(0, ms));
    clearTimeout(settling);
    control.abort();
  }
}

async function replay(
  engine: Engine,
  cases: readonly Case[],
  mode: 'full' | 'baseline',
  onProgress?: Suite['onProgress'],
): Promise<TypingRow> {
  const { generator } = engine;
  generator.decoder.forget();
  if (mode === 'baseline') engine.configure({ ...engine.options, drafters: [] });
  const service = new Service(undefined, mode === 'full', engine.workspace);
  service.adopt(engine);
  const typist = new Replay(service, mode === 'full');
  const coldMs = await typist.press(cases[cases.length - 1].cursor, undefined, false);
  generator.decoder.forget();
  // Counted at the generator, since a cancelled request reads tokens too and reports none.
  const generate = generator.generate.bind(generator);
  generator.generate = async (request, signal) => {
    const isCounted = request.maxTokens > 0 && typist.isCounting;
    const result = await generate(request, signal);
    const { promptTokens, reusedTokens, passes, prefillMs } = result.stats;
    if (isCounted && passes + prefillMs > 0)
      typist.tokensRead += promptTokens - reusedTokens - generator.unreadTokens(request.prompt);
    return result;
  };
  const [startCpu, startMs] = [process.cpuUsage(), performance.now()];
  for (const [index, item] of cases.entries()) {
    onProgress?.(`${mode}: file ${index + 1} of ${cases.length}`);
    await typist.typeAt(item, 'open');
    const jump = jumpFrom(item);
    if (jump) await typist.typeAt(jump, 'jump');
  }
  const { user, system } = process.cpuUsage(startCpu);
  const minutes = (performance.now() - startMs) / 60_000;
  await service.configure(engine.options); // waits for the last pass
  generator.generate = generate;
  const { pause, open, jump } = typist.waits;
  return {
    mode,
    keystrokes: typist.keystrokes,
    tokensRead: typist.tokensRead / typist.keystrokes,
    medianMs: quantile(pause, 0.5),
    slowMs: quantile(pause, 0.95),
    pauses: pause.length,
    inTime: sum(pause, (ms) => Number(ms <= PAUSE.ms)),
    afterOpenMs: quantile(open, 0.5),
    afterJumpMs: quantile(jump, 0.5),
    afterUnloadMs: engine.loadMs + coldMs,
    cpuSecondsAMinute: (user + system) / 1e6 / minutes,
  };
}

/** Types real lines at 6 keys a second, with everything on, and then with only the KV cache's reuse. It takes real time. */
export async function measureTyping(engine: Engine, { folders, cursors, onProgress }: Suite): Promise<TypingRow[]> {
  const cases = folders.flatMap((folder) =>
    enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: 1 }),
  );
  engine.workspace.setFolders(folders, engine.options.exclude);
  return [await replay(engine, cases, 'full', onProgress), await replay(engine, cases, 'baseline', onProgress)];
}

export function typingTable(rows: readonly TypingRow[]): string[][] {
  const ms = (value: number): string => `${Math.round(value)} ms`;
  return [
    [
      'mode',
      'keys',
      'tokens read/key',
      'median',
      '95th',
      'pauses answered',
      'after opening',
      'after a jump',
      'after an unload',
      'CPU s/min',
    ],
    ...rows.map((row) => [
      row.mode,
      String(row.keystrokes),
      row.tokensRead.toFixed(1),
      ms(row.medianMs),
      ms(row.slowMs),
      `${percent(row.inTime, row.pauses)} of ${row.pauses}`,
      ms(row.afterOpenMs),
      ms(row.afterJumpMs),
      ms(row.afterUnloadMs),
      row.cpuSecondsAMinute.toFixed(0),
    ]),
  ];
}
