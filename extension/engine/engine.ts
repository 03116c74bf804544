import { join } from 'node:path';
import { Completer, MOST_TOKENS, type Surroundings } from '../completion/completer';
import { MOST_GROWTH } from '../completion/frame';
import { RelatedCode } from '../completion/related';
import { LOOKUP_DRAFTERS } from '../drafters/list';
import { DraftModel } from '../drafters/model';
import { InputError } from '../errors';
import { catalogModel } from '../hub/catalog';
import { loadOnDevice } from '../runtime/device';
import { type Manifest, readManifest, TOKENIZER_FILE, verifyFiles } from '../runtime/manifest';
import { OnnxModel } from '../runtime/model';
import { Tokenizer, vocabularyDigest } from '../runtime/tokenizer';
import { readTokenizerFile } from '../runtime/tokenizer-file';
import { Controller, LONGEST_DRAFT } from '../speculation/controller';
import { Decoder } from '../speculation/decoder';
import { Reader } from '../speculation/reader';
import { globMatcher } from '../workspace/globs';
import { Workspace } from '../workspace/workspace';
import { ExperienceFile } from './experience';
import { Indexer, inSlices } from './indexer';
import { LocalGenerator } from './local-generator';
import { footprintOf, shareMemory } from './memory';
import { DRAFTER_NAMES, type DrafterName, type Options, usesDrafter } from './options';
import { threadsOf } from './plan';

/** Folders of installed models. */
export interface ModelFolders {
  target: string;
  draft?: string;
}

export interface DrafterState {
  name: DrafterName;
  state: 'active' | 'asleep' | 'absent';
  reason?: string;
}

/** An automatic window is the largest of these that can be read ahead in the time below. */
const WINDOWS = [512, 1024, 2048];
const READ_AHEAD_MS = 10_000;
/** For a model that the catalog has no measured threshold for. It errs towards showing. */
const MIN_CONFIDENCE = 0.003;

function requireSameTokenizer(tokenizer: Tokenizer, target: Manifest, draftFolder: string): void {
  const { pieces } = readTokenizerFile(join(draftFolder, TOKENIZER_FILE));
  if (vocabularyDigest(pieces) === vocabularyDigest(tokenizer.pieces)) return;
  throw new InputError(
    `The draft model ${readManifest(draftFolder).source} has another tokenizer than ${target.source}. Choose a draft model of the same family.`,
  );
}

interface Parts {
  manifest: Manifest;
  model: OnnxModel;
  note?: string;
  target: Reader;
  tokenizer: Tokenizer;
  draft?: DraftModel;
  whyNoDraft: string;
  indexer: Indexer;
  experience: ExperienceFile;
}

/** Loaded models, with the drafters and the completion pipeline around them. It serves one request at a time. */
export class Engine {
  readonly generator: LocalGenerator;
  completer: Completer;
  loadMs = 0;
  private readonly related: RelatedCode;
  private readonly autoWindow: number;

  private constructor(
    private readonly parts: Parts,
    readonly workspace: Workspace,
    public options: Options,
  ) {
    this.related = new RelatedCode(workspace);
    this.autoWindow = WINDOWS.findLast((tokens) => parts.target.costs.prefillMs(tokens) <= READ_AHEAD_MS) ?? WINDOWS[0];
    this.generator = new LocalGenerator(
      this.decoderFor(options),
      parts.tokenizer,
      parts.manifest.architecture.endTokens,
    );
    this.completer = this.completerFor(options);
    const experience = parts.experience.read();
    if (experience) this.controller.experience = experience;
  }

  static async load(folders: ModelFolders, options: Options, workspace = new Workspace()): Promise<Engine> {
    const startMs = performance.now();
    const threads = threadsOf(options);
    const paths = folders.draft ? [folders.target, folders.draft] : [folders.target];
    const [manifest, draftManifest] = paths.map(readManifest);
    const window = options.contextTokens === 'auto' ? Math.max(...WINDOWS) : options.contextTokens;
    const expectedLength = Math.ceil(window * MOST_GROWTH) + MOST_TOKENS.block + LONGEST_DRAFT;
    const shares = shareMemory(
      options,
      footprintOf(manifest, window),
      draftManifest && footprintOf(draftManifest, window),
    );
    for (const folder of paths) await verifyFiles(folder);
    const tokenizer = Tokenizer.read(folders.target, manifest.architecture);
    if (folders.draft) requireSameTokenizer(tokenizer, manifest, folders.draft);

    const reading = { sequences: shares.sequences, expectedLength };
    const { model, note } = await loadOnDevice(folders.target, options.device, { threads });
    const target = new Reader(model, reading);
    await target.warmUp();
    const loadDraft = (): Promise<OnnxModel> => OnnxModel.load(folders.draft!, { threads, isDraft: true });
    const parts = {
      manifest,
      model,
      note,
      target,
      tokenizer,
      draft: folders.draft && shares.draftFits ? new DraftModel(loadDraft, reading) : undefined,
      whyNoDraft: folders.draft ? 'the draft model does not fit the memory limit' : 'there is no draft model',
      indexer: new Indexer(workspace, tokenizer, shares.indexTokens),
      experience: ExperienceFile.for(paths, threads),
    };
    const engine = new Engine(parts, workspace, options);
    if (!engine.controller.isModelAsleep) await engine.generator.decoder.drafters.model?.wake();
    engine.loadMs = performance.now() - startMs;
    return engine;
  }

