// What the names around the cursor stand for, in a language that has scopes and no module system.
import { inSlices } from '../../documents/workspace/slices';
import type { Projects } from '../../documents/workspace/projects';
import { languageOf } from '../../syntax/languages/list';
import { type NameOutline, outlineOfName } from '../../syntax/scopes/outline';
import { Resolver } from '../../syntax/scopes/resolver';
import type { Cursor } from '../cursor';

/** How many of the names above the cursor are resolved, beside the imported ones. */
const MOST_NAMES = 64;

export type ScopedNames = ReadonlyMap<string, NameOutline>;

/** Undefined for other languages, and where `signal` ends it. The cursor's line is left out, since it seldom parses. */
export async function resolveNames(
  cursor: Cursor,
  projects: Projects,
  signal?: AbortSignal,
): Promise<ScopedNames | undefined> {
  const { scopes, modules } = languageOf(cursor);
  if (!scopes || modules) return undefined;
  const project = await projects.around({ ...cursor, lines: [...cursor.above, '', ...cursor.below] });
  const offset = cursor.above.join('\n').length;
  const above = project.at(cursor.path)?.names.filter(({ start }) => start < offset) ?? [];
  const latest = [...new Map(above.map((name) => [name.text, name])).values()].sort((a, b) => b.start - a.start);
  const imported = above.filter(({ definition }) => definition?.kind === 'import');
  const resolver = new Resolver(project);
  const outlines = new Map<string, NameOutline>();
  function* resolveAll(): Generator<void> {
    for (const name of [...imported.slice(-MOST_NAMES), ...latest.slice(0, MOST_NAMES)]) {
      const outline = outlineOfName(name, resolver);
      if (outline) outlines.set(name.text, outline);
      yield;
    }
  }
  await inSlices(resolveAll(), signal);
  return signal?.aborted ? undefined : outlines;
}
