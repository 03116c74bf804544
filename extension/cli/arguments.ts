import { statSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { InputError } from '../errors';
import { expandPath } from '../store/home';

export type Flags = Record<string, unknown> & { workspace?: string };

export function numberBetween(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}.`);
  };
}

export const wholeNumber = numberBetween(1);

/** Collects the values of a flag that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Parses names with commas between them, which must be among `known` if that is given. */
export function listOf(known?: readonly string[]): (text: string) => string[] {
  return (text) => {
    const names = text.split(',').map((name) => name.trim());
    const unknown = known && names.find((name) => !known.includes(name));
    if (unknown !== undefined) throw new InvalidArgumentError(`"${unknown}" is not one of ${known!.join(', ')}.`);
    return names;
  };
}

export function existingFolder(name: string): string {
  const folder = expandPath(name);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${name} is not a folder.`);
  return folder;
}
