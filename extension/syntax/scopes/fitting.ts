// Which of several definitions of one name a use can mean.
import type { Definition, Name } from './model';

/** Whether a call fits a function, or another function has as many parameters. */
function takesArgumentsOf({ definition, argumentCount }: Name, { kind, body }: Definition): boolean {
  if (kind !== 'function' || !body) return true;
  const { parameters } = body;
  if (definition?.kind === 'function') return definition.body?.parameters.length === parameters.length;
  const required = parameters.filter(({ isOptional, isVariadic }) => !isOptional && !isVariadic).length;
  const most = parameters.some(({ isVariadic }) => isVariadic) ? Infinity : parameters.length;
  return argumentCount === undefined || (required <= argumentCount && argumentCount <= most);
}

/** Which of several overloads a use means depends on the types of its arguments. */
export function isAmbiguous(use: Name | undefined, definitions: readonly Definition[]): boolean {
  const functions = definitions.filter(({ kind, scope }) => kind === 'function' && scope.file.rules.overloads);
  return functions.length > 1 && !use?.definition;
}

/** The definitions that can be meant where the name stands, in a language that keeps types, functions and variables apart. */
export function fitting(all: Definition[], name: Name | undefined, areMembers: boolean): Definition[] {
  if (!name) return all;
  if (name.isType)
    return all.filter((candidate) => ['class', 'import'].includes(candidate.kind) || candidate.name.isType);
  const { separatesFunctions, overloads } = name.scope.file.rules;
  const definitions = overloads ? all.filter((candidate) => takesArgumentsOf(name, candidate)) : all;
  if (!separatesFunctions || (separatesFunctions === 'members' && !areMembers)) return definitions;
  const wantsFunction = name.isCalled === true || name.definition?.kind === 'function';
  const alike = definitions.filter(({ kind }) => kind === 'import' || (kind === 'function') === wantsFunction);
  return alike.length > 0 || name.definition || separatesFunctions === 'everywhere' ? alike : definitions;
}
