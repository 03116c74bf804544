import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Each test file has a store of its own, and never touches the user's.
const root = mkdtempSync(join(tmpdir(), 'foredraft-test-'));
process.env.FOREDRAFT_TEST_ROOT = root;
process.env.FOREDRAFT_HOME = join(root, 'store');
process.env.ORT_DISABLE_TELEMETRY = '1';
// An engine that is just ending may still write its experience.
afterAll(() => rm(root, { recursive: true, force: true, maxRetries: 10 }));
