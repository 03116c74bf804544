import { Completer } from '../completion/completer';
import type { TextGenerator } from '../completion/generator';
import type { RelatedCode } from '../completion/prompt/related';
import { globMatcher } from '../documents/globs';
import type { Options } from '../protocol/options';

/** What `auto` stands for. docs/performance.md has what other thresholds gave. */
const MIN_CONFIDENCE = 0.75;

/** The completion pipeline for a workspace, around a local model or a server's. */
export function completerFor(
  generator: TextGenerator,
  related: RelatedCode,
  options: Options,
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
      minConfidence: minConfidence === 'auto' ? MIN_CONFIDENCE : minConfidence,
      sampling: { temperature, seed },
    },
    {
      namesOf: (path) => ({ repository: workspace.repositoryOf(path), file: workspace.nameOf(path) }),
      isExcluded: (path) => isExcluded(path, workspace.rootOf(path)),
      chunksFor: (...query) => related.chunksFor(...query),
      isCurrent: (chunk) => related.isCurrent(chunk),
      names: related.names,
    },
  );
}
