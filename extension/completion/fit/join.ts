import { languageOf } from '../../syntax/languages/list';
import { codeOf, literalAtEnd } from '../../syntax/lexer';
import { endsStatement, headsDefinition, opensLiteral } from '../../syntax/lines';
import { type Cursor, depthOf, headsNextLine, isBlank, statementAround } from '../cursor';
import { alignments } from './alignment';
import { breaksBrackets } from './balance';
import { scanBrackets } from '../../syntax/brackets';
import { type Insertion, reconcileClosers } from './closers';
import { closesTooMuch } from './statement';
import { errorsWith, linesWith, parsesWith, textAround } from './syntax-check';

const UNBALANCED = 'it would unbalance brackets or quotes';

export type Joint = { insertion: Insertion; parses: boolean } | { problem: string };

/** Whether no later line could make the last of `lines` right. One that opens a block, a call, a comment or a `?` is only unfinished. */
function isFinished(cursor: Cursor, lines: string): boolean {
  const last = lines.trimEnd().split('\n').at(-1)!;
  const { statementsEndWith: ending } = languageOf(cursor);
  const isEnded =
    ending === 'line' ? endsStatement(last) && !headsDefinition(last) : ending === 'semicolon' && last.endsWith(';');
  return isEnded && scanBrackets(lines, cursor).open.length === 0 && !/\/\*|\\$|(^|\s)\?\s[^:]*$/m.test(lines);
}

/** Only where the code around the line parses without it can the line be blamed. */
function addsSyntaxError(cursor: Cursor, insertion: Insertion): boolean {
  const lines = linesWith(cursor, insertion);
  return isFinished(cursor, lines) && (errorsWith(cursor, lines)?.here ?? 0) > 0 && errorsWith(cursor, '')?.here === 0;
}

/** For each kind of bracket, how many more the text that is parsed closes than it opens, with `lines` in place of the cursor's. */
function surplusClosers(cursor: Cursor, lines: string): number[] {
  const { before, after } = textAround(cursor);
  const code = codeOf(before + lines + after, cursor);
  return ['()', '[]', '{}'].map(([opener, closer]) => code.split(closer).length - code.split(opener).length);
}

/** Whether the line heads a block that is written already, and leaves an error in that or in the line that ends it. */
function misheadsBlock(cursor: Cursor, insertion: Insertion): boolean {
  if (!headsNextLine(cursor)) return false;
  const end = cursor.below.findIndex((line) => !isBlank(line) && depthOf(line) <= depthOf(cursor.lineBefore));
  return (errorsWith(cursor, linesWith(cursor, insertion), end < 0 ? Infinity : end + 1)?.here ?? 0) > 0;
}

/**
 * Whether the file would parse no more for the brackets that the insertion opens, or fails to open for closers that wait below.
 * A block may be left open, since that is how people write one.
 */
function missesBrackets(cursor: Cursor, insertion: Insertion): boolean {
  const lines = linesWith(cursor, insertion);
  const hasErrors = (tried: string): boolean =>
    Object.values(errorsWith(cursor, tried) ?? {}).some((count) => count !== 0);
  if (!hasErrors(lines)) return false;
  if (!hasErrors('')) return opensLiteral(lines) || (insertion.text.includes('\n') && !lines.endsWith('{'));
  const [waiting, left] = ['', lines].map((tried) => surplusClosers(cursor, tried));
  if (!waiting.some((count) => count > 0) || waiting.some((count) => count < 0)) return false;
  return left.some((count) => count !== 0);
}

function leavesStringOpen(cursor: Cursor, { text }: Insertion): boolean {
  if (!/"""|'''|`/.test(text) || !isBlank(cursor.lineAfter)) return false;
  const { before } = statementAround(cursor);
  return literalAtEnd(`${before}${text}\n`, cursor) === 'string' && literalAtEnd(before, cursor) !== 'string';
}

function problemOf(cursor: Cursor, insertion: Insertion): string | undefined {
  if (languageOf(cursor).isProse) return undefined;
  if (breaksBrackets(cursor, insertion) || closesTooMuch(cursor, insertion) || leavesStringOpen(cursor, insertion))
    return UNBALANCED;
  // A grammar that fails further up, as at a macro or a template's tag, cannot be trusted with what spans lines.
  const isTrusted = errorsWith(cursor, linesWith(cursor, insertion))?.above === 0;
  return addsSyntaxError(cursor, insertion) ||
    (isTrusted && (missesBrackets(cursor, insertion) || misheadsBlock(cursor, insertion)))
    ? 'it would add a syntax error'
    : undefined;
}

/** Whether the insertion would leave the document as it is. */
export function addsNothing({ lineAfter }: Cursor, { text, replaced }: Insertion): boolean {
  return isBlank(text) || text === lineAfter.slice(0, replaced);
}

/** Joins a text that stops within a statement to the closers after the cursor. No grammar can judge that yet. */
export function joinUnfinished(cursor: Cursor, text: string): Joint {
  const insertion = reconcileClosers(cursor, text);
  return !languageOf(cursor).isProse && closesTooMuch(cursor, insertion)
    ? { problem: UNBALANCED }
    : { insertion, parses: false };
}

/** Joins a model's text to what follows the cursor: in the first way that parses, or else that the bracket scanner allows. */
export function joinText(cursor: Cursor, text: string): Joint {
  const { byGrammar, plain } = alignments(cursor, text);
  // A closer that waits below is an error with the insertion and without, so the grammar alone lets it pass.
  const strandsBlock = (insertion: Insertion): boolean =>
    headsNextLine(cursor) && (missesBrackets(cursor, insertion) || misheadsBlock(cursor, insertion));
  const parsed = byGrammar.find((insertion) => parsesWith(cursor, insertion) && !strandsBlock(insertion));
  if (parsed) return { insertion: parsed, parses: true };
  const problems = plain.map((insertion) =>
    addsNothing(cursor, insertion) ? undefined : problemOf(cursor, insertion),
  );
  const insertion = plain.find((_, index) => !problems[index]);
  return insertion
    ? { insertion, parses: false }
    : { problem: problems[0] ?? 'it does not join the code after the cursor' };
}
