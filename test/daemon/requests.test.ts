import { expect, test } from 'vitest';
import { serveSession } from '../../extension/daemon/requests';
import { PassError } from '../../extension/runtime/backend';

/** The handlers of a session whose work fails with `error`, and what they tell the client. */
function failingWith(error) {
  const [handlers, told] = [{}, []];
  const serve = ({ method }, handler) => (handlers[method] = handler);
  const fail = () => Promise.reject(error);
  const client = { serve, serveBriskly: serve, on() {}, notify: (_, params) => told.push(params) };
  serveSession(client, { complete: fail, predictEdit: fail, idle: fail, status: {} });
  return { handlers, told };
}

test('an exception in a rule or a filter costs that request its answer, and the log says why without the code', async () => {
  const { handlers, told } = failingWith(new SyntaxError('Invalid regular expression: /my_own_name(/'));
  const reason = expect.stringContaining('log');
  expect(await handlers.complete()).toMatchObject({ outcome: { outcome: 'filtered', reason } });
  expect(await handlers.predictEdit()).toEqual({ outcome: 'none', reason });
  expect(await handlers.idle()).toEqual({});
  expect(told).toEqual(
    Array(3).fill({ description: expect.stringMatching(/^SyntaxError: Invalid regular expression: …\n +at /) }),
  );
});

test('a pass that fails is passed on, so that the client starts another engine', async () => {
  await expect(failingWith(new PassError('no memory')).handlers.complete()).rejects.toThrow('no memory');
});
