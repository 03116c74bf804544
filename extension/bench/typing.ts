import { setTimeout as sleep } from 'node:timers/promises';
import { Debounce, EDIT_PAUSE_MS, SETTLE_MS } from '../client/debounce';
import { type Cursor, indentOf } from '../completion/cursor';
import type { Engine } from '../engine/engine';
import { type Case, CODE_FILES, lot } from './cases';
import { BenchEditor } from './editor';
import { OTHER_RELEASE, otherRelease, type Release, thisRelease } from './release';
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
  /** Prompt tokens prefilled for a keystroke, the first at each place left out. Another release's process gives none of the optional figures. */
  tokensRead?: number;
  /** From the keystroke before a pause to its answer. */
  medianMs: number;
  slowMs: number;
  pauses: number;
  inTime: number;
  afterOpenMs: number;
  afterJumpMs: number;
  /** Loading the models, and a first suggestion with nothing cached. */
  afterUnloadMs?: number;
  cpuSecondsAMinute?: number;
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

/** Plays an editor in real time against an engine. */
class TimedTypist {
  readonly waits = { pause: [] as number[], open: [] as number[], jump: [] as number[] };
  keystrokes = 0;
  tokensRead = 0;
  /** Whether the request under way is for a keystroke that counts. */
  isCounting = false;
  private readonly debounce = new Debounce();
  /** The request for the edit that follows from the last key. */
  private predicting: { pause: NodeJS.Timeout; control: AbortController } | undefined;

  constructor(
    private readonly editor: BenchEditor,
    private readonly readsAhead: boolean,
    private readonly predictsEdits: boolean,
  ) {}

  async typeAt(item: Case, arrival: 'open' | 'jump'): Promise<void> {
    const { start, keys } = keysOf(item);
    this.open(start);
    await this.rest(PAUSE.readingMs);
    for (const [index, key] of keys.entries()) {
      this.insert(key);
      const pauses =
        index === 0 ||
        key.startsWith('\n') ||
        (/\W/.test(key) && lot(`${this.editor.place.position.line} ${index}`) < PAUSE.share);
      const waitMs = await this.press(pauses ? undefined : KEY_MS, index > 0);
      if (pauses) this.waits[index === 0 ? arrival : 'pause'].push(waitMs);
      await this.rest((pauses ? PAUSE.ms : KEY_MS) - waitMs);
    }
  }

  open(cursor: Cursor): void {
    this.stopPredicting();
    this.editor.openAt(cursor);
  }

  private insert(key: string): void {
    this.editor.type(key);
    this.stopPredicting();
    if (!this.predictsEdits) return;
    const control = new AbortController();
    this.predicting = { pause: setTimeout(() => void this.editor.nextEdit(control.signal), EDIT_PAUSE_MS), control };
  }

  stopPredicting(): void {
    clearTimeout(this.predicting?.pause);
    this.predicting?.control.abort();
  }

  /** Gives the time to the answer. With `nextKeyMs`, the next keystroke cancels the request. */
  async press(nextKeyMs: number | undefined, isCounted: boolean): Promise<number> {
    const startMs = performance.now();
    this.debounce.observeKeystroke(startMs);
    this.isCounting = isCounted;
    const signal = nextKeyMs ? AbortSignal.timeout(Math.round(nextKeyMs)) : new AbortController().signal;
    const { stats, reused } = await this.editor.suggest(this.debounce.delayMs, signal);
    if (stats && !reused) this.debounce.observeLatency(stats.prefillMs + stats.decodeMs);
    if (isCounted) this.keystrokes++;
    this.isCounting = false;
    return performance.now() - startMs;
  }

  private async rest(ms: number): Promise<void> {
    const control = new AbortController();
    const idle = (): void => void this.editor.idle(control.signal);
    const settling = this.readsAhead ? setTimeout(idle, SETTLE_MS) : undefined;
    await sleep(Math.max(0, ms));
    clearTimeout(settling);
    control.abort();
  }
}

