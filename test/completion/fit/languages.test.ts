import { expect, test } from 'vitest';
import { accept, at, completerOn, scriptedGenerator } from '../../support/scripted';

async function afterTab(path, document, script) {
  return accept(document, await completerOn(scriptedGenerator(script)).complete(at(document, path), 'automatic'));
}

const FAR_COMMENT = `class A {\n  int a;\n\n// comment\n${'  int b;\n'.repeat(1300)}  void f() {\n    if ▌\n      g();\n    }\n  }\n}\n`;

test.each([
  ['no comma after the last item', 'a.json', '{\n  "k3": 3,\n  ▌\n}', '"k4": 4,', '"k4": 4'],
  ['a comma before another', 'a.json', '{\n  ▌\n  "k5": 5\n}', '"k4": 4,', '"k4": 4,'],
  ['no comma after the last item', 'a.sql', 'SELECT\n  a,\n  ▌\nFROM t', 'b,', 'b'],
  ['a quote that pairs with nothing', 'a.lisp', "(push 'a3 xs)\n(push ▌)", "'a4 xs)", "'a4 xs"],
  ['a bracket in a comment', 'a.lua', 'f(▌', 'a) -- see (1', 'a) -- see (1'],
  ['a bracket in a comment', 'a.clj', '(f ▌', 'a) ;; 1) first', 'a) ;; 1) first'],
  ['a pair in prose', 'a.md', '- **Step 3**\n- **▌**', 'Step 4**', 'Step 4'],
  ['a pair in prose', 'a.tex', 'Let $▌$ be given.', 'x = 1$ be', 'x = 1'],
  ['a gap before more code', 'a.js', 'const s4 = f(a, ▌).trim();', '4).trim();', '4'],
  [
    'an annotation that the next method has too',
    'A.java',
    'class A {\n  @Over▌\n\n  @Override\n  void on5() {}\n}',
    'ride',
    'ride',
  ],
  ['a wrapped call', 'a.py', 'r3 = make(\n    3,\n)\nr4 = ▌\n', 'make(\n    4,\n)\nr5 = 1', 'make(\n    4,\n)'],
  ['a head far below a comment at column 0', 'A.java', FAR_COMMENT, '(a > 0) {', '(a > 0) {'],
])('%s, in %s', async (_, path, document, script, written) => {
  expect(await afterTab(path, document, script)).toBe(document.replace('▌', () => written));
});

test.each([
  [
    'a.py',
    'def f():\n    if a:\n        on()\n        ▌\n',
    '    else:\n',
    'def f():\n    if a:\n        on()\n    else:\n',
  ],
  ['a.py', 'try:\n    on()\n    ▌', 'except E:\n', 'try:\n    on()\nexcept E:'],
  ['a.rb', 'def f\n  on\n  ▌\n', 'end\n', 'def f\n  on\nend\n'],
  ['a.py', 'if a:\n    on()\n    ▌', '    off()\n', 'if a:\n    on()\n    off()'],
  ['a.py', 'if a:\n    on()\n    ▌', 'print(1)\n', 'if a:\n    on()\n    off()'],
  ['a.rb', 'def f\n  on\n  ▌\nend\n', 'end\n', 'def f\n  on\n  off()\nend\n'],
])('in %s, %j takes the indentation of %j only if that line has to outdent', async (path, document, line, expected) => {
  const script = (prompt) => (/\n(<\w+>)?$/.test(prompt) ? line : 'off()\n');
  const completer = completerOn(scriptedGenerator(script, { controls: [] }));
  expect(accept(document, await completer.complete(at(document, path), 'automatic'))).toBe(expected);
});
