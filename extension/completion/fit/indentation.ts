import { languageOf } from '../../syntax/languages/list';
import { type Cursor, depthOf, indentOf, isBlank } from '../cursor';
import { opensBlock } from '../../syntax/lines';

/** Lines looked at for the file's habit. */
const NEARBY_LINES = 100;

/** Models repeat the indentation that the editor has just typed. It stays where the cursor is not deep enough yet. */
export function dropDoubledIndent(cursor: Cursor, text: string): string {
  const { lineBefore } = cursor;
  const extra = indentOf(text);
  if (!lineBefore || !isBlank(lineBefore) || depthOf(extra) < depthOf(lineBefore)) return text;
  const previous = cursor.above.findLast((line) => !isBlank(line)) ?? '';
  const isDeepEnough = depthOf(lineBefore) >= depthOf(previous) + Number(opensBlock(previous));
  if (!isDeepEnough) return text;
  const dropped = depthOf(extra) === depthOf(lineBefore) ? extra.length : lineBefore.length;
  const [first, ...rest] = text.split('\n');
  // The later lines either follow the first at its doubled depth, or are where they belong.
  const depth = depthOf(lineBefore + first);
  const follow = depthOf(rest.find((line) => !isBlank(line)) ?? '') >= depth + Number(opensBlock(first));
  return [
    first.slice(dropped),
    ...rest.map((line) => (follow && depthOf(line) >= depth ? line.slice(dropped) : line)),
  ].join('\n');
}

/** Gives the lines of a suggestion tabs or spaces, as the file has them. */
export function matchIndentStyle(cursor: Cursor, text: string): string {
  if (languageOf(cursor).hasSignificantTabs) return text;
  const nearby = [...cursor.above.slice(-NEARBY_LINES), cursor.lineBefore, ...cursor.below.slice(0, NEARBY_LINES)];
  const indents = nearby.map(indentOf).filter((indent) => indent.length > 0 && indent !== ' ');
  const tabbed = indents.filter((indent) => indent.startsWith('\t')).length;
  if (indents.length === 0) return text;
  const starts = isBlank(cursor.lineBefore) ? /^[ \t]+/gm : /(?<=\n)[ \t]+/g;
  if (tabbed * 2 > indents.length) {
    const runs = [...text.matchAll(starts)].map(([indent]) => (indent.startsWith('\t') ? 0 : indent.length));
    const unit = runs.every((run) => run % 4 !== 2) ? 4 : 2;
    return text.replace(starts, (indent) =>
      indent.replace(/^ +/, (run) => '\t'.repeat(run.length / unit) + ' '.repeat(run.length % unit)),
    );
  }
  if (tabbed > 0) return text;
  const unit = ' '.repeat(Math.min(...indents.map((indent) => indent.length)));
  return text.replace(starts, (indent) => indent.replaceAll('\t', unit));
}
