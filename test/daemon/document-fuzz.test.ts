import { expect, test } from 'vitest';
import { cursorOf } from '../../extension/completion/cursor';
import { OpenDocuments } from '../../extension/daemon/open-documents';
import { applyChange, StaleDocumentError } from '../../extension/documents/changes';
import { Document } from '../../extension/documents/document';
import { loadGrammar } from '../../extension/syntax/grammars';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { OpenDocument } from '../../extension/lsp/documents';
import { seeded } from '../support/random';

const PIECES = ['a', 'def f(', '):', ' ', '"', '\n', '\r', '\r\n', '🙂', '\ud83d', '\0', '\uFEFF'];
const NO_OFFSETS = [-1, 0.5, 1e9, 2 ** 53, Infinity, NaN, null, undefined, '1'];
const textFrom = (random) => Array.from({ length: random.below(6) }, () => random.pick(PIECES)).join('');

test('whatever changes arrive, the daemon has the text that they make or asks for it again', async () => {
  await loadGrammar({ path: 'a.py' });
  const random = seeded(1);
  const documents = new OpenDocuments(new Workspace());
  let [text, version, refused] = ['', 0, 0];
  const open = () => {
    const changes = [{ offset: 0, length: 0, text }];
    documents.open({ id: 1, version, path: 'a.py', languageId: '', isContext: true, changes, length: text.length });
  };
  open();
  for (let round = 0; round < 10_000; round++) {
    const offset = random.below(text.length + 1);
    const change = { offset, length: random.below(Math.min(9, text.length - offset) + 1), text: textFrom(random) };
    const fault = random.next() < 0.1 && { [random.pick(['offset', 'length'])]: random.pick(NO_OFFSETS) };
    documents.edit({ id: 1, from: version, version: ++version, changes: [{ ...change, ...fault }] });
    const position = { line: random.below(12), character: random.below(12) };
    const place = { document: { id: 1, version }, position };
    if (fault) {
      expect(() => documents.cursorAt(place), JSON.stringify(fault)).toThrow(StaleDocumentError);
      refused++;
      open();
      continue;
    }
    text = text.slice(0, offset) + change.text + text.slice(offset + change.length);
    const at = new Document('a.py', text).offsetAt(position);
    const expected = cursorOf({ path: 'a.py', prefix: text.slice(0, at), suffix: text.slice(at) });
    expect({ ...documents.cursorAt(place), languageId: undefined, deletions: [], edits: undefined }).toEqual(expected);
    const document = documents.documentAt(place);
    expect([document.text, document.syntaxTreeAt(at).rootNode.endIndex <= text.length]).toEqual([text, true]);
  }
  expect(refused).toBeGreaterThan(500);
  documents.closeAll();
});

test("whatever ranges another editor sends, the changes that go on to the daemon make the server's own text", () => {
  const random = seeded(2);
  const document = new OpenDocument({ uri: 'file:///a.py', languageId: 'python', version: 0, text: '' });
  const position = () => ({ line: random.below(9) - 1, character: random.pick([-1, 0, 1, 2, 3, 5, 2 ** 31]) });
  let text = '';
  for (let round = 0; round < 10_000; round++) {
    const events = Array.from({ length: 1 + random.below(3) }, () => ({
      range: random.next() < 0.9 ? { start: position(), end: position() } : undefined,
      text: textFrom(random) + textFrom(random),
    }));
    text = document.apply(events).changes.reduce(applyChange, text);
    const fresh = new OpenDocument({ uri: 'file:///a.py', languageId: 'python', version: 0, text });
    const asked = position();
    expect([document.slice(0, Infinity), document.clamp(asked)]).toEqual([text, fresh.clamp(asked)]);
  }
});