/** Counts at the generator, since a cancelled request prefills tokens too and reports none. */
function countPrefills(generator: Engine['generator'], typist: TimedTypist): void {
  const generate = generator.generate.bind(generator);
  generator.generate = async (request, signal) => {
    const { isCounting } = typist;
    const result = await generate(request, signal);
    const { promptTokens, reusedTokens, passes, prefillMs } = result.stats;
    if (isCounting && passes + prefillMs > 0)
      typist.tokensRead += promptTokens - reusedTokens - generator.uncachedTokens(request.prompt);
    return result;
  };
}

async function replay(
  engine: Engine,
  cases: readonly Case[],
  mode: 'full' | 'without edits' | 'baseline' | typeof OTHER_RELEASE,
  { folders, beside, onProgress }: Suite,
): Promise<TypingRow> {
  const local = mode === OTHER_RELEASE ? undefined : await thisRelease(engine, { reuse: mode !== 'baseline' });
  const release: Release = local ?? (await otherRelease(beside!, engine));
  if (mode === 'baseline') await local!.session.configure({ ...engine.options, drafters: [] });
  release.setFolders([...folders]);
  const typist = new TimedTypist(
    new BenchEditor(release),
    mode !== 'baseline',
    mode === 'full' || mode === OTHER_RELEASE,
  );
  engine.clearCaches();
  typist.open(cases[cases.length - 1].cursor);
  const coldMs = await typist.press(undefined, false);
  engine.clearCaches();
  if (local) countPrefills(local.session.local!.engine.generator, typist);
  const [startCpu, startMs] = [process.cpuUsage(), performance.now()];
  for (const [index, item] of cases.entries()) {
    onProgress?.(`${mode}: file ${index + 1} of ${cases.length}`);
    await typist.typeAt(item, 'open');
    const jump = jumpFrom(item);
    if (jump) await typist.typeAt(jump, 'jump');
  }
  const { user, system } = process.cpuUsage(startCpu);
  const minutes = (performance.now() - startMs) / 60_000;
  typist.stopPredicting();
  await release.end();
  const { pause, open, jump } = typist.waits;
  return {
    mode,
    keystrokes: typist.keystrokes,
    tokensRead: local && typist.tokensRead / typist.keystrokes,
    medianMs: quantile(pause, 0.5),
    slowMs: quantile(pause, 0.95),
    pauses: pause.length,
    inTime: sum(pause, (ms) => Number(ms <= PAUSE.ms)),
    afterOpenMs: quantile(open, 0.5),
    afterJumpMs: quantile(jump, 0.5),
    afterUnloadMs: local && engine.loadMs + coldMs,
    cpuSecondsAMinute: local && (user + system) / 1e6 / minutes,
  };
}

/** Types real lines at 6 keys a second, with everything on, with only the KV cache's reuse, and with all but next edits. It takes real time. */
export async function measureTyping(engine: Engine, suite: Suite): Promise<TypingRow[]> {
  const { folders, cursors, beside } = suite;
  const cases = folders.flatMap((folder) =>
    enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: 1 }),
  );
  const rows: TypingRow[] = [];
  for (const mode of ['full', 'baseline', 'without edits'] as const)
    rows.push(await replay(engine, cases, mode, suite));
  if (beside) rows.push(await replay(engine, cases, OTHER_RELEASE, suite));
  return rows;
}

export function typingTable(rows: readonly TypingRow[]): string[][] {
  const ms = (value?: number): string => (value === undefined ? '' : `${Math.round(value)} ms`);
  return [
    [
      'mode',
      'keys',
      'prefilled/key',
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
      row.tokensRead?.toFixed(1) ?? '',
      ms(row.medianMs),
      ms(row.slowMs),
      `${percent(row.inTime, row.pauses)} of ${row.pauses}`,
      ms(row.afterOpenMs),
      ms(row.afterJumpMs),
      ms(row.afterUnloadMs),
      row.cpuSecondsAMinute?.toFixed(0) ?? '',
    ]),
  ];
}
