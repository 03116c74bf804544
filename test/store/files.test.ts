import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { writeAtomically } from '../../extension/store/files';
import { folderWith } from '../support/files';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});
afterEach(() => vi.restoreAllMocks());

const failing = (code) => () => {
  throw Object.assign(new Error(code), { code });
};

test('on Windows, a rename waits for a scanner to let go, and for nothing else', () => {
  const path = join(folderWith(), 'file');
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  renameSync.mockImplementationOnce(failing('EPERM')).mockImplementationOnce(failing('EBUSY'));
  writeAtomically(path, 'whole');
  renameSync.mockImplementationOnce(failing('EXDEV'));
  expect(() => writeAtomically(path, 'other')).toThrow('EXDEV');
  expect(readFileSync(path, 'utf8')).toBe('whole');
});
