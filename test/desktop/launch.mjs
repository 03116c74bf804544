// Downloads desktop VS Code, and runs `suggestion.cjs` in it with the built extension and SmolLM2-135M.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { runTests } from '@vscode/test-electron';

const MODEL = 'HuggingFaceTB/SmolLM2-135M';
process.env.FOREDRAFT_HOME = resolve('.cache/store');
execFileSync(process.execPath, ['dist/cli.js', 'models', 'pull', MODEL], { stdio: 'inherit' });
const data = mkdtempSync(join(tmpdir(), 'foredraft-'));
mkdirSync(join(data, 'User'));
writeFileSync(join(data, 'User', 'settings.json'), JSON.stringify({ 'foredraft.model': MODEL }));
await runTests({
  cachePath: resolve('.cache/vscode'),
  extensionDevelopmentPath: resolve('.'),
  extensionTestsPath: resolve('test/desktop/suggestion.cjs'),
  launchArgs: ['--user-data-dir', data, '--disable-extensions'],
});
