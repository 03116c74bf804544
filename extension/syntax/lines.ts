// What one line looks like, in any language. It serves text that does not parse yet, such as a model's unfinished output.

const OPENS_BLOCK = /([:{[(]|=>|->|\b(do|then|else|begin)|<[a-z][^<>]*(?<!\/)>)\s*$/i;
const LEADS_BLOCK =
  /^\s*(\}\s*)?(if|else|elsif|elif|unless|for|foreach|while|until|case|when|def|class|module|function|try|catch)\b/;

export function isComment(line: string): boolean {
  return /^\s*(#|\/\/|\/?\*|--)/.test(line);
}

export function opensBlock(line: string): boolean {
  return OPENS_BLOCK.test(line) && !isComment(line);
}

/** Whether it ends by opening a call, a list or an object, and not a block. */
export function opensLiteral(line: string): boolean {
  return /([([]|(\w|[([=,:]\s*)\{)\s*$/.test(line) && !LEADS_BLOCK.test(line);
}

/** Whether it could be a whole statement in a language whose statements end with their line. */
export function endsStatement(line: string): boolean {
  return /[\w)\]"';]$/.test(line) && !LEADS_BLOCK.test(line);
}

export function startsWithCloser(line: string): boolean {
  return /^\s*([)\]}]|<(\/|$)|(end|fi|done)\b)/.test(line);
}

/** Whether a line that is still being written could turn out to be a closing word. */
export function mayBecomeCloser(line: string): boolean {
  return /^\s*(en?|f|d|don?)$/.test(line);
}

/** Whether it holds nothing but the end of a block. */
export function closesBlock(line: string): boolean {
  return /^\s*([)\]}]+[;,]?|end|fi|done|<\/[\w.-]+>)\s*$/.test(line);
}

/** Whether it is an annotation or starts a documentation comment, as each of several definitions may have. */
export function headsDefinition(line: string): boolean {
  return /^\s*(@|#\[|\[\w.*\]$|\/\*\*$)/.test(line);
}

/** Whether it starts with a call that people add for debugging and then remove. */
export function isDebugging(line: string): boolean {
  return /^\s*(print(ln|f)?!?|dbg!|console\.\w+|debugger|breakpoint|fmt\.Print\w*|System\.out\.\w+)\b/.test(line);
}

/** Whether the text holds nothing but what editors type ahead of the cursor, and what ends a statement. */
export function isOnlyClosers(text: string): boolean {
  return /^[\s)\]}>"'`;,:]*(\{\s*)?$/.test(text);
}

/** Whether it starts something at the top level. A comment, a label or a directive may stand at column 0 within a block. */
export function startsTopLevel(line: string, previous = ''): boolean {
  return /^@?\w(?!\w*:\s*$)/.test(line) && previous.trim() === '';
}

/** The rest of a line, past the closers that an editor adds and takes away as the user types. */
export function afterClosers(text: string): string {
  return text.replace(/^[\s)\]}>"'`;,:]+/, '');
}

/** What editors close for the user, beside brackets and quotes: tags and comments. */
export const LONG_CLOSER = /<\/[\w.:-]*>|\/>|\*\/|-->/g;

/** Whether the rest of a line is only what an editor types ahead of the cursor. */
export function isAutoClosed(lineAfter: string): boolean {
  return isOnlyClosers(lineAfter.replace(LONG_CLOSER, ''));
}

const EMPTY_PAIR =
  /,\s+▌\s*[)\]}]|\(\s*▌\s*\)|\[\s*▌\s*\]|\{\s*▌\s*\}|(?<![\w\\])[a-z]{0,2}(["'`])▌\1|<\w[^<>]*(?<!\/)>\s*▌\s*<\//;

/** Whether an empty pair of brackets, quotes or tags, or a list's empty last place, lies between the two parts of a line. */
export function isEmptyPair(before: string, after: string): boolean {
  return EMPTY_PAIR.test(`${before.slice(-200)}▌${after.slice(0, 20)}`);
}

/** The lines of a wrapped statement as one line, without the comma that wrapping puts before a closer. */
export function unwrapped(lines: readonly string[]): string {
  const text = lines.map((line, index) => (index > 0 ? line.trim() : line.trimEnd())).join('\n');
  return text.replace(/([([])\n|,?\n(?=[)\]])/g, '$1').replace(/,\n(?=\})|\n/g, ' ');
}
