// Stand-ins for VSCodeVim and vscode-neovim, with their context keys, and with Tab and Escape in the same places of their lists.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor, standInExtension } from './editor';

const SUM = 'def add_up(rows):\n    count = 0\n    for row in rows:\n        count += row\n    return count\n';
const VIMS = [
  { name: 'vim', active: 'vim.active', escape: 'extension.vim_escape', modes: ['Insert', 'Normal'], places: [1, 10] },
  {
    name: 'neovim',
    active: 'neovim.init',
    escape: 'vscode-neovim.escape',
    modes: ['insert', 'normal'],
    places: [6, 11],
  },
];

/** It shows its mode in the status bar. F6 enters Insert mode and F7 leaves it. */
function standInVim({ name, active, escape, modes: [insert, normal], places }) {
  const source = `const { commands, window } = require('vscode');
    exports.activate = () => {
      const item = window.createStatusBarItem('mode');
      const enter = (mode) => () => (commands.executeCommand('setContext', '${name}.mode', mode), (item.text = 'mode: ' + mode), item.show());
      commands.executeCommand('setContext', '${active}', true);
      commands.registerCommand('${escape}', enter('${normal}'));
      commands.registerCommand('standIn.insert', enter('${insert}'))
      commands.registerCommand('standIn.tab', enter('taken'));
      enter('${insert}')();
    };`;
  const keybindings = Array.from({ length: 12 }, () => ({ key: 'f6', command: 'standIn.insert' }));
  keybindings[11] = { key: 'f7', command: escape };
  keybindings[places[0] - 1] = { key: 'escape', command: escape, when: `editorTextFocus && ${active}` };
  keybindings[places[1] - 1] = {
    key: 'tab',
    command: 'standIn.tab',
    when: `editorTextFocus && ${name}.mode != '${insert}'`,
  };
  return standInExtension(`stand-in.${name}`, source, { contributes: { keybindings } });
}

describe.each(VIMS)('beside $name', (vim) => {
  let editor;
  beforeAll(async () => {
    editor = await openEditor({
      files: { 'a.py': SUM, 'b.py': SUM, 'c.py': SUM },
      settings: { 'foredraft.model': SMOLLM2 },
      env: { FOREDRAFT_HOME: REAL_HOME },
      extensions: standInVim(vim),
    });
    await editor.expectStatus(/ready/, 90_000);
  });
  afterAll(() => editor?.close());

  const expectMode = (mode) => editor.page.getByText(`mode: ${mode}`, { exact: true }).waitFor();
  async function offerEdit(file, name, keys) {
    await editor.open(file);
    await editor.press('F6', 'Control+Home', 'ArrowDown', 'End', 'Home', 'Control+Shift+ArrowRight');
    await editor.type(name);
    await editor.expectDrawn(/Tab to apply/);
    await editor.press(...keys);
  }

  test('in Normal mode, Tab applies the edit', async () => {
    await offerEdit('a.py', 'total', ['F7']);
    await expectMode(vim.modes[1]);
    await editor.press('Tab');
    await eventually(() => editor.expectSaved('a.py', /total \+= row/));
    await expectMode(vim.modes[1]);
  });

  test.each([
    ['Normal', 'b.py', 'amount', ['F7']],
    ['Insert', 'c.py', 'result', []],
  ])('in %s mode, Escape dismisses it and ends in Normal mode', async (_, file, name, keys) => {
    await offerEdit(file, name, keys);
    await editor.page.waitForTimeout(300);
    await editor.press('Escape');
    await eventually(async () => expect(await editor.drawn()).toBe(''));
    await expectMode(vim.modes[1]);
  });
});
