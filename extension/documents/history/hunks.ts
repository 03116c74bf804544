// Changes of whole lines.

/** `now` stands in the place of `old`, from the line with this number on. Lines count from 0 and have no ends. */
export interface Hunk {
  line: number;
  old: readonly string[];
  now: readonly string[];
}

export interface FileHunk extends Hunk {
  path: string;
}

export interface SourceFile {
  path: string;
  languageId?: string;
  lines: readonly string[];
}

export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
}

/** Without the lines at its two ends that stay as they are. */
export function trimmed<H extends Hunk>(hunk: H): H {
  const { line, old, now } = hunk;
  const most = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === now[head]) head++;
  while (tail < most - head && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return {
    ...hunk,
    line: line + head,
    old: old.slice(head, old.length - tail),
    now: now.slice(head, now.length - tail),
  };
}

export function applied(lines: readonly string[], { line, old, now }: Hunk): string[] {
  return [...lines.slice(0, line), ...now, ...lines.slice(line + old.length)];
}

export function changesOnlySpaces({ old, now }: Pick<Hunk, 'old' | 'now'>): boolean {
  return old.join('').replace(/\s/g, '') === now.join('').replace(/\s/g, '');
}
