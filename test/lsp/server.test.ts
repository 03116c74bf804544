// The built language server, with SmolLM2-135M, against a client that speaks the protocol by hand.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CancellationTokenSource, createMessageConnection } from 'vscode-jsonrpc/node';
import { parseSettings } from '../../extension/client/settings';
import { Supervisor } from '../../extension/client/supervisor';
import { plainInsertion } from '../../extension/lsp/completions';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, storeWithSmolLm2, SMOLLM2 } from '../support/models';
import { standInHub } from '../support/stand-in-hub';

const REAL = ['--model', SMOLLM2];
const TEXT = 'import os\nimport sys\nimport numpy as';
const END = { line: 2, character: 15 };

async function start(flags, { env = { FOREDRAFT_HOME: storeWithSmolLm2() }, ...initialize } = {}) {
  const child = spawn(process.execPath, ['dist/cli.js', 'lsp', '--stdio', ...flags], {
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  const connection = createMessageConnection(child.stdout, child.stdin);
  const heard = [];
  connection.onNotification((method, params) => void heard.push({ method, ...params }));
  connection.onUnhandledProgress(({ value }) => void heard.push(value));
  connection.onRequest(() => null);
  connection.listen();
  const { capabilities } = await connection.sendRequest('initialize', { capabilities: {}, ...initialize });
  const tell = (method, params) => connection.sendNotification(method, params);
  await tell('initialized', {});
  const uri = 'untitled:Untitled-1';
  return {
    capabilities,
    child,
    connection,
    heard,
    tell,
    open: (text, own = uri) =>
      tell('textDocument/didOpen', { textDocument: { uri: own, languageId: 'python', version: 1, text } }),
    change: (...contentChanges) =>
      tell('textDocument/didChange', { textDocument: { uri, version: 1 }, contentChanges }),
    async ask(position = END, { triggerKind = 2, own = uri, token = new CancellationTokenSource().token } = {}) {
      const params = { textDocument: { uri: own }, position, context: { triggerKind } };
      return (await connection.sendRequest('textDocument/inlineCompletion', params, token)).items;
    },
  };
}

test('it follows changes by range and as whole text, counts an accept, and ends when it is told to', async () => {
  const env = { FOREDRAFT_HOME: storeWithSmolLm2() };
  const { open, change, ask, connection, tell, child } = await start(REAL, { env });
  await open(TEXT);
  const [item] = await ask();
  expect(item).toMatchObject({ insertText: ' np', range: { start: END, end: END } });
  expect(await ask({ line: 2, character: 99 })).toEqual([item]);
  await connection.sendRequest('workspace/executeCommand', item.command);
  const at = (line, from, to) => ({ start: { line, character: from }, end: { line, character: to } });
  await change({ range: at(2, 7, 12), text: 'pandas' }, { range: at(0, 0, 0), text: '# 😀\n' });
  expect((await ask({ line: 3, character: 16 }))[0].insertText).toBe(' pd');
  await change({ text: 'import numpy as np\r\nimport matplotlib.pyplot as\r\n' });
  expect((await ask({ line: 1, character: 27 }))[0].insertText).toBe(' plt');
  await open('import os\nimport numpy as np\nimport pandas as');
  expect((await ask({ line: 2, character: 16 }))[0].insertText).toBe(' pd');
  await connection.sendRequest('shutdown');
  await tell('exit');
  expect((await once(child, 'exit'))[0]).toBe(0);
  const again = await start(REAL, { env });
  expect(await again.connection.sendRequest('workspace/executeCommand', { command: 'foredraft.stats' })).toEqual({
    shown: 4,
    taken: 1,
  });
});

test('a request that is cancelled, superseded, or for a secret or unknown file gets an empty list', async () => {
  const { open, ask } = await start(REAL);
  const secret = pathToFileURL(join(folderWith(), '.env')).href;
  await Promise.all([open(TEXT), open(TEXT, secret)]);
  const source = new CancellationTokenSource();
  const cancelled = ask(END, { token: source.token });
  source.cancel();
  expect(await cancelled).toEqual([]);
  const [older, newer] = await Promise.all([ask({ line: 1, character: 10 }), ask()]);
  expect([older, newer.length]).toEqual([[], 1]);
  for (const own of [secret, 'file:///never/opened.py']) expect(await ask(END, { own })).toEqual([]);
});

test("the editor's settings outrank the flags, and a wrong one is named", async () => {
  const initializationOptions = { model: SMOLLM2, trigger: 'manual', maxLines: 'many', server: 'http://127.0.0.1:9' };
  const { open, ask, tell, heard } = await start(['--model', 'never/asked'], { initializationOptions });
  await open(TEXT);
  expect([await ask(), (await ask(END, { triggerKind: 1 })).length]).toEqual([[], 1]);
  expect(heard).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('foredraft.maxLines is "many"') }),
  );
  expect(heard).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('Name a server with --server') }),
  );
  await tell('workspace/didChangeConfiguration', { settings: { foredraft: { disabledLanguages: ['python'] } } });
  expect(await ask(END, { triggerKind: 1 })).toEqual([]);
});

