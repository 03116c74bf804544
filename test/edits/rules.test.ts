import { expect, test } from 'vitest';
import { examplesIn } from '../../extension/edits/history/examples';
import { sumOf } from '../../extension/edits/ranking/score';
import { rewritesOf } from '../../extension/edits/sources/repeat/rules';

function textsFor(old, now, line, likeness = /./) {
  const [example] = examplesIn([{ path: 'a.py', line: 0, oldLines: [old], newLines: [now] }]);
  return rewritesOf(line, example)
    .filter((rewrite) => likeness.test(rewrite.likeness))
    .map(({ text }) => text);
}

test.each([
  ['a: Optional[int] = 1', 'a: int | None = 1', '  b: Optional[Dict[str, int]],', '  b: Dict[str, int] | None,'],
  ['x = Union[A, B]', 'x = A | B', 'def f(y: Union[str, List[int]]):', 'def f(y: str | List[int]):'],
  ['assertEqual(got, want)', 'assert got == want', 'assertEqual(f(a, b), "x, y")', 'assert f(a, b) == "x, y"'],
  ['if (list.indexOf(a) !== -1) {', 'if (list.includes(a)) {', 'ok = b.indexOf(c.d) !== -1;', 'ok = b.includes(c.d);'],
  ['return value', 'return str(value)', '    return other.name', '    return str(other.name)'],
])('a change around what stays, from %j to %j, is made around other parts', (old, now, line, expected) => {
  expect(textsFor(old, now, line)).toContain(expected);
});

test.each([
  ['@route(A)', '@route(A)  # noqa', '  @route(B, c)', '  @route(B, c)  # noqa'],
  ['def start(a):', 'def start(a, stream):', 'async def stop(b, c):', 'async def stop(b, c, stream):'],
  ['super(A, self).open(x)', 'super().open(x)', 'super(B, self).close()', 'super().close()'],
  ['if is_text(to):', 'if is_text(to) and to.value:', 'if is_text(a.b):', 'if is_text(a.b) and a.b.value:'],
  ['_, file, _ := at(0)', 'pc, file, _ := at(0)', '_, file, _ = at(1)', 'pc, file, _ = at(1)'],
])('an analogy carries the change from %j to %j over to a line of the same shape', (old, now, line, expected) => {
  expect(textsFor(old, now, line, /analogy/)).toEqual([expected]);
});

test.each([
  ['a line that has the new end already', 'f(a)', 'f(a)  # noqa', 'g(b)  # noqa'],
  ['a line that is wrapped already', 'return value', 'return str(value)', 'return str(other)'],
  ['a bracket that would stay open', 'a: Optional[int] = 1', 'a: int | None = 1', 'b: Optional['],
])('no rule rewrites %s', (_, old, now, line) => {
  expect(textsFor(old, now, line)).toEqual([]);
});

test('trees are summed, with a threshold on the lower side', () => {
  const trees = [0.5, ['age', 1, ['votes', 0.5, -1, 2], -3]];
  expect(
    [
      { age: 1, votes: 1 },
      { age: 2, votes: 1 },
      { age: 0, votes: 0 },
    ].map((features) => sumOf(trees, features)),
  ).toEqual([2.5, -2.5, -0.5]);
});
