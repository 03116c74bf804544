import { cursorOf } from '../completion/cursor';
import { Turns } from '../completion/turns';
import { type TypedOutcome, Typing } from '../completion/typing';
import { Workspace } from '../workspace/workspace';
import { Engine } from './engine';
import type { Options } from './options';
import { installedFolder, planModels } from './plan';
import { isOnBattery } from './power';
import type { CompleteParams, DrafterState, Folders, IdleParams, Loaded } from './protocol';

const SAVE_EVERY_MS = 60_000;
const FIRST_SCAN_MS = 100;

/** What one editor window asks of an engine. Keystrokes come first, and idle work gives way to them. */
export class Service {
  private readonly turns = new Turns();
  private loaded: { engine: Engine; typing: Typing } | undefined;
  private folders: Folders = { paths: [], excluded: [] };
  private exclude: string[] = [];
  private idling = new AbortController();
  private savedAtMs = Date.now();

  /** `reuse` is for the benchmark, which measures what the result cache is worth. */
  constructor(
    private readonly reuse = true,
    readonly workspace = new Workspace(),
  ) {}

  get drafters(): DrafterState[] {
    return this.loaded?.engine.drafterStates() ?? [];
  }

  async load(options: Options, standIn: boolean): Promise<Loaded> {
    const plan = await planModels(options);
    const [target, draft] = [plan.target, plan.draft].map((spec) => spec && installedFolder(spec));
    const missing = [...(plan.draft && !draft ? [plan.draft] : []), ...(target ? [] : [plan.target])];
    const folders = target ? { target, draft } : standIn && draft ? { target: draft } : undefined;
    if (folders) this.adopt(await Engine.load(folders, options, this.workspace));
    const engine = this.loaded?.engine;
    return {
      name: plan.name,
      running: engine?.manifest.source,
      note: engine?.deviceNote,
      missing,
      drafters: this.drafters,
    };
  }

  adopt(engine: Engine): void {
    const typing = new Typing(engine.completer, this.turns, {
      budgetMs: engine.options.timeBudgetMs,
      reuse: this.reuse,
    });
    this.loaded = { engine, typing };
    if (engine.options.exclude.join('\n') === this.exclude.join('\n')) return;
    this.exclude = engine.options.exclude;
    this.setFolders(this.folders);
  }

  configure(options: Options): Promise<DrafterState[]> {
    this.idling.abort();
    this.turns.interrupt();
    return this.turns.take(() => {
      const { engine } = this.require();
      engine.configure(options);
      this.adopt(engine);
      return Promise.resolve(this.drafters);
    });
  }

  setFolders(folders: Folders): void {
    this.idling.abort();
    this.folders = folders;
    this.workspace.setFolders(folders.paths, [...folders.excluded, ...this.exclude]);
  }

  complete({ request, delayMs }: CompleteParams, signal: AbortSignal): Promise<TypedOutcome> {
    this.idling.abort();
    return this.require().typing.complete(cursorOf(request), request.trigger, delayMs, signal);
  }

  /** Does what will save time later, the most useful first, and ends by itself. */
  async idle({ request, readAhead }: IdleParams, cancelled: AbortSignal): Promise<void> {
    const { engine, typing } = this.require();
    this.idling.abort();
    this.idling = new AbortController();
    const signal = AbortSignal.any([cancelled, this.idling.signal]);
    const cursor = cursorOf(request);
    if (Date.now() - this.savedAtMs > SAVE_EVERY_MS) this.save();
    const isFrugal = await isOnBattery();
    if (readAhead && !isFrugal) await typing.writeNext(cursor, signal);
    // A large workspace is not waited for. What its scan finds later enters the prompt at a later pause.
    if (!isFrugal) await engine.scanWorkspace(AbortSignal.any([signal, AbortSignal.timeout(FIRST_SCAN_MS)]));
    if (readAhead) await typing.readAhead(cursor, signal);
    if (!isFrugal) await engine.indexWorkspace(cursor.path, signal);
  }

  save(): void {
    this.savedAtMs = Date.now();
    this.loaded?.engine.saveExperience();
  }

  private require(): { engine: Engine; typing: Typing } {
    if (!this.loaded) throw new Error('No model is loaded.');
    return this.loaded;
  }
}
