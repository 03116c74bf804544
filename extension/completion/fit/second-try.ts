import { type Cursor, depthOf, isBlank, nextCode } from '../cursor';
import type { TextResult } from '../generator';
import { scanBrackets } from '../../syntax/brackets';
import { endsStatement, opensBlock } from '../../syntax/lines';
import { suggestionFrom } from './suggestion';

/** Whether the line would leave the one below it indented under nothing. */
function strandsNextLine(cursor: Cursor, text: string): boolean {
  const { lineBefore, lineAfter } = cursor;
  const line = (lineBefore + text).trimEnd();
  const next = nextCode(cursor) ?? '';
  if (!isBlank(lineAfter) || isBlank(text) || line.includes('\n')) return false;
  if (depthOf(next) <= depthOf(line) || !/^\s*\w/.test(next) || !/^\s*\w/.test(line)) return false;
  return endsStatement(line) && !opensBlock(line) && scanBrackets(line, cursor).open.length === 0;
}

/** Whether the code around the cursor rules the text out. A model that cannot infill has not seen what follows. */
export function isMisfit(cursor: Cursor, text: string): boolean {
  return suggestionFrom(cursor, { text }).outcome === 'filtered' || strandsNextLine(cursor, text);
}

/** The output up to the token that the model was least sure of, which is where another try should part from it. */
export function weakestStart({ tokens }: Pick<TextResult, 'tokens'>): number[] {
  const probabilities = tokens.map(({ probability }) => probability);
  return tokens.slice(0, probabilities.indexOf(Math.min(...probabilities)) + 1).flatMap(({ id }) => id ?? []);
}
