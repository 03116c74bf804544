import { diffArrays } from 'diff';
import { type Hunk, trimmed } from './hunks';

/**
 * From the top down, each numbered as the ones before it leave the text. Texts that differ in more than `mostChanges` items
 * give one hunk, which bounds the time. The items may be lines or tokens.
 */
export function hunksBetween(oldLines: readonly string[], newLines: readonly string[], mostChanges: number): Hunk[] {
  const whole = trimmed({ line: 0, oldLines, newLines });
  const parts = diffArrays([...whole.oldLines], [...whole.newLines], { maxEditLength: mostChanges });
  if (!parts) return [whole];
  const hunks: Hunk[] = [];
  let { line } = whole;
  for (const [index, { value, added, removed }] of parts.entries()) {
    const goesOn = parts[index - 1]?.added || parts[index - 1]?.removed;
    if (added || removed) {
      const hunk = goesOn ? hunks.pop()! : { line, oldLines: [], newLines: [] };
      hunks.push({ ...hunk, [added ? 'newLines' : 'oldLines']: value });
    }
    if (!removed) line += value.length;
  }
  return hunks;
}