  get manifest(): Manifest {
    return this.parts.manifest;
  }

  get tokenizer(): Tokenizer {
    return this.parts.tokenizer;
  }

  /** Why the model is not on the device that was asked for. */
  get deviceNote(): string | undefined {
    return this.parts.note;
  }

  private get controller(): Controller {
    return this.generator.decoder.controller;
  }

  /** Takes up options that need no other models. What was read and learnt stays. */
  configure(options: Options): void {
    const { experience } = this.controller;
    this.options = options;
    this.generator.decoder = this.decoderFor(options);
    this.controller.experience = experience;
    this.completer = this.completerFor(options);
  }

  /** A new decode loop on the same models and caches, that has learnt nothing. */
  decoderFor(options: Options): Decoder {
    const { target, draft, indexer } = this.parts;
    const lookups = Object.entries(LOOKUP_DRAFTERS)
      .filter(([name]) => usesDrafter(options, name as DrafterName))
      .map(([, create]) => create(indexer.index));
    const policy = {
      length: options.draftLength,
      branches: options.draftBranches,
      insistOnModel: options.drafters !== 'auto',
    };
    return new Decoder(
      target,
      { lookups, model: usesDrafter(options, 'model') ? draft : undefined },
      new Controller(target.costs, policy),
    );
  }

  /** Finds the workspace's files. */
  scanWorkspace(signal?: AbortSignal): Promise<void> {
    return inSlices(this.workspace.scan(), signal);
  }

  /** Finds them and indexes them for the workspace drafter, nearest to `path` first. */
  indexWorkspace(path: string, signal?: AbortSignal): Promise<void> {
    return usesDrafter(this.options, 'workspace')
      ? inSlices(this.parts.indexer.catchUp(path), signal)
      : this.scanWorkspace(signal);
  }

  drafterStates(): DrafterState[] {
    return DRAFTER_NAMES.map((name): DrafterState => {
      if (!usesDrafter(this.options, name))
        return { name, state: 'absent', reason: 'it is switched off in the settings' };
      if (name === 'workspace' && this.parts.indexer.index.size === 0)
        return { name, state: 'absent', reason: 'no file is indexed' };
      if (name !== 'model') return { name, state: 'active' };
      if (!this.parts.draft) return { name, state: 'absent', reason: this.parts.whyNoDraft };
      if (!this.controller.isModelAsleep) return { name, state: 'active' };
      return { name, state: 'asleep', reason: 'it cost more time than it saved here, and will be tried again later' };
    });
  }

  saveExperience(): void {
    this.parts.experience.write(this.controller.experience);
  }

  async release(): Promise<void> {
    await this.parts.draft?.sleep();
    await this.parts.model.release();
  }

  private completerFor(options: Options): Completer {
    const { workspace, related } = this;
    const isExcluded = globMatcher(options.exclude);
    const surroundings: Surroundings = {
      namesOf: (path) => ({ repository: workspace.repositoryOf(path), file: workspace.nameOf(path) }),
      isExcluded: (path) => isExcluded(path, workspace.rootOf(path)),
      chunksFor: (...query) => (options.relatedCode ? related.chunksFor(...query) : []),
    };
    const { contextTokens, template, maxLines, minConfidence, temperature, seed } = options;
    return new Completer(
      this.generator,
      {
        contextTokens: contextTokens === 'auto' ? this.autoWindow : contextTokens,
        template,
        maxLines,
        minConfidence:
          minConfidence === 'auto'
            ? (catalogModel(this.manifest.source)?.minConfidence ?? MIN_CONFIDENCE)
            : minConfidence,
        sampling: { temperature, seed },
      },
      surroundings,
    );
  }
}
