import { expect, test } from 'vitest';
import { questionAbout } from '../../extension/client/guarded-settings';

test.each([
  ['server', undefined, 'http://far:8000', 'send your code to "http://far:8000"'],
  ['server', 'http://mine', 'http://mine', undefined],
  ['server', 'http://mine', '', 'take "" for foredraft.server, instead of your "http://mine"'],
  ['model', undefined, '/home/me/secret', 'load the model "/home/me/secret"'],
  ['model', undefined, 'qwen-0.5b', undefined],
  ['datastore', undefined, '~/x', 'read the datastore "~/x"'],
  ['memoryLimitMB', undefined, 900, undefined],
  ['memoryLimitMB', 900, 9000, 'instead of your 900'],
])('%s, %j at home and %j on the remote machine, asks: %s', (key, own, merged, question) => {
  expect(questionAbout(key, { own, merged })).toEqual(question && expect.stringContaining(question));
});
