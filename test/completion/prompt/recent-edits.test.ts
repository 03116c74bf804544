import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BenchEditor } from '../../../extension/bench/editor';
import { OpenDocuments } from '../../../extension/daemon/open-documents';
import { Workspace } from '../../../extension/documents/workspace/workspace';
import { INFILL_TEMPLATES } from '../../../extension/model/infilling';
import { folderWith } from '../../support/files';
import { at, completerOn, INFILLING, scriptedGenerator } from '../../support/scripted';

const KEY = 'x7Kq9Zp2Lm4Nv8Rt3Wy6Bc5D';

function editing() {
  const [folder, workspace] = [folderWith({ '.gitignore': 'local.py\n' }), new Workspace()];
  workspace.setFolders([folder], ['private.py']);
  const documents = new OpenDocuments(workspace);
  const editor = new BenchEditor(documents);
  const change = (name, oldLines, newLines) => {
    editor.open(join(folder, name), ['first', ...oldLines, 'last', '']);
    editor.change({ line: 1, oldLines, newLines });
  };
  const prompt = async (controls = []) => {
    const generator = scriptedGenerator('', { controls });
    await completerOn(generator).complete(documents.cursorAt(editor.place), 'idle');
    return generator.prompts[0];
  };
  return { documents, editor, change, prompt };
}

test.each([[[]], [INFILLING]])(
  "another file's last edit is in the prompt, and typing only appends (%j)",
  async (controls) => {
    const { editor, change, prompt } = editing();
    change('cart.py', ['def total(cart):'], ['def total(cart, tax):']);
    change('shop.py', [], ['x = ']);
    const first = await prompt(controls);
    expect(first).toContain('def total(cart, tax):\n');
    editor.type('total(');
    expect(await prompt(controls)).toBe(`${first}total(`);
  },
);

test.each([
  ['private.py', 'hidden = 1', 'hidden = 2'],
  ['local.py', 'hidden = 1', 'hidden = 2'],
  ['.env', 'hidden=1', 'hidden=2'],
  ['a.py', 'hidden_api_key = ""', `hidden_api_key = "${KEY}"`],
  ['a.py', `hidden_api_key = "${KEY}"`, 'hidden = 1'],
  ['a.py', `hidden_api_key = "${KEY}"`, `hidden = "${KEY}"`],
])('an edit in %s from %s to %s stays out', async (name, oldLine, newLine) => {
  const { change, prompt } = editing();
  change(name, [oldLine], [newLine]);
  change('shop.py', [], ['x = ']);
  expect(await prompt()).not.toContain('hidden');
});

test('a value that was removed stays out after its name has changed too', async () => {
  const { editor, change, prompt } = editing();
  change('a.yaml', ['- name: DB_PASSWORD', `  value: "${KEY}"`], ['- name: DB_PASSWORD', '  value: "x"']);
  editor.change({ line: 1, oldLines: ['- name: DB_PASSWORD'], newLines: ['- name: DB_MODE'] });
  change('shop.py', [], ['x = ']);
  expect(await prompt()).toContain('+- name: DB_MODE');
  expect(await prompt()).not.toContain(KEY);
});

test('an edit on the line above the cursor is shown with both of its sides', async () => {
  const { editor, change, prompt } = editing();
  change('a.py', ['x = load(a)'], ['x = load(a, True)']);
  editor.moveTo(2, 4);
  expect(await prompt()).toContain('+x = load(a, True)');
});

test('the first key in an empty line only appends', async () => {
  const { editor, change, prompt } = editing();
  change('a.py', [], ['    ']);
  const first = await prompt();
  editor.type('b');
  expect(await prompt()).toBe(`${first}b`);
});

test("in a notebook's cell, typing only appends", async () => {
  const { documents } = editing();
  const typed = (text, offset = 0) => [{ offset, length: 0, text }];
  for (const id of [1, 2])
    documents.open({ id, version: 0, path: '/n.ipynb', isContext: false, changes: typed('a = 1\n'), length: 6 });
  const generator = scriptedGenerator('', { controls: [] });
  for (const version of [1, 2]) {
    documents.edit({ id: 2, from: version - 1, version, changes: typed('x', 5 + version) });
    const place = { document: { id: 2, version }, position: { line: 1, character: version } };
    await completerOn(generator).complete(
      documents.cursorAt({ ...place, cellsAbove: [{ id: 1, version: 0 }] }),
      'idle',
    );
  }
  expect(generator.prompts[1]).toBe(`${generator.prompts[0]}x`);
});

test.each([
  ['src/a.py', '# src/a.py\n'],
  ['src/a.go', '// src/a.go\n'],
  ['a.sql', '-- a.sql\n'],
  ['a.css', '/* a.css */\n'],
  ['a.html', '<!-- a.html -->\n'],
])('the path %s is in every template', async (path, heading) => {
  for (const template of [undefined, ...INFILL_TEMPLATES]) {
    const generator = scriptedGenerator('', { controls: template ? INFILLING : [], template });
    await completerOn(generator).complete(at('one\n▌', path), 'idle');
    expect(generator.prompts[0]).toContain(
      template?.spellings.file ? `${path}\n` : `${heading}${template ? '' : 'one'}`,
    );
  }
});
