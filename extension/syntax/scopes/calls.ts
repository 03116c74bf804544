// Reads a file's parameter lists and calls.
import { childrenOf } from '../modules/module-system';
import type { Reading } from './definitions';
import { type Call, within } from './model';

export function readParameters({ file, captures, scopes, names }: Reading): void {
  const [optional, variadic, named] = (['optional', 'variadic', 'keyword.only'] as const).map((name) =>
    captures.idsOf(name),
  );
  for (const parameter of captures.sorted('parameter')) {
    const { start, end, node } = parameter;
    const defined = within(names.all, parameter).filter(({ definition }) => definition?.kind === 'parameter');
    const name = /^[{(]/.test(file.text[start]) || defined.length > 1 ? undefined : (defined[0] ?? names.at(parameter));
    const { parameters } = scopes.at(start);
    if (parameters.at(-1)?.start !== start)
      parameters.push({
        start,
        end,
        name,
        isOptional: optional.has(node.id),
        isVariadic: variadic.has(node.id),
        isKeywordOnly: named.has(node.id),
      });
  }
}

export function readCalls({ file, captures, names }: Reading): Call[] {
  const [variadic, results] = [captures.idsOf('variadic'), captures.idsOf('results')];
  const keywords = new Map(names.all.filter(({ role }) => role === 'keyword').map((name) => [name.start, name]));
  const calls = new Map<number, Call>();
  for (const capture of ['callee', 'constructed'] as const)
    for (const [captured, { arguments: list }] of captures.each(capture)) {
      const callee = names.headOf(captured);
      if (callee) callee[capture === 'callee' ? 'isCalled' : 'isType'] = true;
      // In `make(a)(b)`, what takes `b` has no name.
      if (!callee || !list || file.text.slice(callee.end, list.start).includes('(')) continue;
      const call: Call = { start: list.start, end: list.end, callee, arguments: [] };
      for (const { id, startIndex: start, endIndex: end, isExtra } of childrenOf(list.node)) {
        const keyword = keywords.get(start);
        if (keyword) keyword.call = call;
        // A generator that is the only argument has the call's brackets as its own.
        const isVariadic = variadic.has(id) || !list.node.type.includes('argument');
        if (!isExtra)
          call.arguments.push({ start, end, keyword: keyword?.text, isVariadic, mayBeSeveral: results.has(id) });
      }
      // A block after the brackets is an argument too.
      if (!/^ ?\{/.test(file.text.slice(list.end, list.end + 2))) callee.argumentCount = call.arguments.length;
      calls.set(list.start, call);
    }
  return [...calls.values()].sort((a, b) => a.start - b.start);
}
