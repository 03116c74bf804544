import type { Completer } from '../completion/completer';
import { LOOKUP_DRAFTERS } from '../drafters/list';
import type { Manifest } from '../runtime/manifest';
import type { Tokenizer } from '../runtime/tokenizer';
import { Controller } from '../speculation/controller';
import { Decoder } from '../speculation/decoder';
import { Workspace } from '../workspace/workspace';
import { Completing } from './completing';
import { Indexer, inSlices } from './indexer';
import { LocalGenerator } from './local-generator';
import { type LoadOptions, type ModelFolders, Models, WINDOWS } from './models';
import { DRAFTER_NAMES, type DrafterName, type Options, usesDrafter } from './options';

export interface DrafterState {
  name: DrafterName;
  state: 'active' | 'asleep' | 'absent';
  reason?: string;
}

/** An automatic window is the largest that can be read ahead in this time. */
const READ_AHEAD_MS = 10_000;

/** One user's side of loaded models: a workspace, the drafters that know it, and the completion pipeline. */
export class Engine {
  readonly generator: LocalGenerator;
  completer: Completer;
  loadMs = 0;
  private readonly indexer: Indexer;
  private readonly completing: Completing;
  private readonly autoWindow: number;

  constructor(
    readonly models: Models,
    public options: Options,
    readonly workspace = new Workspace(),
  ) {
    const { target, tokenizer, manifest, shares } = models.parts;
    this.indexer = new Indexer(workspace, tokenizer, shares.indexTokens);
    this.completing = new Completing(workspace);
    this.autoWindow = WINDOWS.findLast((tokens) => target.costs.prefillMs(tokens) <= READ_AHEAD_MS) ?? WINDOWS[0];
    const decoder = this.decoderFor(options, models.controllerFor(options));
    this.generator = new LocalGenerator(decoder, tokenizer, manifest.architecture.endTokens);
    this.completer = this.completerFor(options);
  }

  static async load(
    folders: ModelFolders,
    options: Options,
    workspace?: Workspace,
    loading?: LoadOptions,
  ): Promise<Engine> {
    const startMs = performance.now();
    const engine = new Engine(await Models.load(folders, options, loading), options, workspace);
    const { controller, drafters } = engine.generator.decoder;
    if (!controller.isModelAsleep) await drafters.model?.wake();
    engine.loadMs = performance.now() - startMs;
    return engine;
  }

  get manifest(): Manifest {
    return this.models.parts.manifest;
  }

  get tokenizer(): Tokenizer {
    return this.models.parts.tokenizer;
  }

  /** Takes up options that need no other models. What was read and learnt stays. */
  configure(options: Options): void {
    this.options = options;
    this.generator.decoder = this.decoderFor(options, this.models.controllerFor(options));
    this.completer = this.completerFor(options);
  }

  /** New drafters on the same models and caches. Without a `controller`, they have learnt nothing. */
  decoderFor(options: Options, controller?: Controller): Decoder {
    const { target, loop, draft, self, heads, datastore } = this.models.parts;
    const sources = { index: this.indexer.index, datastore: datastore.source, heads: heads.source };
    const lookups = Object.entries(LOOKUP_DRAFTERS).flatMap(([name, create]) =>
      usesDrafter(options, name as DrafterName) ? (create(sources) ?? []) : [],
    );
    const model = [draft.source, self?.drafter].find(
      (drafter) => drafter && usesDrafter(options, drafter.name as DrafterName),
    );
    controller ??= new Controller(target.costs, this.models.policyFor(options));
    return new Decoder(target, { lookups, model }, controller, loop);
  }

  /** Finds the workspace's files. */
  scanWorkspace(signal?: AbortSignal): Promise<void> {
    return inSlices(this.workspace.scan(), signal);
  }

  /** Finds them and indexes them for the workspace drafter, nearest to `path` first. */
  indexWorkspace(path: string, signal?: AbortSignal): Promise<void> {
    return usesDrafter(this.options, 'workspace')
      ? inSlices(this.indexer.catchUp(path), signal)
      : this.scanWorkspace(signal);
  }

  drafterStates(): DrafterState[] {
    const { draft, heads, datastore } = this.models.parts;
    const { controller, drafters } = this.generator.decoder;
    const absences: Partial<Record<DrafterName, string>> = {
      workspace: this.indexer.index.size === 0 ? 'no file is indexed' : undefined,
      model: draft.absence,
      datastore: datastore.absence,
      medusa: heads.absence,
    };
    return DRAFTER_NAMES.map((name): DrafterState => {
      const asleep = (reason: string): DrafterState => ({ name, state: 'asleep', reason });
      if (name === 'self' && this.options.drafters === 'auto')
        return asleep('it costs more than it saves on a CPU, so it runs only when named');
      const absence = usesDrafter(this.options, name) ? absences[name] : 'it is switched off in the settings';
      if (absence) return { name, state: 'absent', reason: absence };
      if (name === 'self' && drafters.model?.name !== name) return asleep('the draft model drafts in its place');
      if (name === 'model' && controller.isModelAsleep)
        return asleep('it cost more time than it saved here, and will be tried again later');
      return { name, state: 'active' };
    });
  }

  private completerFor(options: Options): Completer {
    return this.completing.completerFor(this.generator, options, this.manifest.source, this.autoWindow);
  }
}
