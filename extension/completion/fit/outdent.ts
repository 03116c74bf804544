// A line such as `else:` stands further out than the editor has indented the cursor.
import { languageOf } from '../../syntax/languages/list';
import { type Cursor, depthOf, indentOf, isBlank, nextCode } from '../cursor';

/** Whether the cursor is on a new line at the end of a block that such a line may follow. */
export function mayOutdent(cursor: Cursor): boolean {
  const { above, lineBefore, lineAfter } = cursor;
  const { outdents, leadsToOutdent } = languageOf(cursor);
  if (!outdents || !lineBefore || !isBlank(lineBefore + lineAfter)) return false;
  const depth = depthOf(lineBefore);
  const opener = above.findLast((line) => !isBlank(line) && depthOf(line) < depth) ?? '';
  const next = nextCode(cursor) ?? '';
  const isClosedBelow = depthOf(next) === depthOf(opener) && outdents.test(next.trim());
  const endsBlock = depthOf(above.at(-1) ?? '') === depth && depthOf(next) < depth && !isClosedBelow;
  return endsBlock && (leadsToOutdent?.test(opener) ?? true);
}

/** Whether a line that is written from column 0 has ended, or has shown that it stays in the block. */
export function isDecided({ lineBefore }: Cursor, text: string): boolean {
  return text.includes('\n') || depthOf(indentOf(text)) >= depthOf(lineBefore);
}

/** The first line of the text, if it is one that outdents. */
export function outdentedLine(cursor: Cursor, text: string): { indent: string; text: string } | undefined {
  const [line] = text.split('\n');
  const isOutdented = depthOf(line) < depthOf(cursor.lineBefore) && languageOf(cursor).outdents!.test(line.trim());
  return isOutdented ? { indent: indentOf(line), text: line.trim() } : undefined;
}
