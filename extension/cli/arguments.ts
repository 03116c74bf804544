import { statSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DRAFTER_NAMES, type Options, optionsSchema } from '../engine/options';
import { InputError } from '../errors';
import { expandPath } from '../store/home';

const CONTEXT_TOKENS = 1024;

export type Flags = Record<string, unknown> & { workspace?: string };

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1) throw new InvalidArgumentError('Expected a whole number from 1.');
  return Number(text);
}

/** A number where the text is one. The options' schema judges the rest. */
function numeric(text: string): number | string {
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
}

function drafterList(text: string): string | string[] {
  if (text === 'auto') return text;
  const names = text === 'none' ? [] : text.split(',').map((name) => name.trim());
  const unknown = names.find((name) => !DRAFTER_NAMES.some((known) => known === name));
  if (unknown === undefined) return names;
  throw new InvalidArgumentError(
    `This release has no drafter "${unknown}". Use auto, none, or a list of ${DRAFTER_NAMES.join(', ')}.`,
  );
}

export function addModelFlags(command: Command): Command {
  const weights = ['auto', 'int4', 'int8', 'float32'];
  return command
    .option('--draft-model <name>', "a hub id, a folder or none (default: the preset's)")
    .addOption(
      new Option('--weights <type>', "the target's (default: int8 below a billion weights, else int4)").choices(
        weights,
      ),
    )
    .addOption(new Option('--draft-weights <type>', "the draft model's").choices(weights))
    .option('--threads <count>', 'default: the physical cores, less one if there are more than two', numeric);
}

export function addEngineFlags(command: Command): Command {
  return addModelFlags(command.option('--model <name>', 'auto (default), a preset, a hub id or a folder'))
    .option('--drafters <list>', `auto (default), none, or a list of ${DRAFTER_NAMES.join(',')}`, drafterList)
    .option('--draft-length <count>', 'auto (default), or a chain of this length with the controller off', numeric)
    .option('--draft-branches', 'also verify side branches; the output may then differ by rounding')
    .option('--workspace <folder>', 'a folder, for context and drafts')
    .option('--context-tokens <count>', `the window of complete (default: ${CONTEXT_TOKENS})`, numeric)
    .option('--exclude <glob>', 'leave files out; may be repeated', (glob, globs: string[] = []) => [...globs, glob])
    .option('--no-related-code', 'put no passages of other files into the prompt')
    .option('--device <name>', 'cpu (default) or webgpu')
    .option('--template <name>', 'for infilling models: anchored (default) or standard')
    .option('--max-lines <count>', 'the longest suggestion (default: 12)', numeric)
    .option('--min-confidence <share>', 'hide automatic suggestions that are less likely than this', numeric)
    .option('--temperature <number>', 'default: 0, which is greedy', numeric)
    .option('--seed <number>', 'makes sampled text the same whatever the drafters', numeric);
}

export function optionsFrom(flags: Flags): Options {
  const result = optionsSchema.safeParse({ contextTokens: CONTEXT_TOKENS, ...flags });
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const flag = String(path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new InputError(`--${flag} ${String(flags[String(path[0])])}: ${message}`);
}

export function existingFolder(name: string): string {
  const folder = expandPath(name);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${name} is not a folder.`);
  return folder;
}
