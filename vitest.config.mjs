import { defineConfig } from 'vitest/config';

const SUITES = { editor: 'test/real-editor/*.test.ts', measure: 'test/real-editor/*.measure.ts' };
const suite = SUITES[process.env.FOREDRAFT_TESTS];

export default defineConfig({
  test: {
    include: [suite ?? 'test/**/*.test.ts'],
    exclude: suite ? [] : ['test/real-editor/**'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/environment.ts',
    // The tests of one file already use every core.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
