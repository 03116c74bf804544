import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Cursor } from '../completion/cursor';
import { Turns } from '../completion/typing/turns';
import { type TypedOutcome, Typing } from '../completion/typing/typing';
import { redacted } from '../documents/credentials/redaction';
import { inSlices } from '../documents/workspace/slices';
import { Workspace } from '../documents/workspace/workspace';
import { linesOf } from '../documents/history/hunks';
import type { EditPredictor } from '../edits/predictor';
import { Calibrations } from '../engine/calibrations';
import { Engine } from '../engine/engine';
import type { ModelFolders } from '../engine/loaded-models';
import { ModelPool } from '../engine/model-pool';
import { installOptionsOf, refreshed } from '../install/install';
import { missingModels, planModels } from '../install/plan';
import type {
  CompleteParams,
  EditorAnswers,
  EditOutcome,
  Folders,
  IdleParams,
  Loaded,
  LoadParams,
  PredictParams,
  Status,
} from '../protocol/messages';
import type { Options } from '../protocol/options';
import { OpenDocuments } from './open-documents';
import { isOnBattery } from './power';
import { ServerLink } from './server-link';

const SAVE_EVERY_MS = 60_000;
/** In UTF-16 units. A longer document is data, and splitting it at each pause would hold up suggestions. */
const LONGEST_EDITED = 2 ** 21;
const FIRST_SCAN_MS = 100;
/** On Windows the answer waits for PowerShell to start. Until it comes, the machine is taken to be on battery. */
const POWER_WAIT_MS = 50;

/** What a daemon's sessions share, and what a benchmark sets. */
export interface SessionSetup {
  pool?: ModelPool;
  calibrations?: Calibrations;
  workspace?: Workspace;
  /** The benchmark switches the result cache off, to measure what it is worth. */
  reuse?: boolean;
}

/** One client's state in the daemon: its documents, its workspace and its engine. Idle work gives way to keystrokes. */
export class ClientSession {
  readonly documents: OpenDocuments;
  local: { engine: Engine; typing: Typing } | undefined;
  private readonly turns = new Turns();
  private server: ServerLink | undefined;
  /** Opens the local engine, once. With a server, that waits until the server fails. */
  private loadLocal: (() => Promise<Engine>) | undefined;
  private opening: Promise<Engine> | undefined;
  private options: Options | undefined;
  private folders: Folders = { paths: [], excluded: [] };
  private idling = new AbortController();
  private isClosed = false;
  /** The `Typing`, remote or local, that served the last invoked request. Typing through that suggestion goes to it. */
  private requestedOf: Typing | undefined;
  /** The editor's last answers. They stay in the prompt until there are others, which saves reading it again when the cursor leaves a call. */
  private told: { path: string; answers: EditorAnswers } | undefined;
  private savedAtMs = Date.now();
  readonly workspace: Workspace;
  private readonly pool: ModelPool;
  private readonly calibrations: Calibrations;
  private readonly reuse: boolean;

  constructor({
    pool = new ModelPool(),
    calibrations = new Calibrations(),
    workspace = new Workspace(),
    reuse = true,
  }: SessionSetup = {}) {
    [this.pool, this.calibrations, this.workspace, this.reuse] = [pool, calibrations, workspace, reuse];
    this.documents = new OpenDocuments(workspace);
  }

  get status(): Status {
    const { server, local } = this;
    const isLocal = local !== undefined && (!server || server.state.problem !== undefined);
    return {
      drafters: isLocal ? local.engine.drafterStates() : [],
      gpu: isLocal ? local.engine.models.gpu?.() : undefined,
      server: server && { ...server.state, hasFallenBack: isLocal },
    };
  }

  async load({ options, standIn, serverKey }: LoadParams): Promise<Loaded> {
    this.takeOptions(options);
    const local = !options.server || options.serverFallback ? await this.prepareLocal(options, standIn) : undefined;
    if (options.server) {
      this.server = new ServerLink(options, serverKey, this.workspace, this.calibrations);
      await this.server.attempt(() => undefined);
      return {
        name: local?.name ?? options.server,
        running: options.server,
        missing: local?.missing ?? [],
        ...this.status,
      };
    }
    await this.loadLocal?.();
    const engine = this.local?.engine;
    return { ...local!, running: engine?.models.manifest.source, note: engine?.models.note, ...this.status };
  }

