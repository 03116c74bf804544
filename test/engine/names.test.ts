import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { folderWith } from '../support/files';
import { options, realEngine } from '../support/models';
import { accept, at } from '../support/scripted';

const FILES = {
  'shop/__init__.py': '',
  'shop/errors.py': 'class StockRanOutError(Exception):\n    pass\n\n\nclass CardDeclined(Exception):\n    pass\n',
  'web/errors.ts':
    'export class NetworkError extends Error {\n  constructor(request: Request, options: Options) {\n    super();\n  }\n}\n',
  'web/zebra-table.ts': 'export default 1;\n',
};
let engine;
let folder;
beforeAll(async () => {
  const workspace = new Workspace();
  workspace.setFolders([(folder = folderWith(FILES))], []);
  Array.from(workspace.scan());
  engine = await realEngine({ minConfidence: 0 }, workspace);
});
afterAll(() => engine.close());

const complete = (path, document, trigger = 'automatic') =>
  engine.completer.complete(at(document, join(folder, path)), trigger);
const MEMBER = 'from . import errors\n\n\ndef pay(card):\n    if not card.is_valid:\n        raise errors.▌';

test.each([
  ['shop/a.py', 'from .errors import ▌', /import (StockRanOutError|CardDeclined)\b/],
  ['shop/a.py', MEMBER, /raise errors\.(StockRanOutError|CardDeclined)\b/],
  [
    'shop/a.py',
    'from .errors import StockRanOutError\n\n\ndef take(stock):\n    if stock == 0:\n        raise ▌',
    /raise StockRanOutError/,
  ],
  [
    'web/a.ts',
    "import { NetworkError } from './errors';\n\nasync function send(request: Request, options: Options) {\n  try {\n    await fetch(request);\n  } catch (error) {\n    throw new NetworkError(▌)\n  }\n}\n",
    /NetworkError\(\w+, options\)/,
  ],
  ['web/a.ts', "import x from './▌'", /'\.\/(errors|zebra-table)(\.[jt]s)?'/],
])('in %s, %j gets a name that exists', async (path, document, expected) => {
  expect(accept(document, await complete(path, document))).toMatch(expected);
});

test('speculation changes no constrained output, and drafts the names', async () => {
  const outcomes = [];
  for (const changes of [
    { drafters: [] },
    { drafters: ['context'], draftLength: 4 },
    { drafters: ['model'], draftLength: 3 },
  ]) {
    engine.configure(options({ minConfidence: 0, relatedCode: false, ...changes }));
    outcomes.push(await complete('shop/a.py', 'from .errors import S▌'));
  }
  expect(new Set(outcomes.map(({ insertText, confidence }) => `${insertText} ${confidence}`)).size).toBe(1);
  expect(outcomes[0].insertText).toMatch(/^tockRanOutError/);
  expect(outcomes[1].stats.accepted).toBeGreaterThan(1);
});

test('a name that was forced does not look certain', async () => {
  engine.configure(options({ minConfidence: 0.01, relatedCode: false }));
  const outcome = await complete('shop/a.py', 'from .errors import S▌');
  expect([outcome.outcome, outcome.confidence < 1e-4]).toEqual(['unsure', true]);
});
