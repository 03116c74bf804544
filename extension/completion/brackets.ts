const CLOSER_OF: Record<string, string | undefined> = { '(': ')', '[': ']', '{': '}' };

export interface Closing {
  /** Offsets of the closer and of its opener, which is -1 if the text lacks it. */
  at: number;
  openedAt: number;
}

export interface BracketScan {
  /** Of brackets and quotes, in order. */
  closings: Closing[];
  /** Offsets of the brackets and the quote that are still open at the end. */
  open: number[];
  /** Whether a bracket was closed by another kind. */
  isCrossed: boolean;
}

/** A quote after a letter is an apostrophe, unless the letters are a string prefix such as Python's f or rb. */
function opensString(text: string, at: number): boolean {
  if (text[at] !== "'") return text[at] === '"' || text[at] === '`';
  const before = text.slice(Math.max(0, at - 3), at);
  const isLifetime = /[&<]$/.test(before) && /^'\w+[\s,>]/.test(text.slice(at, at + 24));
  return !isLifetime && (!/\w$/.test(before) || /(^|\W)[rbfuL]{1,2}$/.test(before));
}

/** Pairs brackets and quotes in a few lines of any language. Line comments are passed over, and a string ends with its line. */
export function scanBrackets(text: string): BracketScan {
  const scan: BracketScan = { closings: [], open: [], isCrossed: false };
  const { closings, open } = scan;
  let quote = '';
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (quote) {
      if (character === quote) closings.push({ at, openedAt: open.pop()! });
      else if (character === '\n' && quote !== '`') open.pop();
      else continue;
      quote = '';
    } else if (/^(#\s|\/\/)/.test(text.slice(at, at + 2)) && (at === 0 || /\s/.test(text[at - 1]))) {
      at = text.includes('\n', at) ? text.indexOf('\n', at) : text.length;
    } else if (opensString(text, at)) {
      quote = character;
      open.push(at);
    } else if (CLOSER_OF[character]) open.push(at);
    else if (')]}'.includes(character)) {
      const openedAt = open.pop() ?? -1;
      if (openedAt >= 0 && CLOSER_OF[text[openedAt]] !== character) scan.isCrossed = true;
      closings.push({ at, openedAt });
    }
  }
  return scan;
}
