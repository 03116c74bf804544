import { type Cursor, depthOf, isBlank, nextCode } from '../cursor';
import type { TextResult } from '../generator';
import { scanBrackets } from '../../syntax/brackets';
import { opensBlock } from './extent';
import { ENDS_STATEMENT, LEADS_BLOCK } from './join';
import { suggestionFrom } from './suggestion';

/** Whether the line would leave the one below it indented under nothing. */
function strandsNextLine(cursor: Cursor, text: string): boolean {
  const { lineBefore, lineAfter } = cursor;
  const line = (lineBefore + text).trimEnd();
  const next = nextCode(cursor) ?? '';
  if (!isBlank(lineAfter) || isBlank(text) || line.includes('\n')) return false;
  if (depthOf(next) <= depthOf(line) || !/^\s*\w/.test(next) || !/^\s*\w/.test(line)) return false;
  return (
    ENDS_STATEMENT.test(line) &&
    !opensBlock(line) &&
    !LEADS_BLOCK.test(line) &&
    scanBrackets(line, cursor).open.length === 0
  );
}

/** Whether the code around the cursor rules the text out. A model that cannot infill has not seen what follows. */
export function isMisfit(cursor: Cursor, text: string): boolean {
  return suggestionFrom(cursor, text).outcome === 'filtered' || strandsNextLine(cursor, text);
}

/** The output up to the token that the model was least sure of, which is where another try should part from it. */
export function weakestStart({ tokens, trace }: Pick<TextResult, 'tokens' | 'trace'>): number[] {
  const chances = trace
    .flat()
    .flatMap(({ probability }) => probability ?? [])
    .slice(0, tokens.length);
  return tokens.slice(0, chances.indexOf(Math.min(...chances)) + 1);
}
