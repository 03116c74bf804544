import { expect, test, vi } from 'vitest';
import { withShortPaths } from '../../extension/editor/notifications';

vi.mock('vscode', () => import('../support/stand-in-editor'));

test.each([
  ['/home/someone/Downloads/My Models/coder/a.gguf is not a GGUF file.', '…/a.gguf is not a GGUF file.'],
  ['C:\\Users\\someone\\Downloads\\models\\a.gguf is damaged.', '…\\a.gguf is damaged.'],
  ['The disk of /data/store is full.', 'The disk of /data/store is full.'],
  ['See https://example.com/a/long/way/down/to/the/page', 'See https://example.com/a/long/way/down/to/the/page'],
])('%j is shown as %j', (message, shown) => expect(withShortPaths(message)).toBe(shown));
