import { Completer } from '../completion/completer';
import type { TextGenerator } from '../completion/generator';
import type { RelatedCode } from '../completion/prompt/related';
import { globMatcher } from '../documents/globs';
import { catalogModel } from '../install/catalog';
import type { Options } from '../protocol/options';

/** For a model that the catalog has no measured threshold for. It errs towards showing. */
const MIN_CONFIDENCE = 0.003;

/** The completion pipeline for a workspace, around a local model or a server's. `source` names the model. */
export function completerFor(
  generator: TextGenerator,
  related: RelatedCode,
  options: Options,
  source: string,
  autoContextSize: number,
): Completer {
  const { workspace } = related;
  const isExcluded = globMatcher(options.exclude);
  const { contextTokens, minConfidence, temperature, seed } = options;
  return new Completer(
    generator,
    {
      ...options,
      contextTokens: contextTokens === 'auto' ? autoContextSize : contextTokens,
      minConfidence: minConfidence === 'auto' ? (catalogModel(source)?.minConfidence ?? MIN_CONFIDENCE) : minConfidence,
      sampling: { temperature, seed },
    },
    {
      namesOf: (path) => ({ repository: workspace.repositoryOf(path), file: workspace.nameOf(path) }),
      isExcluded: (path) => isExcluded(path, workspace.rootOf(path)),
      chunksFor: (...query) => related.chunksFor(...query),
      names: related.names,
    },
  );
}
