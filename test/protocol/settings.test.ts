import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseSettings } from '../../extension/client/settings';
import { clientSettingsSchema, connectionKey, loadingKey, optionsSchema } from '../../extension/protocol/options';
import { SETTINGS } from '../../extension/protocol/settings';

const { contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
const contributed = Object.assign({}, ...contributes.configuration.map(({ properties }) => properties));

test('whatever names a model, a path or a server is guarded, and a key is taken only for an edit on show', () => {
  const servers = Object.keys(SETTINGS).filter((key) => key.startsWith('server'));
  for (const key of ['model', 'draftModel', 'weights', 'draftWeights', 'device', 'datastore', ...servers])
    expect([SETTINGS[key].isGuarded, contributed[`foredraft.${key}`].ignoreSync]).toEqual([true, true]);
  for (const { when } of contributes.keybindings.filter(({ key }) => key))
    expect(when).toMatch(/^foredraft\.edit\w+ && editorTextFocus && [^|]*$/);
});

test('the defaults that the editor hands over are valid, and are those of the schema', () => {
  const settings = parseSettings((key) => contributed[`foredraft.${key}`].default);
  expect(settings).toEqual({ ...clientSettingsSchema.parse({}), options: optionsSchema.parse({}), problems: [] });
});

test('a wrong value is named, and only it gets its default', () => {
  const { options, problems } = parseSettings((key) => ({ maxLines: 'many', temperature: 1 })[key]);
  expect([options.maxLines, options.temperature]).toEqual([12, 1]);
  expect(problems).toEqual([expect.stringContaining('foredraft.maxLines is "many"')]);
});

test.each([
  [{ maxLines: 1, exclude: ['a'], draftLength: 3 }, false, false],
  [{ server: 'http://127.0.0.1:1' }, false, true],
  [{ contextTokens: 64 }, true, true],
  [{ drafters: ['context'] }, true, true],
])('%j needs other models: %s; another connection: %s', (changes, reloads, reconnects) => {
  const differs = (keyOf) => keyOf(optionsSchema.parse(changes)) !== keyOf(optionsSchema.parse({}));
  expect([differs(loadingKey), differs(connectionKey)]).toEqual([reloads, reconnects]);
});
