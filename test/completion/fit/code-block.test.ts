import { expect, test } from 'vitest';
import { accept, at, completerOn, scriptedGenerator } from '../../support/scripted';

test.each([
  ['Run:\n\n```python\nx = a + ▌ == 2\n```\n', 'b == 2', 'x = a + b == 2'],
  ['- Run:\n\n  ~~~js\n  const x = a + ▌ * 2;\n  ~~~\n', 'b * 2;', 'const x = a + b * 2;'],
  ['```python\nx = ▌\n```\n', 'f(1]', 'filtered'],
  ['```python\nx = 1\n```\n\nx = ▌\n', 'f(1]', 'x = f(1]'],
  ['```python\nx = 1\n```\n\nx = a + ▌ * 2\n', 'b * 2', 'mid-line'],
  ['````text\n```python\nx = a + ▌ * 2\n````\n', 'b * 2', 'mid-line'],
])("in Markdown's %j, code has its own grammar and prose none", async (document, text, expected) => {
  const outcome = await completerOn(scriptedGenerator(`${text}\n`)).complete(at(document, 'a.md'), 'automatic');
  expect(accept(document, outcome)).toContain(expected);
});
