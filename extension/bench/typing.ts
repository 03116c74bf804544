import { setTimeout as sleep } from 'node:timers/promises';
import { Debounce, EDIT_PAUSE_MS, SETTLE_MS } from '../client/debounce';
import { type Cursor, indentOf } from '../completion/cursor';
import { ClientSession } from '../daemon/session';
import { EditLog } from '../documents/history/edit-log';
import type { Engine } from '../engine/engine';
import type { Place } from '../protocol/messages';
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
  /** Prompt tokens prefilled for a keystroke, the first at each place left out. */
  tokensRead: number;
  /** From the keystroke before a pause to its answer. */
  medianMs: number;
  slowMs: number;
  pauses: number;
  inTime: number;
  afterOpenMs: number;
  afterJumpMs: number;
  /** Loading the models, and a first suggestion with nothing cached. */
  afterUnloadMs: number;
  cpuSecondsAMinute: number;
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

/** Plays an editor in real time against a client's session. */
class Replay {
  readonly waits = { pause: [] as number[], open: [] as number[], jump: [] as number[] };
  keystrokes = 0;
  tokensRead = 0;
  /** Whether the request under way is for a keystroke that counts. */
  isCounting = false;
  private readonly debounce = new Debounce();
  /** The one document that is open, and where its cursor is. */
  private place: Place = { document: { id: 0, version: 0 }, position: { line: 0, character: 0 } };
  private offset = 0;
  private path = '';
  /** The cursor's line. */
  private typed = '';
  private readonly log = new EditLog();
  /** The request for the edit that follows from the last key. */
  private predicting: { pause: NodeJS.Timeout; control: AbortController } | undefined;

  constructor(
    private readonly session: ClientSession,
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
        (/\W/.test(key) && lot(`${this.place.position.line} ${index}`) < PAUSE.share);
      const waitMs = await this.press(pauses ? undefined : KEY_MS, index > 0);
      if (pauses) this.waits[index === 0 ? arrival : 'pause'].push(waitMs);
      await this.rest((pauses ? PAUSE.ms : KEY_MS) - waitMs);
    }
  }

  open({ path, above, lineBefore, lineAfter, below }: Cursor): void {
    const { documents } = this.session;
    const before = [...above, lineBefore].join('\n');
    const text = before + [lineAfter, ...below].join('\n');
    documents.closeAll();
    const document = { id: this.place.document.id + 1, version: 0 };
    const changes = [{ offset: 0, length: 0, text }];
    documents.open({ ...document, path, languageId: '', isContext: false, changes, length: text.length });
    this.place = { document, position: { line: above.length, character: lineBefore.length } };
    this.offset = before.length;
    [this.path, this.typed] = [path, lineBefore];
    this.stopPredicting();
    this.log.forget(path);
  }

  private insert(key: string): void {
    const { document, position } = this.place;
    const edited = { id: document.id, version: document.version + 1 };
    this.session.documents.edit({
      ...edited,
      from: document.version,
      changes: [{ offset: this.offset, length: 0, text: key }],
    });
    this.offset += key.length;
    const moved = key.startsWith('\n')
      ? { line: position.line + 1, character: key.length - 1 }
      : { ...position, character: position.character + key.length };
    this.place = { document: edited, position: moved };
    const newLines = (this.typed + key).split('\n');
    this.log.record({ path: this.path, line: position.line, oldLines: [this.typed], newLines }, true);
    this.typed = newLines.at(-1)!;
    this.stopPredicting();
    if (!this.predictsEdits) return;
    const control = new AbortController();
    const params = { place: this.place, edits: this.log.edits, problems: [], refused: [] };
    const predict = (): void => void this.session.predictEdit(params, control.signal);
    this.predicting = { pause: setTimeout(predict, EDIT_PAUSE_MS), control };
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
    const params = { place: this.place, trigger: 'automatic' as const, delayMs: this.debounce.delayMs };
    const { stats, reused } = await this.session.complete(params, signal);
    if (stats && !reused) this.debounce.observeLatency(stats.prefillMs + stats.decodeMs);
    if (isCounted) this.keystrokes++;
    this.isCounting = false;
    return performance.now() - startMs;
  }

  private async rest(ms: number): Promise<void> {
    const control = new AbortController();
    const idle = (): void => void this.session.idle({ place: this.place, readAhead: true }, control.signal);
    const settling = this.readsAhead ? setTimeout(idle, SETTLE_MS) : undefined;
    await sleep(Math.max(0, ms));
    clearTimeout(settling);
    control.abort();
  }
}

async function replay(
  engine: Engine,
  cases: readonly Case[],
  mode: 'full' | 'without edits' | 'baseline',
  onProgress?: Suite['onProgress'],
): Promise<TypingRow> {
  const session = new ClientSession(engine.pool, mode !== 'baseline', engine.workspace);
  await session.load({ options: engine.options, standIn: false });
  if (mode === 'baseline') await session.configure({ ...engine.options, drafters: [] });
  const { generator } = session.local!.engine;
  const typist = new Replay(session, mode !== 'baseline', mode === 'full');
  engine.clearCaches();
  typist.open(cases[cases.length - 1].cursor);
  const coldMs = await typist.press(undefined, false);
  engine.clearCaches();
  // Counted at the generator, since a cancelled request prefills tokens too and reports none.
  const generate = generator.generate.bind(generator);
  generator.generate = async (request, signal) => {
    const isCounted = request.maxTokens > 0 && typist.isCounting;
    const result = await generate(request, signal);
    const { promptTokens, reusedTokens, passes, prefillMs } = result.stats;
    if (isCounted && passes + prefillMs > 0)
      typist.tokensRead += promptTokens - reusedTokens - generator.uncachedTokens(request.prompt);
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
  typist.stopPredicting();
  await session.close();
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

/** Types real lines at 6 keys a second, with everything on, with only the KV cache's reuse, and with all but next edits. It takes real time. */
export async function measureTyping(engine: Engine, { folders, cursors, onProgress }: Suite): Promise<TypingRow[]> {
  const cases = folders.flatMap((folder) =>
    enterFolder(engine, folder, { count: cursors, extensions: CODE_FILES, hiddenLines: 1 }),
  );
  engine.workspace.setFolders(folders, engine.options.exclude, { areNamed: true });
  const rows: TypingRow[] = [];
  for (const mode of ['full', 'baseline', 'without edits'] as const)
    rows.push(await replay(engine, cases, mode, onProgress));
  return rows;
}

export function typingTable(rows: readonly TypingRow[]): string[][] {
  const ms = (value: number): string => `${Math.round(value)} ms`;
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
