import { setTimeout as sleep } from 'node:timers/promises';
import { cursorOf } from '../completion/cursor';
import { Turns } from '../completion/turns';
import { type TypedOutcome, Typing } from '../completion/typing';
import { Workspace } from '../workspace/workspace';
import { Engine } from './engine';
import { inSlices } from './indexer';
import { type Lease, ModelPool } from './model-pool';
import type { Options } from './options';
import { installedFolder, missingModels, planModels } from './plan';
import { isOnBattery } from './power';
import type { CompleteParams, Folders, IdleParams, Loaded, LoadParams, Status } from './protocol';
import { ServerLink } from './server-link';

const SAVE_EVERY_MS = 60_000;
const FIRST_SCAN_MS = 100;
/** On Windows the answer waits for PowerShell to start. Until it comes, the machine is taken to be on battery. */
const POWER_WAIT_MS = 50;

/** What one editor window asks of an engine. Keystrokes come first, and idle work gives way to them. */
export class Service {
  private readonly turns = new Turns();
  private local: { engine: Engine; typing: Typing } | undefined;
  private server: ServerLink | undefined;
  /** Loads the local models, once. Beside a server that waits until it fails. */
  private loadLocal: (() => Promise<Lease>) | undefined;
  private leasing: Promise<Lease> | undefined;
  private options: Options | undefined;
  private folders: Folders = { paths: [], excluded: [] };
  private idling = new AbortController();
  private isClosed = false;
  /** The server's or the local model's: whichever had the last request by hand. */
  private requestedOf: Typing | undefined;
  private savedAtMs = Date.now();

  /** `reuse` is for the benchmark, which measures what the result cache is worth. */
  constructor(
    private readonly pool = new ModelPool(),
    private readonly reuse = true,
    readonly workspace = new Workspace(),
  ) {}

  get status(): Status {
    const { server, local } = this;
    const isLocal = local !== undefined && (!server || server.state.problem !== undefined);
    return {
      drafters: isLocal ? local.engine.drafterStates() : [],
      server: server && { ...server.state, hasFallenBack: isLocal },
    };
  }

  async load({ options, standIn, serverKey }: LoadParams): Promise<Loaded> {
    this.takeOptions(options);
    const local = !options.server || options.serverFallback ? await this.prepareLocal(options, standIn) : undefined;
    if (options.server) {
      this.server = new ServerLink(options, serverKey, this.workspace);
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
    return { ...local!, running: engine?.manifest.source, note: engine?.models.parts.note, ...this.status };
  }

  adopt(engine: Engine): void {
    const typing = new Typing(engine.completer, this.turns, {
      budgetMs: engine.options.timeBudgetMs,
      reuse: this.reuse,
    });
    this.local = { engine, typing };
    this.takeOptions(engine.options);
  }

  configure(options: Options): Promise<Status> {
    return this.afterWork(() => {
      this.takeOptions(options);
      this.server?.configure(options);
      this.local?.engine.configure(options);
      if (this.local) this.adopt(this.local.engine);
      return this.status;
    });
  }

  setFolders(folders: Folders): void {
    this.idling.abort();
    this.workspace.setFolders(folders.paths, [...folders.excluded, ...(this.options?.exclude ?? [])]);
    this.folders = folders;
  }

  async complete({ request, delayMs }: CompleteParams, signal: AbortSignal): Promise<TypedOutcome> {
    const { server } = this;
    const cursor = cursorOf(request);
    this.idling.abort();
    const ask = (typing: Typing): Promise<TypedOutcome> => {
      if (request.trigger === 'invoke') this.requestedOf = typing;
      return typing.complete(cursor, request.trigger, delayMs, signal);
    };
    if (request.trigger === 'typing-through') return this.requestedOf ? ask(this.requestedOf) : { outcome: 'empty' };
    if (request.trigger === 'invoke') await this.scanBriefly(signal); // manual mode has no idle work to do it
    if (server) {
      const outcome = await server.attempt(ask);
      if (outcome?.stats?.passes && !outcome.reused) server.hearSuccess();
      if (outcome) return outcome;
      await this.loadLocal?.();
      if (!this.local) return { outcome: 'unavailable', reason: server.state.problem };
    }
    return ask(this.requireLocal().typing);
  }

  /** Does what will save time later, the most useful first, and ends by itself. */
  async idle({ request, readAhead }: IdleParams, cancelled: AbortSignal): Promise<void> {
    this.idling.abort();
    this.idling = new AbortController();
    const signal = AbortSignal.any([cancelled, this.idling.signal]);
    const cursor = cursorOf(request);
    const onBattery = isOnBattery();
    const isFrugal = await Promise.race([onBattery, sleep(POWER_WAIT_MS, true)]);
    if (this.server && !this.status.server?.hasFallenBack) {
      if (!isFrugal) await this.scanBriefly(signal);
      if (readAhead && !this.server.state.problem)
        await this.server.attempt((typing) => typing.readAhead(cursor, signal));
      return;
    }
    const { engine, typing } = this.requireLocal();
    if (Date.now() - this.savedAtMs > SAVE_EVERY_MS) this.save();
    if (readAhead && !isFrugal) await typing.writeNext(cursor, signal);
    if (!isFrugal) await this.scanBriefly(signal);
    if (readAhead) await typing.readAhead(cursor, signal);
    if (!(await onBattery)) await engine.indexWorkspace(cursor.path, signal);
  }

  save(): void {
    this.savedAtMs = Date.now();
    this.local?.engine.models.saveExperience();
  }

  /** The window has gone, and others remain. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.loadLocal = undefined;
    await this.server?.close();
    const lease = await this.leasing?.catch(() => undefined);
    await this.afterWork(() => (this.local = undefined));
    await lease?.end();
  }

  private async prepareLocal(options: Options, standIn: boolean): Promise<Pick<Loaded, 'name' | 'missing'>> {
    const plan = await planModels(options);
    const [target, draft] = [plan.target, plan.draft].map((spec) => spec && installedFolder(spec));
    const folders = target ? { target, draft } : standIn && draft ? { target: draft } : undefined;
    const load = async (): Promise<Lease> => {
      const lease = await this.pool.lease(folders!, options);
      this.adopt(new Engine(lease.models, this.options!, this.workspace));
      return lease;
    };
    if (folders && !this.isClosed) this.loadLocal = (): Promise<Lease> => (this.leasing ??= load());
    return { name: plan.name, missing: missingModels(plan) };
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

  /** Stops what the model is doing for this window, and then runs `change`. */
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
