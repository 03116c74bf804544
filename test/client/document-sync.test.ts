// A client's side and a daemon's side of the documents, joined by a wire that can lose and delay messages.
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { DocumentSync } from '../../extension/client/document-sync';
import { cursorAt } from '../../extension/completion/cursor';
import { OpenDocuments } from '../../extension/daemon/open-documents';
import { StaleDocumentError } from '../../extension/documents/changes';
import { Document } from '../../extension/documents/document';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { STALE_DOCUMENT } from '../../extension/protocol/messages';
import { editorDocument, editorPlace, positionIn } from '../support/documents';
import { folderWith } from '../support/files';
import { seeded } from '../support/random';

function connect() {
  const workspace = new Workspace();
  const copies = new OpenDocuments(workspace);
  const deliver = ([method, params]) =>
    ({
      setFolders: () => workspace.setFolders(params.paths, []),
      documentPiece: () => copies.addPiece(params.id, params.changes),
      openDocument: () => copies.open(params),
      editDocument: () => copies.edit(params),
      closeDocument: () => copies.close(params.id),
    })[method]();
  const wire = { sent: [], deliver, carry: deliver };
  const sync = new DocumentSync(({ method }, params) => {
    wire.sent.push(JSON.parse(JSON.stringify([method, params])));
    wire.carry(wire.sent.at(-1));
  });
  const ask = (place) =>
    sync.ask(place, async (named) => {
      try {
        return copies.cursorAt(named);
      } catch (error) {
        throw Object.assign(error, { code: error instanceof StaleDocumentError ? STALE_DOCUMENT : 0 });
      }
    });
  const askAt = (document, offset = document.length) => ask({ document, position: positionIn(document.text, offset) });
  const type = (document, text) => sync.edit(document, document.change(document.length, 0, text));
  return { workspace, sync, wire, ask, askAt, type, methods: () => wire.sent.map(([method]) => method) };
}

const numbered = (count) => Array.from({ length: count }, (_, i) => `value_${i} = "🙂"\r\n`).join('');

test('a document is sent once, and then by its edits', async () => {
  const { askAt, type, methods } = connect();
  const document = editorDocument('x = ');
  await askAt(document);
  for (const key of 'ab') type(document, key);
  expect((await askAt(document)).lineBefore).toBe('x = ab');
  expect(methods()).toEqual(['openDocument', 'editDocument', 'editDocument']);
});

test.each([
  ['lost', (held) => held.slice(1)],
  ['lost last', (held) => held.slice(0, 1)],
  ['late', (held) => held.toReversed()],
])('an edit that is %s is noticed, and the text is sent again', async (_, arriving) => {
  const { askAt, type, wire, methods } = connect();
  const document = editorDocument('x = ');
  await askAt(document);
  const held = [];
  wire.carry = (message) => held.push(message);
  for (const key of 'ab') type(document, key);
  arriving(held).forEach((wire.carry = wire.deliver));
  expect((await askAt(document)).lineBefore).toBe('x = ab');
  expect(methods().slice(-2)).toEqual(['closeDocument', 'openDocument']);
});

test('an edit that the client never heard of has the text sent again', async () => {
  const { askAt } = connect();
  const document = editorDocument('x = ');
  await askAt(document);
  document.change(4, 0, 'a');
  expect((await askAt(document)).lineBefore).toBe('x = a');
});

test('an edit that the client hears of only after it has sent the text is not made twice', async () => {
  const { askAt, sync } = connect();
  const document = editorDocument('x = ');
  const changes = document.change(0, 0, 'a');
  await askAt(document);
  sync.edit(document, changes);
  expect((await askAt(document)).lineBefore).toBe('ax = ');
});

test('many changes at once in a long text have it sent again', async () => {
  const { askAt, sync, methods } = connect();
  const document = editorDocument(numbered(30_000));
  await askAt(document);
  sync.edit(document, Array.from({ length: 500 }, () => document.change(0, 0, 'a')).flat());
  expect((await askAt(document, 500)).lineBefore).toBe('a'.repeat(500));
  expect(methods()).not.toContain('editDocument');
});

test('a lost piece of a long text is noticed', async () => {
  const { askAt, wire } = connect();
  wire.carry = (message) => wire.sent.length === 2 || wire.deliver(message);
  expect((await askAt(editorDocument(numbered(10_000)))).line).toBe(10_000);
});