  configure(options: Options): Promise<Status> {
    return this.afterWork(() => {
      this.takeOptions(options);
      this.server?.configure(options);
      this.local?.engine.configure(options);
      if (this.local) this.takeEngine(this.local.engine);
      return this.status;
    });
  }

  setFolders(folders: Folders): void {
    this.idling.abort();
    this.workspace.setFolders(folders.paths, this.options?.exclude ?? [], { hidden: folders.excluded });
    this.folders = folders;
    this.told = undefined;
  }

  async complete({ place, trigger, delayMs, writesAhead }: CompleteParams, signal: AbortSignal): Promise<TypedOutcome> {
    const { server } = this;
    const cursor = this.documents.cursorAt(place);
    this.idling.abort();
    const ask = (typing: Typing): Promise<TypedOutcome> => {
      if (trigger === 'invoke') this.requestedOf = typing;
      return typing.complete(cursor, trigger, delayMs, signal);
    };
    if (trigger === 'typing-through') return this.requestedOf ? ask(this.requestedOf) : { outcome: 'empty' };
    if (trigger === 'invoke') await this.scanBriefly(signal); // manual mode has no idle work to do it
    if (server) {
      const outcome = await server.attempt(ask);
      if (outcome?.stats?.passes && !outcome.reused) server.onSuccess();
      if (outcome) return outcome;
      await this.loadLocal?.();
      if (!this.local) return { outcome: 'unavailable', reason: server.state.problem };
    }
    const { typing } = this.requireLocal();
    const outcome = await ask(typing);
    if (writesAhead && trigger === 'automatic' && outcome.outcome === 'suggested')
      this.writeNext(typing, cursor).catch(() => undefined); // the request for it will say why
    return outcome;
  }

  /** The prediction waits for a suggestion that is being written, and stops for the next. The edit that would follow is prepared at once. */
  async predictEdit({ place, ...params }: PredictParams, cancelled: AbortSignal): Promise<EditOutcome> {
    const { path, languageId, text } = this.documents.documentAt(place);
    if (text.length > LONGEST_EDITED) return { outcome: 'none', reason: 'the file is larger than 2 MB' };
    const request = { ...params, file: { path, languageId, lines: linesOf(text) }, ...place.position };
    const work = async (predictor: EditPredictor, turns: Turns): Promise<EditOutcome> => {
      const outcome = await turns.take((turn) => predictor.predict(request, AbortSignal.any([turn, cancelled])));
      if (outcome.outcome === 'suggested')
        turns.take((turn) => predictor.prepare(request, outcome.edit, turn)).catch(() => undefined); // the request for it will say why
      return outcome;
    };
    this.idling.abort();
    await this.scanBriefly(cancelled);
    const remote = await this.server?.attemptEdit(work);
    if (remote) return remote;
    return this.local
      ? work(this.local.engine.editPredictor, this.turns)
      : { outcome: 'none', reason: 'the server gave no answer' };
  }

  /** Does what will save time later, the most useful first, and ends by itself. */
  async idle({ place, readAhead, answers, rank = 0 }: IdleParams, cancelled: AbortSignal): Promise<void> {
    this.idling.abort();
    this.idling = new AbortController();
    const signal = AbortSignal.any([cancelled, this.idling.signal]);
    const cursor = this.withAnswers(this.documents.cursorAt(place), answers);
    const onBattery = isOnBattery();
    const isFrugal = await Promise.race([onBattery, sleep(POWER_WAIT_MS, true)]);
    if (rank > 0 && (isFrugal || this.server || rank >= this.requireLocal().engine.models.shares.sequences)) return;
    if (Date.now() - this.savedAtMs > SAVE_EVERY_MS) this.save();
    if (this.server && !this.status.server?.hasFallenBack) {
      if (!isFrugal) await this.scanBriefly(signal);
      if (readAhead && !this.server.state.problem)
        await this.server.attempt((typing) => typing.readAhead(cursor, signal));
      return;
    }
    const { engine, typing } = this.requireLocal();
    if (!isFrugal) await this.scanBriefly(signal);
    if (readAhead) await typing.readAhead(cursor, signal);
    if (rank === 0 && !(await onBattery)) await engine.indexWorkspace(cursor.path, signal);
  }

