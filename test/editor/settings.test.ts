import { expect, test, vi } from 'vitest';
import { openQuestions, proxyEnvironment, readSettings } from '../../extension/editor/settings';

const layers = vi.hoisted(() => ({
  server: { workspaceValue: 'http://repository' },
  maxLines: { workspaceValue: 3 },
  memoryLimitMB: { globalLocalValue: 900, globalValue: 900, workspaceValue: 64 },
  model: { globalLocalValue: 'qwen-0.5b', globalValue: '/remote/path' },
  proxy: { globalValue: 'http://remote-proxy' },
}));
vi.mock('vscode', () => ({
  env: { remoteName: 'ssh-remote' },
  workspace: { getConfiguration: () => ({ inspect: (key) => layers[key], get: (key) => layers[key]?.workspaceValue }) },
}));

test("in a remote window the user's own values hold, a repository's never count, and the remote machine's once allowed", () => {
  const answers = new Map();
  expect(readSettings(answers).options).toMatchObject({
    server: '',
    maxLines: 3,
    memoryLimitMB: 900,
    model: 'qwen-0.5b',
  });
  const [{ question, answerKey }, ...others] = openQuestions(answers);
  expect([question, others]).toEqual([expect.stringContaining('"/remote/path"'), []]);
  answers.set(answerKey, true);
  expect([readSettings(answers).options.model, openQuestions(answers)]).toEqual(['/remote/path', []]);
  expect([proxyEnvironment(false), proxyEnvironment(true).https_proxy]).toEqual([{}, 'http://remote-proxy']);
});