test('a download shows its progress, and a failed one its cause', async () => {
  const hub = await standInHub({ 'o/tiny': checkpoint() });
  onTestFinished(hub.close);
  const setup = { env: { HF_ENDPOINT: hub.url }, capabilities: { window: { workDoneProgress: true } } };
  const [served, refused] = [await start(['--model', 'o/tiny'], setup), await start(['--model', 'o/other'], setup)];
  for (const { open, ask } of [served, refused]) await open(TEXT).then(() => ask());
  expect(served.heard.flatMap(({ kind }) => kind ?? []).join(' ')).toMatch(/^begin (report )+end$/);
  expect(served.heard.map(({ message }) => message)).toContain('downloading o/tiny (100%)');
  expect(refused.heard).toContainEqual(
    expect.objectContaining({ type: 1, message: expect.stringContaining('HTTP 404') }),
  );
});

test('it shares the engine of an editor that has the same settings, and its own copy of the build', async () => {
  const home = storeWithSmolLm2();
  vi.stubEnv('FOREDRAFT_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const copy = folderWith();
  cpSync(resolve('dist'), copy, { recursive: true });
  const { options } = parseSettings((key) => ({ model: SMOLLM2 })[key]);
  const editor = new Supervisor(() => ({ entry: join(copy, 'engine.js'), env: {} }), options);
  onTestFinished(() => editor.unload());
  editor.wake();
  await once(editor, 'started');
  const { open, ask } = await start(REAL, { env: {} });
  await open(TEXT);
  expect([(await ask()).length, readdirSync(join(home, 'engines')).length]).toEqual([1, 1]);
});

test('with --server, it and complete suggest from there, with the key, and install nothing', async () => {
  const args = ['dist/cli.js', 'serve', '--port', '0', '--api-key', 'key', ...REAL];
  const server = spawn(process.execPath, args, { env: { ...process.env, FOREDRAFT_HOME: storeWithSmolLm2() } });
  onTestFinished(() => void server.kill());
  const flags = ['--server', /http\S+/.exec((await once(server.stdout, 'data'))[0])[0]];
  const env = { FOREDRAFT_HOME: folderWith(), FOREDRAFT_SERVER_KEY: 'key' };
  const { open, ask } = await start(flags, { env });
  await open(TEXT);
  expect((await ask())[0].insertText).toBe(' np');
  const complete = (own) =>
    foredraft(['complete', '--stdin', ...flags], { env: own, input: [{ path: 'a.py', prefix: TEXT }] });
  expect((await complete(env)).lines).toMatchObject([{ insertText: ' np' }]);
  expect(await complete({ ...env, FOREDRAFT_SERVER_KEY: '' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('key'),
  });
  expect(readdirSync(env.FOREDRAFT_HOME)).not.toContain('models');
});

test.each([
  ['a, b)', 1, ')', 'a, b'],
  ['g(a)):', 1, ')', 'g(a)'],
  ['a', 0, ', b)', 'a'],
  ['a) + 1', 1, ') * 2', ''],
])('%j over %i of %j is inserted as %j', (insertText, after, lineAfter, expected) => {
  expect(plainInsertion({ insertText, replace: { before: 0, after } }, lineAfter)).toBe(expected);
});

test('a change that equals the suggestion is an acceptance, and the command after it is no second one', async () => {
  const { open, change, ask, connection } = await start(REAL);
  const stats = () => connection.sendRequest('workspace/executeCommand', { command: 'foredraft.stats' });
  await open(TEXT);
  const [item] = await ask();
  await change({ text: TEXT + item.insertText });
  expect(await stats()).toMatchObject({ taken: 1 });
  await connection.sendRequest('workspace/executeCommand', item.command);
  expect(await stats()).toMatchObject({ taken: 1 });
});

test('a message without its text, or that is no JSON, is logged and passed over', async () => {
  const { open, change, ask, heard, child, capabilities } = await start(REAL);
  expect(capabilities.inlineCompletionProvider).toBe(true);
  await open(undefined, 'untitled:other');
  await open(TEXT);
  await change({});
  await ask();
  child.stdin.write('Content-Length: 3\r\n\r\n{{{');
  expect(await ask()).toMatchObject([{ insertText: ' np' }]);
  const errors = heard.filter(({ type }) => type === 1).map(({ message }) => message);
  expect(errors).toEqual(
    [/didOpen.*no "text"/, /didChange.*no "text"/, /not valid JSON/].map((cause) => expect.stringMatching(cause)),
  );
});

test('a header without a length ends it with a message', async () => {
  expect(await foredraft(['lsp', '--stdio'], { input: 'Content-Type: text\r\n\r\n{}' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Content-Length'),
  });
});

test("a next edit is served in the form that Neovim's plug-ins ask for", async () => {
  const { open, change, connection } = await start(REAL);
  const textDocument = { uri: 'untitled:Untitled-1', version: 7 };
  const edits = async () =>
    (await connection.sendRequest('textDocument/copilotInlineEdit', { textDocument, position: END })).edits;
  await open('size = 1\r\nprint("é", size)\r\n');
  expect(await edits()).toEqual([]);
  await change({ range: { start: { line: 0, character: 0 }, end: { line: 0, character: 4 } }, text: 'width' });
  const [edit] = await edits();
  const range = { start: { line: 1, character: 0 }, end: { line: 1, character: 16 } };
  expect(edit).toMatchObject({ textDocument, range, text: 'print("é", width)' });
  expect(await connection.sendRequest('workspace/executeCommand', edit.command)).toBeNull();
  await change({ range, text: edit.text });
  expect(await edits()).toEqual([]);
  // One that was undone does not come back.
  await change({ range: { ...range, end: { line: 1, character: 17 } }, text: 'print("é", size)' });
  await change({ range: { start: { line: 0, character: 8 }, end: { line: 0, character: 9 } }, text: '2' });
  expect(await edits()).toEqual([]);
});
