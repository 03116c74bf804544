import { basename } from 'node:path';
import type { NextEdit } from '../../protocol/messages';

function counted({ length }: readonly string[]): string {
  return length === 1 ? '1 line' : `${length} lines`;
}

/** An edit in words, for a screen reader: what it does where, and then its lines. */
export function inWords({ path, line, oldLines, newLines }: NextEdit): { headline: string; detail: string } {
  const place = `line ${line + 1} of ${basename(path)}`;
  const action =
    oldLines.length === 0
      ? `insert ${counted(newLines)} before ${place}`
      : `${newLines.length === 0 ? 'delete' : 'replace'} ${counted(oldLines)} at ${place}`;
  const sides = [
    oldLines.length > 0 ? ['Removed:', ...oldLines] : [],
    newLines.length > 0 ? ['Added:', ...newLines] : [],
  ];
  // Plain spaces at a line's start would collapse.
  const lines = sides
    .flat()
    .map((text) => text.replace(/^\s+/, (indent) => indent.replaceAll('\t', '    ').replaceAll(' ', '\u00a0')));
  return { headline: `Next edit: ${action}.`, detail: lines.join('\n') };
}
