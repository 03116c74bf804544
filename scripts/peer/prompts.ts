import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { casesIn, CODE_FILES } from '../../extension/bench/cases';
import { HIDDEN_LINES } from '../../extension/bench/suite';
import { Workspace } from '../../extension/documents/workspace/workspace';

/** About 400 tokens. */
export const PROMPT_CHARACTERS = 1400;

/**
 * Copies `folders` into `workspace`, and gives the text above `count` cursors in each. The lines to be predicted are
 * taken out of the copy. llama.cpp does not heal tokens, so a prompt ends where a token does: at the end of a line.
 */
export function promptsIn(
  folders: readonly string[],
  count: number,
  workspace: string,
  characters = PROMPT_CHARACTERS,
): string[] {
  return folders.flatMap((folder, index) => {
    const copy = join(workspace, String(index));
    cpSync(folder, copy, { recursive: true });
    const files = new Workspace();
    files.setFolders([copy], []);
    return casesIn(files, copy, { count, extensions: CODE_FILES, hiddenLines: HIDDEN_LINES }).map(({ cursor }) => {
      const lines = readFileSync(cursor.path, 'utf8').split('\n');
      writeFileSync(cursor.path, lines.fill('', cursor.line, cursor.line + HIDDEN_LINES).join('\n'));
      const text = cursor.above.join('\n').trimEnd();
      return text.slice(text.indexOf('\n', text.length - characters) + 1);
    });
  });
}
