import { Completer, type Surroundings } from '../completion/completer';
import type { TextGenerator } from '../completion/generator';
import { RelatedCode } from '../completion/related';
import { catalogModel } from '../hub/catalog';
import { globMatcher } from '../workspace/globs';
import type { Workspace } from '../workspace/workspace';
import type { Options } from './options';

/** For a model that the catalog has no measured threshold for. It errs towards showing. */
const MIN_CONFIDENCE = 0.003;

/** Makes the completion pipeline for a workspace, around a local model or a server's. */
export class Completing {
  private readonly related: RelatedCode;

  constructor(private readonly workspace: Workspace) {
    this.related = new RelatedCode(workspace);
  }

  /** `model` is the model's source, and `autoWindow` the window where the options leave it open. */
  completerFor(generator: TextGenerator, options: Options, model: string, autoWindow: number): Completer {
    const { workspace, related } = this;
    const isExcluded = globMatcher(options.exclude);
    const surroundings: Surroundings = {
      namesOf: (path) => ({ repository: workspace.repositoryOf(path), file: workspace.nameOf(path) }),
      isExcluded: (path) => isExcluded(path, workspace.rootOf(path)),
      chunksFor: (...query) => related.chunksFor(...query),
    };
    const { contextTokens, relatedCode, template, maxLines, minConfidence, temperature, seed } = options;
    return new Completer(
      generator,
      {
        contextTokens: contextTokens === 'auto' ? autoWindow : contextTokens,
        relatedCode,
        template,
        maxLines,
        minConfidence:
          minConfidence === 'auto' ? (catalogModel(model)?.minConfidence ?? MIN_CONFIDENCE) : minConfidence,
        sampling: { temperature, seed },
      },
      surroundings,
    );
  }
}