  save(): void {
    this.savedAtMs = Date.now();
    this.local?.engine.models.controllers.save();
    this.calibrations.save();
  }

  /** The client has gone, and others remain. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.loadLocal = undefined;
    await this.server?.close();
    const engine = await this.opening?.catch(() => undefined);
    await this.afterWork(() => (this.local = undefined));
    this.documents.closeAll();
    await engine?.close();
  }

  private async prepareLocal(options: Options, standIn: boolean): Promise<Pick<Loaded, 'name' | 'missing'>> {
    const plan = await planModels(options);
    const [targetFolder, draftFolder, editFolder] = await Promise.all(
      [plan.targetSpec, plan.draftSpec, plan.editSpec].map(
        async (spec) => spec && refreshed(spec, installOptionsOf(options)),
      ),
    );
    const standInFolders = standIn && draftFolder ? { targetFolder: draftFolder } : undefined;
    const folders = targetFolder ? { targetFolder, draftFolder, editFolder } : standInFolders;
    if (folders && !this.isClosed)
      this.loadLocal = (): Promise<Engine> => (this.opening ??= this.openEngine(folders, options));
    return { name: plan.name, missing: missingModels(plan) };
  }

  private async openEngine(folders: ModelFolders, options: Options): Promise<Engine> {
    const engine = await Engine.open(folders, options, { workspace: this.workspace, pool: this.pool, isLenient: true });
    if (this.options && this.options !== options) engine.configure(this.options);
    this.takeEngine(engine);
    return engine;
  }

  private takeEngine(engine: Engine): void {
    const typing = new Typing(engine.completer, this.turns, {
      budgetMs: engine.options.timeBudgetMs,
      reuse: this.reuse,
      calibration: this.calibrations.of(engine.models.manifest.source),
    });
    this.local = { engine, typing };
    this.requestedOf = undefined;
  }

  /** Starts once the answer is on its way, unless the machine is on battery or another request has come. */
  private async writeNext(typing: Typing, cursor: Cursor): Promise<void> {
    this.idling.abort();
    const { signal } = (this.idling = new AbortController());
    const [isFrugal] = await Promise.all([isOnBattery(), nextTurn()]);
    if (!isFrugal && !signal.aborted) await typing.writeNext(cursor);
  }

  private withAnswers(cursor: Cursor, answers: EditorAnswers | undefined): Cursor {
    if (answers?.definitions.every(({ path }) => path === cursor.path || this.workspace.mayQuote(path))) {
      const signatures = answers.signatures.map((signature) => redacted(signature));
      this.told = { path: cursor.path, answers: { ...answers, signatures } };
    }
    return this.told?.path === cursor.path ? { ...cursor, answers: this.told.answers } : cursor;
  }

  /** A large workspace is not waited for. What its scan finds later enters the prompt at a later pause. */
  private scanBriefly(signal: AbortSignal): Promise<void> {
    return inSlices(this.workspace.scan(), AbortSignal.any([signal, AbortSignal.timeout(FIRST_SCAN_MS)]));
  }

  private takeOptions(options: Options): void {
    const isSame = options.exclude.join('\n') === (this.options?.exclude ?? []).join('\n');
    this.options = options;
    this.requestedOf = undefined;
    if (!isSame) this.setFolders(this.folders);
  }

  /** Stops what the model is doing for this client, and then runs `change`. */
  private afterWork<T>(change: () => T): Promise<T> {
    this.idling.abort();
    this.turns.interrupt();
    return this.turns.take(() => Promise.resolve(change()));
  }

  private requireLocal(): { engine: Engine; typing: Typing } {
    if (!this.local) throw new Error('No model is loaded.');
    return this.local;
  }
}
