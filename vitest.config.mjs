import { defineConfig } from 'vitest/config';

const inEditor = process.env.FOREDRAFT_TESTS === 'editor';

export default defineConfig({
  test: {
    include: [inEditor ? 'test/real-editor/*.test.ts' : 'test/**/*.test.ts'],
    exclude: inEditor ? [] : ['test/real-editor/**'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/environment.ts',
    // The tests of one file already use every core.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
