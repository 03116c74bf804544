// The manual's recipe in a real Neovim 0.12. It runs where FOREDRAFT_TEST_NVIM names that program.
import { execFile, spawn } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files';
import { SMOLLM2, storeWithSmolLm2 } from '../support/models';

const NVIM = process.env.FOREDRAFT_TEST_NVIM;
const RECIPE = [...readFileSync('docs/other-editors.md', 'utf8').matchAll(/```lua\n([^]*?)```/g)]
  .map(([, lua]) => lua)
  .join('');
const GHOST_TEXT = `vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {details = true})):map(function(mark) return mark[4].virt_text[1][1] end):join("")`;
const PATIENCE = { timeout: 60_000, interval: 200 };

async function startNeovim(text) {
  const folder = folderWith({
    'init.lua': `${RECIPE}\nvim.lsp.config('foredraft', { settings = { foredraft = { model = '${SMOLLM2}' } } })`,
    'a.py': text,
  });
  symlinkSync(resolve('dist/cli.js'), join(folder, 'foredraft'));
  const socket = join(folder, 'socket');
  const env = {
    ...process.env,
    HOME: folder,
    PATH: folder + delimiter + process.env.PATH,
    FOREDRAFT_HOME: storeWithSmolLm2(),
  };
  const editor = spawn(NVIM, ['--headless', '-n', '-u', 'init.lua', '--listen', socket, 'a.py'], {
    cwd: folder,
    env,
    stdio: 'ignore',
  });
  onTestFinished(() => void editor.kill());
  const remote = async (...args) =>
    (await promisify(execFile)(NVIM, ['--headless', '--clean', '--server', socket, ...args])).stdout;
  const evaluate = (lua) => remote('--remote-expr', `luaeval('${lua}')`);
  await expect.poll(() => existsSync(socket), PATIENCE).toBe(true);
  await expect.poll(() => evaluate('#vim.lsp.get_clients({bufnr = 0})'), PATIENCE).toBe('1');
  return { folder, remote, evaluate };
}

test.skipIf(!NVIM)('a rename is carried through by the key for the next edit', async () => {
  const { folder, remote, evaluate } = await startNeovim('size = 1\r\nprint("é", size)\r\nprint(size)\r\n');
  await remote('--remote-send', 'cwwidth<Esc>');
  for (const line of ['print("é", width)', 'print(width)']) {
    await remote('--remote-send', '\\e');
    await expect.poll(() => evaluate('vim.api.nvim_get_current_line()'), PATIENCE).toBe(line);
  }
  await remote('--remote-send', ':w<CR>');
  const saved = 'width = 1\r\nprint("é", width)\r\nprint(width)\r\n';
  await expect.poll(() => readFileSync(join(folder, 'a.py'), 'utf8'), PATIENCE).toBe(saved);
});

test.skipIf(!NVIM).each(['\n', '\r\n'])('type, see the suggestion, accept it and save, with %j', async (lineEnd) => {
  const { folder, remote, evaluate } = await startNeovim(`import os${lineEnd}import sys${lineEnd}`);
  await remote('--remote-send', 'Goimport numpy as');
  await expect.poll(() => evaluate(GHOST_TEXT), PATIENCE).toBe(' np');
  await remote('--remote-send', '<Tab>');
  await expect.poll(() => evaluate('vim.api.nvim_get_current_line()'), PATIENCE).toBe('import numpy as np');
  await remote('--remote-send', '<Esc>:w<CR>');
  const saved = ['import os', 'import sys', 'import numpy as np', ''].join(lineEnd);
  await expect.poll(() => readFileSync(join(folder, 'a.py'), 'utf8'), PATIENCE).toBe(saved);
  const stats =
    'vim.lsp.get_clients()[1]:request_sync("workspace/executeCommand", {command = "foredraft.stats"}).result.taken';
  expect(await evaluate(stats)).toBe('1');
});
