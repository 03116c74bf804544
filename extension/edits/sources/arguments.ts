// What a call's arguments become when the function's parameters change.
import type { Call, Parameter, Range } from '../../syntax/scopes/model';

/** Both lists are without the parameter for `self`. */
export interface ParameterChange {
  before: readonly Parameter[];
  after: readonly Parameter[];
}

export function nameOf({ name }: Parameter): string {
  return name?.text ?? '*';
}

function positionalIn(parameters: readonly Parameter[]): readonly Parameter[] {
  const rest = parameters.findIndex(({ isVariadic, isKeywordOnly }) => isVariadic || isKeywordOnly);
  return rest < 0 ? parameters : parameters.slice(0, rest);
}

export function fits(call: Call, parameters: readonly Parameter[]): boolean {
  const [count, slots] = [call.arguments.filter(({ keyword }) => !keyword).length, positionalIn(parameters).length];
  const isGiven = (parameter: Parameter, index: number): boolean =>
    index < Math.min(count, slots) || call.arguments.some(({ keyword }) => keyword === nameOf(parameter));
  return (
    (count <= slots || slots < parameters.length) &&
    parameters.every((parameter, index) => parameter.isOptional || parameter.isVariadic || isGiven(parameter, index))
  );
}

/** The texts of the call's arguments under the new parameters. Undefined if it did not fit the old ones, or the text cannot tell. */
export function argumentsFor(
  call: Call,
  { before, after }: ParameterChange,
  textOf: (range: Range) => string,
): { texts: string[]; added: string[] } | undefined {
  const all = call.arguments.map((argument) => ({ ...argument, text: textOf(argument) }));
  const [positional, named] = [all.filter(({ keyword }) => !keyword), all.filter(({ keyword }) => keyword)];
  const slots = positionalIn(before).map(nameOf);
  const isNamed = (name: string): boolean => named.some(({ keyword }) => keyword === name);
  const values = new Map(positional.slice(0, slots.length).map(({ text }, index) => [slots[index], text]));
  const isGiven = (parameter: Parameter): boolean => values.has(nameOf(parameter)) || isNamed(nameOf(parameter));
  const isSpread = all.some(({ isVariadic, mayBeSeveral }) => isVariadic || (mayBeSeveral && before.length > 1));
  if (!fits(call, before) || isSpread || new Set(slots).size < slots.length) return undefined;

  const isNew = (parameter: Parameter): boolean => !before.some((old) => nameOf(old) === nameOf(parameter));
  // Where one name went and another came, the new one may stand for the old one's value.
  const isGone = (parameter: Parameter): boolean => !after.some((kept) => nameOf(kept) === nameOf(parameter));
  if (before.some(isGone) && after.some(isNew)) return undefined;
  const isMissing = (parameter: Parameter): boolean =>
    !parameter.isOptional && !parameter.isVariadic && !isGiven(parameter);
  const surplus = positional.slice(slots.length).map(({ text }) => text);
  const leading = positionalIn(after);
  const firstNamed = leading.findIndex((parameter) => isNamed(nameOf(parameter)));
  const free = firstNamed < 0 ? leading : leading.slice(0, firstNamed);
  const count =
    surplus.length > 0
      ? free.length
      : free.findLastIndex((parameter) => values.has(nameOf(parameter)) || isMissing(parameter)) + 1;
  const [byPosition, others] = [after.slice(0, count), after.slice(count)];
  const byKeyword = others.filter((parameter) => values.has(nameOf(parameter)) || isMissing(parameter));
  const { keywordMark } = call.callee.scope.file.rules;
  const added = [...byPosition, ...byKeyword].filter((parameter) => !values.has(nameOf(parameter)));
  if ((byKeyword.length > 0 && !keywordMark) || !added.every((parameter) => parameter.name && isNew(parameter)))
    return undefined;
  const valueOf = (parameter: Parameter): string => values.get(nameOf(parameter)) ?? nameOf(parameter);
  const isKept = ({ keyword }: { keyword?: string }): boolean =>
    after.some((parameter) => nameOf(parameter) === keyword) ||
    !before.some((parameter) => nameOf(parameter) === keyword);
  const texts = [
    ...byPosition.map(valueOf),
    ...surplus,
    ...named.filter(isKept).map(({ text }) => text),
    ...byKeyword.map((parameter) => nameOf(parameter) + keywordMark! + valueOf(parameter)),
  ];
  return { texts, added: added.map(nameOf) };
}

/** The call's brackets with these arguments, laid out as they are now. Undefined where a comment stands among them. */
export function laidOut(call: Call, texts: readonly string[], textOf: (range: Range) => string): string | undefined {
  const [list, { text }] = [call.arguments, call.callee.scope.file];
  const [start, end] = [list[0]?.start ?? call.start + 1, list.at(-1)?.end ?? call.end - 1];
  const gaps = list.slice(1).map((argument, index) => text.slice(list[index].end, argument.start));
  const [head, tail] = [text.slice(call.start, start), text.slice(end, call.end)];
  if (gaps.some((gap) => !/^\s*,\s*$/.test(gap)) || (list.length === 0 && text.slice(start, end).trim()))
    return undefined;
  if (texts.length === 0) return head.trimEnd() + tail.replace(/^[,\s]*/, '');
  const gapBefore = (argument: string, index: number): string =>
    gaps[list.findIndex((old) => textOf(old) === argument) - 1] ??
    gaps[index - 1] ??
    gaps.at(-1) ??
    `,${/\n[ \t]*$/.exec(head)?.[0] ?? ' '}`;
  return (
    head + texts.map((argument, index) => (index > 0 ? gapBefore(argument, index) : '') + argument).join('') + tail
  );
}
