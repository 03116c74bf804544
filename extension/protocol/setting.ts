// The editor compiles this at every start, so it takes Zod's small build.
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';

z.config(english());

/** One setting. The editor's contribution, the engine's option, the flag and the manual's row all come from it. */
export interface Setting {
  section: 'Suggestions' | 'Models' | 'Speculation' | 'Resources' | 'Server';
  /** The setting's type, limits and default. */
  schema: z.ZodMiniType;
  /** Markdown. The settings editor, `--help` and the manual show it. */
  description: string;
  /** A page of the manual that says more. */
  manual?: string;
  /** The client acts on it, and the engine is never told of it. */
  isClientOnly?: boolean;
  /** The setting names a model, a path, an address or a resource, so a repository cannot set it, and a remote machine may have to ask. */
  isGuarded?: boolean;
  /** What a change takes. Without this, the running engine takes it up. */
  onChange?: 'reload' | 'reconnect';
  flag?: Flag;
  /** Keywords for the editor's JSON schema, over those that `schema` gives. */
  jsonSchema?: object;
}

export interface Flag {
  /** The commands that have it: `install` is all that load or pull a model, `corpus` those that also take code, `engine` those that generate, `suggest` those that can use a server. */
  commands: 'install' | 'corpus' | 'engine' | 'suggest';
  /** What `--help` calls its value. A flag without one is a switch. */
  value?: string;
  /** The flag's name, where it is not the setting's with hyphens. */
  name?: string;
  /** The flag's default, where it differs from the editor's. */
  default?: number | string;
  /** The flag's value is `auto`, `none`, or some of these names with commas between them. */
  listOf?: readonly string[];
  /** The flag may be given several times, and makes a list. */
  isRepeated?: boolean;
}

export function flagNameOf(key: string, flag: Flag): string {
  return flag.name ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export const trimmed = z.string().check(z.trim());

export function within(least: number, most: number, number = z.number()): z.ZodMiniNumber<number> {
  return number.check(z.gte(least), z.lte(most));
}

/** The first is the default. */
export function oneOf<const T extends string>(...choices: [T, ...T[]]): z.ZodMiniType<T> {
  return z._default(z.literal(choices), choices[0] as never);
}

export function autoOr<T>(schema: z.ZodMiniType<T>, expected: string): z.ZodMiniType<T | 'auto'> {
  return z._default(z.union([z.literal('auto'), schema], `expected "auto" or ${expected}`), 'auto');
}

export function autoOrWhole(least: number, most: number): z.ZodMiniType<number | 'auto'> {
  return autoOr(within(least, most, z.int()), `a whole number from ${least} to ${most}`);
}
