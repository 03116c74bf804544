import type { Completer } from '../completion/completer';
import { RelatedCode } from '../completion/prompt/related';
import { inSlices } from '../documents/workspace/slices';
import { Workspace } from '../documents/workspace/workspace';
import { contextDrafter } from '../drafters/context';
import { DRAFTERS } from '../drafters/ranked';
import { rewriteDrafter } from '../drafters/rewrite';
import { Indexer } from '../drafters/workspace/indexer';
import { EditPredictor } from '../edits/predictor';
import type { StoredModel } from '../model/stored-model';
import { usesDrafter } from '../protocol/drafters';
import { editFormatOf } from '../protocol/edit-formats';
import type { DrafterState } from '../protocol/messages';
import type { Options } from '../protocol/options';
import { Controller } from '../speculation/controller/controller';
import type { PassCosts } from '../speculation/controller/pass-costs';
import type { Speculator } from '../speculation/drafter';
import type { Scheduler } from '../speculation/scheduler';
import { completerFor } from './completer';
import type { LoadedModels, LoadOptions, ModelFolders } from './loaded-models';
import { LocalGenerator } from './local-generator';
import { type Lease, ModelPool } from './model-pool';

export interface EngineSetup extends LoadOptions {
  workspace?: Workspace;
  /** Engines that are opened from one pool share the models that they have in common. */
  pool?: ModelPool;
}

/** Nearly all of a rewrite is known, so its drafts are long chains. It takes few passes, from which the controller has to learn how little a token is worth. */
function rewritingSpeculator(costs: PassCosts, options: Options): Speculator {
  const drafts = options.drafters === 'auto' || options.drafters.length > 0;
  const policy = { length: options.draftLength, branches: false, insistOnModel: false, isWide: true, memory: 8 };
  return {
    drafters: {
      lookups: [...(drafts ? [rewriteDrafter] : []), ...(usesDrafter(options, 'context') ? [contextDrafter] : [])],
    },
    controller: new Controller(costs, policy),
  };
}

/** One client's side of loaded models: a workspace, the drafters that know it, and the completion pipeline. */
export class Engine {
  readonly models: LoadedModels;
  readonly generator: LocalGenerator;
  /** The generator for edits has a cache and a controller of its own, and no drafter that would lose what it knows of the suggestions. */
  readonly editGenerator: LocalGenerator;
  readonly editPredictor: EditPredictor;
  completer: Completer;
  /** How long its models took to load. */
  loadMs = 0;
  private readonly indexer: Indexer;
  private readonly related: RelatedCode;
  /** The generators for edits, each with the costs of its model. */
  private readonly rewriters = new Map<LocalGenerator, PassCosts>();

  /** The one way to an engine, for every front end. */
  static async open(folders: ModelFolders, options: Options, setup: EngineSetup = {}): Promise<Engine> {
    const { workspace = new Workspace(), pool = new ModelPool(), ...loading } = setup;
    const startMs = performance.now();
    const engine = new Engine(await pool.lease(folders, options, loading), pool, options, workspace);
    engine.loadMs = performance.now() - startMs;
    return engine;
  }

  private constructor(
    private readonly lease: Lease,
    readonly pool: ModelPool,
    public options: Options,
    readonly workspace: Workspace,
  ) {
    const { scheduler, tokenizer, manifest, shares, controllers } = (this.models = lease.models);
    this.indexer = new Indexer(workspace, tokenizer, shares.indexTokens);
    this.related = new RelatedCode(workspace);
    const speculator = this.speculatorFor(options, controllers.shared(options));
    const { endTokens } = manifest.architecture;
    this.generator = new LocalGenerator(scheduler, speculator, tokenizer, endTokens);
    this.editGenerator = this.rewritingOn(this.models);
    const { edit } = this.models;
    const editModel = edit && { generator: this.rewritingOn(edit), format: editFormatOf(options)! };
    this.editPredictor = new EditPredictor(this.editGenerator, workspace, editModel);
    this.completer = this.newCompleter();
  }

  /** Takes up options that need no other models. What was cached and learnt stays. */
  configure(options: Options): void {
    this.options = options;
    this.generator.speculator = this.speculatorFor(options, this.models.controllers.shared(options));
    for (const [generator, costs] of this.rewriters) generator.speculator = rewritingSpeculator(costs, options);
    this.completer = this.newCompleter();
  }

  /** New drafters on the same models and caches. Without a `controller`, they have learnt nothing. */
  speculatorFor(options: Options, controller = this.models.controllers.fresh(options)): Speculator {
    return { drafters: this.models.drafters.create(options, this.indexer.index), controller };
  }

  /** Loads the draft model now, rather than when it is first worth asking. */
  async wakeDraftModel(): Promise<void> {
    const { controller, drafters } = this.generator.speculator;
    const startMs = performance.now();
    if (!controller.isModelAsleep) await drafters.model?.wake();
    this.loadMs += performance.now() - startMs;
  }

  /** Finds the workspace's files, and indexes them if a drafter needs that, nearest to `path` first. */
  indexWorkspace(path: string, signal?: AbortSignal): Promise<void> {
    const needsIndex = DRAFTERS.some(({ name, usesIndex }) => usesIndex && usesDrafter(this.options, name));
    return inSlices(needsIndex ? this.indexer.catchUp(path) : this.workspace.scan(), signal);
  }

  drafterStates(): DrafterState[] {
    return this.models.drafters.states(this.options, this.indexer.index, this.generator.speculator);
  }

  /** Drops every cached prompt, so that the next request is cold. */
  clearCaches(): void {
    this.models.scheduler.target.cache.clear();
    this.generator.speculator.drafters.model?.runner?.cache.clear();
  }

  /** The models are unloaded with the last engine that uses them. */
  close(): Promise<void> {
    return this.lease.end();
  }

  private rewritingOn({ scheduler, tokenizer, manifest }: StoredModel & { scheduler: Scheduler }): LocalGenerator {
    const { costs } = scheduler.target;
    const speculator = rewritingSpeculator(costs, this.options);
    const generator = new LocalGenerator(scheduler, speculator, tokenizer, manifest.architecture.endTokens, true);
    this.rewriters.set(generator, costs);
    return generator;
  }

  private newCompleter(): Completer {
    return completerFor(this.generator, this.related, this.options, this.models.contextSize);
  }
}
