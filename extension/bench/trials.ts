// One suggestion, judged against what the author wrote.
import type { Cursor } from '../completion/cursor';
import { errorsWith, linesWith } from '../completion/fit/syntax-check';
import type { Outcome } from '../completion/outcome';
import { loadGrammar } from '../syntax/grammars';
import { withLineFeeds } from '../documents/text';
import type { Case } from './cases';

export interface Trial {
  /** The rest of the line that the suggestion leaves. Undefined if nothing was shown. */
  line: string | undefined;
  truth: string;
  /** The file parses with the author's text, and not with the suggestion, which is not the start of that text. */
  addsError?: boolean;
  /** At a first use: its definition is in the prompt, the suggestion starts with its name, and has one that does not exist. */
  isDefined?: boolean;
  isNamed?: boolean;
  isInvented?: boolean;
}

function parses(cursor: Cursor, lines: string): boolean {
  const errors = errorsWith(cursor, lines);
  return errors?.here === 0 && errors.elsewhere === 0;
}

export async function trialOf({ cursor, truth }: Case, outcome: Outcome): Promise<Trial> {
  const trial = { line: undefined, truth: (truth + cursor.lineAfter).trim() };
  if (outcome.outcome !== 'suggested') return trial;
  await loadGrammar(cursor);
  const insertion = { text: withLineFeeds(outcome.insertText), replaced: outcome.replace.after };
  return {
    ...trial,
    line: (insertion.text.split('\n')[0] + cursor.lineAfter.slice(insertion.replaced)).trim(),
    addsError:
      !truth.startsWith(insertion.text) &&
      parses(cursor, cursor.lineBefore + truth + cursor.lineAfter) &&
      !parses(cursor, linesWith(cursor, insertion)),
  };
}