test('a long text goes in short pieces while it is edited, and a large paste does too', async () => {
  const random = seeded(1);
  const { askAt, sync, wire } = connect();
  const document = editorDocument(numbered(100_000));
  const overtaken = askAt(document, 0);
  for (let round = 0; round < 60; round++) {
    const offset = document.text.indexOf('value', random.below(document.length - 100));
    const text = round === 50 ? numbered(20_000) : random.pick(['', 'new\r\n']);
    sync.edit(document, document.change(offset, random.below(6), text));
    await sleep(1);
  }
  expect(await overtaken).toBeUndefined();
  for (let offset = document.length; offset > 0; offset -= 250_000) {
    const start = document.text.lastIndexOf('\n', offset) + 1;
    const { line, above } = cursorAt(new Document('a.py', document.text), start);
    expect(await askAt(document, start)).toMatchObject({ line, above });
  }
  expect(Math.max(...wire.sent.map((message) => JSON.stringify(message).length))).toBeLessThan(100_000);
  expect(wire.sent.filter(([method]) => method === 'closeDocument').length).toBeLessThanOrEqual(2);
});

test('secret and excluded files are never sent, and one that becomes excluded is withdrawn', async () => {
  const { sync, wire, askAt, type, methods } = connect();
  sync.setFolders({ paths: [resolve('/data/project')], excluded: [] });
  sync.setExcluded(['*.sql', 'data']);
  const [secret, excluded, source] = ['.env', 'dump.sql', 'a.py'].map((name) =>
    editorDocument(name === 'a.py' ? 'x' : 'HUNTER2', resolve('/data/project', name)),
  );
  for (const document of [secret, excluded, source]) sync.offer(document);
  await vi.waitFor(() => expect(methods()).toContain('openDocument'));
  expect([await askAt(secret), await askAt(excluded)]).toEqual([undefined, undefined]);
  sync.setExcluded(['*.py']);
  for (const document of [secret, excluded, source]) type(document, 'HUNTER2');
  expect(methods()).toEqual(['setFolders', 'openDocument', 'closeDocument']);
  expect(JSON.stringify(wire.sent)).not.toContain('HUNTER2');
});

test('unsaved text of up to 512 KB outranks the disk, from when the user leaves it until it is closed', async () => {
  const { workspace, sync, askAt, type } = connect();
  const folder = folderWith({ 'big.py': 'saved\n' });
  sync.setFolders({ paths: [folder], excluded: [] });
  Array.from(workspace.scan());
  const [big, other] = [editorDocument(numbered(24_000), join(folder, 'big.py')), editorDocument('')];
  const endOfBig = () => workspace.read(workspace.filesNear(big.path).find(({ path }) => path === big.path)).slice(-6);
  await askAt(big);
  const { version } = workspace;
  type(big, 'typed\n');
  await askAt(big);
  expect(workspace.version).toBe(version);
  await askAt(other);
  expect(endOfBig()).toBe('typed\n');
  sync.close(big);
  expect(endOfBig()).toBe('saved\n');
});

test('a document that is no context is sent only when it is asked about, and stays out of the workspace', async () => {
  const { workspace, sync, askAt, methods } = connect();
  const untrusted = Object.assign(editorDocument('x'), { isContext: false });
  for (const document of [untrusted, editorDocument(numbered(40_000), 'huge.py'), editorDocument('y', 'b.py')])
    sync.offer(document);
  await vi.waitFor(() => expect(methods()).toEqual(['openDocument']));
  await askAt(untrusted);
  expect(workspace.filesNear('a.py').map(({ path }) => path)).toEqual(['b.py']);
});

test("a notebook's earlier cells come before the cursor's, and the suggest widget's entry counts as typed", async () => {
  const cellsAbove = ['a = 1', 'b = 2'].map((text) => editorDocument(text));
  const place = { ...editorPlace('c = ▌le)'), cellsAbove, entry: { text: 'length', replaced: 2 } };
  expect(await connect().ask(place)).toMatchObject({
    above: ['a = 1', '', 'b = 2', ''],
    line: 4,
    lineBefore: 'c = length',
    lineAfter: ')',
  });
});
