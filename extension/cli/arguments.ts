import { statSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DRAFTER_NAMES, type Options, optionsSchema } from '../engine/options';
import { InputError } from '../errors';
import { expandPath } from '../store/home';

const CONTEXT_TOKENS = 1024;

export type Flags = Record<string, unknown> & { workspace?: string };

export function numberBetween(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}.`);
  };
}

export const wholeNumber = numberBetween(1);

/** For a flag that may be repeated. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A number where the text is one. The options' schema judges the rest. */
function numeric(text: string): number | string {
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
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

function drafterList(text: string): string | string[] {
  return text === 'auto' ? text : text === 'none' ? [] : listOf(DRAFTER_NAMES)(text);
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
    .addOption(
      new Option('--kernels <name>', "Foredraft's own operators where they run (default), or ONNX Runtime's").choices([
        'auto',
        'stock',
      ]),
    )
    .option('--threads <count>', 'default: the physical cores, less one if there are more than two', numeric)
    .option(
      '--memory-limit <MB>',
      'for weights, caches and index; a model that is larger is read from the disk',
      numeric,
    );
}

/** For a command that puts code through a model. */
export function addSourceFlags(command: Command): Command {
  return addModelFlags(command.option('--model <name>', 'auto (default), a preset, a hub id or a folder')).option(
    '--exclude <glob>',
    'leave files out; may be repeated',
    collect,
  );
}

export function addEngineFlags(command: Command): Command {
  return addSourceFlags(command)
    .option('--drafters <list>', `auto (default), none, or a list of ${DRAFTER_NAMES.join(',')}`, drafterList)
    .option('--draft-length <count>', 'auto (default), or a chain of this length with the controller off', numeric)
    .option('--draft-branches', 'verify side branches on the stock operators too, where rounding may change the output')
    .option('--no-draft-branches', 'draft chains only')
    .option('--datastore <file>', 'for the datastore drafter (default: the one in the store)')
    .option('--workspace <folder>', 'a folder, for context and drafts')
    .option('--context-tokens <count>', `the window of complete (default: ${CONTEXT_TOKENS})`, numeric)
    .option('--no-related-code', 'put no passages of other files into the prompt')
    .option('--device <name>', 'cpu (default) or webgpu')
    .option('--template <name>', 'for infilling models: anchored (default) or standard')
    .option('--max-lines <count>', 'the longest suggestion (default: 12)', numeric)
    .option('--min-confidence <share>', 'hide automatic suggestions that are less likely than this', numeric)
    .option('--temperature <number>', 'default: 0, which is greedy', numeric)
    .option('--seed <number>', 'makes sampled text the same whatever the drafters', numeric);
}

export function optionsFrom(flags: Flags): Options {
  const result = optionsSchema.safeParse({ contextTokens: CONTEXT_TOKENS, ...flags, memoryLimitMB: flags.memoryLimit });
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const name = path[0] === 'memoryLimitMB' ? 'memoryLimit' : String(path[0]);
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw new InputError(`--${flag} ${String(flags[name])}: ${message}`);
}

export function existingFolder(name: string): string {
  const folder = expandPath(name);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${name} is not a folder.`);
  return folder;
}
