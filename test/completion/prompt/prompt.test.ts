import { join } from 'node:path';
import { expect, test } from 'vitest';
import { advance } from '../../../extension/completion/cursor';
import { RelatedCode } from '../../../extension/completion/prompt/related';
import { Workspace } from '../../../extension/documents/workspace/workspace';
import { folderWith } from '../../support/files';
import { at, completerOn, scriptedGenerator } from '../../support/scripted';

const numbered = (from, to) =>
  Array.from({ length: to - from }, (_, i) => `value_${from + i} = compute(${from + i})\n`).join('');

async function promptOf(cursor, { controls, ...options } = {}, surroundings?) {
  const generator = scriptedGenerator('', { controls });
  await completerOn(generator, options, surroundings).complete(cursor, 'idle');
  return generator.prompts[0];
}

test('the anchored template gives the text from the anchor on as the start of the middle', async () => {
  const chunksFor = () => [{ name: 'b.py', text: 'def b(): ...\n' }];
  expect(await promptOf(at(`${numbered(0, 9)}f(▌)\nlast\n`), {}, { chunksFor })).toBe(
    `<repository>repo\n<file>b.py\ndef b(): ...\n<file>a.py\n<prefix>${numbered(0, 8)}<suffix>\nlast\n<middle>${numbered(8, 9)}f(`,
  );
});

test('the standard template splits at the cursor', async () => {
  expect(await promptOf(at('a\nf(▌)\nlast\n'), { template: 'standard' })).toBe(
    '<repository>repo\n<file>a.py\n<prefix>a\nf(<suffix>)\nlast\n<middle>',
  );
});

test('a plain model gets the lines below, from past any closers, and then the path and the text before the cursor', async () => {
  expect(await promptOf(at('a\nf(▌)\nlast\n'), { controls: [] })).toBe('last\n\n# a.py\na\nf(');
  expect(await promptOf(at('a\nf(\n▌\n)\nlast\n'), { controls: [] })).toBe('last\n\n# a.py\na\nf(\n');
  expect(await promptOf(at('a\nf(▌)\nlast\n'), { controls: [], relatedCode: false })).toBe('# a.py\na\nf(');
});

test("for a plain model, other files' passages never push this file out of the prompt", async () => {
  const surroundings = { chunksFor: () => [{ name: 'b.py', text: 'other\n' }] };
  expect(await promptOf(at('a\n▌'), { controls: [] }, surroundings)).toBe('other\n\n# a.py\na\n');
  expect(await promptOf(at(`${numbered(0, 300)}▌`), { controls: [] }, surroundings)).not.toContain('other');
});

test('the prompt stays within the context size, uses most of it, and its start seldom moves', async () => {
  const starts = new Set();
  for (let line = 300; line < 500; line++) {
    const prompt = await promptOf(at(`${numbered(0, line)}▌`), { controls: [] });
    expect(prompt.length / 4).toBeLessThanOrEqual(1024);
    expect(prompt.length / 4).toBeGreaterThan(550);
    starts.add(prompt.slice(0, 12));
  }
  expect(starts.size).toBeLessThanOrEqual(8);
});

test.each([[[]], [undefined]])('typing within a line only appends to the prompt (controls: %j)', async (controls) => {
  let cursor = at(`${numbered(0, 301)}▌\n${numbered(302, 600)}`);
  for (const key of 'total = compute(1)') {
    const before = await promptOf(cursor, { controls });
    expect(await promptOf((cursor = advance(cursor, key)), { controls })).toBe(before + key);
  }
});

test('far down a long file, the prompt is that of the same lines further up', async () => {
  const [far, near] = [65_536, 0].map((lines) => at(`${'# filler\n'.repeat(lines)}${numbered(0, 1000)}▌`));
  expect([far.line, far.above.length < far.line]).toEqual([66_536, true]);
  expect(await promptOf(far)).toBe(await promptOf(near));
});

test('related code is the passage that defines the names in use, in the same language, and never a secret or this file', () => {
  const folder = folderWith({
    'shapes.py': 'def circle_area(radius):\n    return 3.14 * radius * radius\n',
    'other.py': 'def unrelated(thing):\n    pass\n',
    'shapes.js': 'function circle_area(radius) {}\n',
    '.secrets/keys.py': 'circle_area = "hunter2"\n',
    'main.py': 'circle_area(radius) # on the disk\n',
  });
  const workspace = new Workspace();
  workspace.setFolders([folder], []);
  Array.from(workspace.scan());
  const cursor = at('from shapes import circle_area\n\nradius = 2\n\narea = ▌', join(folder, 'main.py'));
  const related = new RelatedCode(workspace);
  expect(related.chunksFor(cursor, 300, (text) => text.length).map(({ name }) => name)).toEqual(['shapes.py']);
  expect(related.chunksFor(cursor, 10, (text) => text.length)).toEqual([]);
});

test.each([
  ['main.py', undefined, 'from far.shapes import (\n    other,\n    circle_area,\n)', 'py'],
  ['main.ipynb', 'python', 'from far.shapes import circle_area', 'py'],
  ['main.ts', undefined, "import { circle_area } from './far/shapes';", 'ts'],
  ['main.cjs', undefined, "const { circle_area } = require('./far/shapes');", 'js'],
])(
  'in %s an imported name brings its definition once it is typed, past nearer files',
  (name, languageId, imports, type) => {
    const near = Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`near${i}.${type}`, 'nothing = 1\n']));
    const folder = folderWith({ ...near, [`far/shapes.${type}`]: 'def circle_area(radius):\n' });
    const workspace = new Workspace();
    workspace.setFolders([folder], []);
    Array.from(workspace.scan());
    const namesAt = (line) =>
      new RelatedCode(workspace)
        .chunksFor({ ...at(`${imports}\n${numbered(0, 40)}${line}`, join(folder, name)), languageId }, 300, () => 1)
        .map((chunk) => chunk.name);
    expect([namesAt('x = circle_area▌'), namesAt('x = circle_area(▌)')]).toEqual([[], [`far/shapes.${type}`]]);
  },
);

test.each([700, 100_000])('an import is seen from %i lines below it', (lines) => {
  const near = Object.fromEntries(Array.from({ length: 80 }, (_, i) => [`near${i}.py`, 'nothing = 1\n']));
  const folder = folderWith({ ...near, 'far/shapes.py': 'def circle_area(radius):\n' });
  const workspace = new Workspace();
  workspace.setFolders([folder], []);
  Array.from(workspace.scan());
  const cursor = at(
    `from far.shapes import circle_area\n${numbered(0, lines)}x = circle_area(▌)`,
    join(folder, 'main.py'),
  );
  expect(new RelatedCode(workspace).chunksFor(cursor, 300, () => 1).map(({ name }) => name)).toEqual(['far/shapes.py']);
});
