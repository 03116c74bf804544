/** A part of a text, in UTF-16 units. A credential's holds no line end. */
export interface Span {
  start: number;
  end: number;
}

export function spanOf({ 0: text, index }: RegExpExecArray, offset = 0): Span {
  return { start: offset + index, end: offset + index + text.length };
}

/** In order, with those that overlap or touch joined. */
export function joined(spans: readonly Span[]): Span[] {
  const all: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = all.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else all.push({ start, end });
  }
  return all;
}
