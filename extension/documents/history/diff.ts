import { diffArrays } from 'diff';
import { type Hunk, trimmed } from './hunks';

/**
 * From the top down, each numbered as the ones before it leave the text. Texts that differ in more than `mostChanges` items
 * give one hunk, which bounds the time. The items may be lines or tokens.
 */
export function hunksBetween(old: readonly string[], now: readonly string[], mostChanges: number): Hunk[] {
  const whole = trimmed({ line: 0, old, now });
  const parts = diffArrays([...whole.old], [...whole.now], { maxEditLength: mostChanges });
  if (!parts) return [whole];
  const hunks: Hunk[] = [];
  let { line } = whole;
  for (const [index, { value, added, removed }] of parts.entries()) {
    const goesOn = parts[index - 1]?.added || parts[index - 1]?.removed;
    if (added || removed) {
      const hunk = goesOn ? hunks.pop()! : { line, old: [], now: [] };
      hunks.push({ ...hunk, [added ? 'now' : 'old']: value });
    }
    if (!removed) line += value.length;
  }
  return hunks;
}
