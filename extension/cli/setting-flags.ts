// The flags that stand for settings. They are made from the settings' schema, which also judges their values.
import { type Command, Option } from 'commander';
import * as z from 'zod';
import { InputError } from '../errors';
import { type Options, optionsSchema } from '../protocol/options';
import { type Flag, flagNameOf, type Setting } from '../protocol/setting';
import { SETTING_LIST } from '../protocol/settings';
import { collect, type Flags, listOf } from './arguments';

/** Each kind of command has the flags of those before it. */
const COMMAND_KINDS: Flag['commands'][] = ['install', 'corpus', 'engine', 'suggest'];

/** A flag's text as the setting's type. Text that is no such value stays as it is, for the schema to refuse. */
function valueOf(text: string, { schema, flag }: Setting): unknown {
  if (schema.safeParse(text).success) return text;
  if (flag?.listOf) return text === 'none' ? [] : listOf(flag.listOf)(text);
  return text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
}

export function flagsOf(key: string, setting: Setting, isEditor = false): Option[] {
  const { flag, schema, description } = setting;
  if (!flag) return [];
  const name = flagNameOf(key, flag);
  const { default: usual, enum: choices } = z.toJSONSchema(schema, { io: 'input' });
  const help = description.replace(/`|\*\*/g, '');
  if (!flag.value) {
    const off = new Option(`--no-${name}`, usual === true ? `Turn this off: ${help}` : `Turn --${name} off.`);
    return [...(usual === true ? [] : [new Option(`--${name}`, help)]), ...(usual === false ? [] : [off])];
  }
  if (flag.isRepeated)
    return [new Option(`--${name} <${flag.value}>`, `${help} It may be repeated.`).argParser(collect)];
  const option = new Option(`--${name} <${flag.value}>`, help);
  const shown = flag.default ?? usual;
  if (shown !== undefined && shown !== '' && !isEditor) option.default(shown);
  return [choices ? option.choices(choices.map(String)) : option.argParser((text) => valueOf(text, setting))];
}

/** A command that serves an editor has the editor's defaults, so its flags have none. */
export function addSettingFlags(command: Command, kind: Flag['commands'], isEditor = false): Command {
  for (const [key, setting] of SETTING_LIST) {
    if (!setting.flag || COMMAND_KINDS.indexOf(setting.flag.commands) > COMMAND_KINDS.indexOf(kind)) continue;
    for (const option of flagsOf(key, setting, isEditor)) command.addOption(option);
  }
  return command;
}

/** The settings that the flags give, by key. */
export function settingsFrom(flags: Flags): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const [key, { flag, schema }] of SETTING_LIST) {
    if (!flag) continue;
    const name = `--${flagNameOf(key, flag)}`;
    values[key] = flags[new Option(name).attributeName()];
    const problem = schema.safeParse(values[key]).error?.issues[0].message;
    if (problem) throw new InputError(`${name} ${String(values[key])}: ${problem}`);
  }
  return values;
}

export function optionsFrom(flags: Flags): Options {
  const values = settingsFrom(flags);
  for (const [key, { flag }] of SETTING_LIST) values[key] ??= flag?.default;
  return optionsSchema.parse(values);
}
