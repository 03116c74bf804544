import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addSettingFlags, optionsFrom } from '../../extension/cli/setting-flags';

function optionsOf(line, kind = 'engine') {
  const command = addSettingFlags(new Command().exitOverride().configureOutput({ writeErr() {} }), kind);
  return optionsFrom(command.parse(line.split(' ').filter(Boolean), { from: 'user' }).opts());
}

test.each([
  ['', { contextTokens: 1024, relatedCode: true, draftBranches: 'auto', drafters: 'auto', model: 'auto' }],
  ['--draft-branches --no-related-code', { draftBranches: true, relatedCode: false }],
  ['--no-draft-branches --context-tokens auto', { draftBranches: false, contextTokens: 'auto' }],
  ['--drafters none --memory-limit 900 --seed -3', { drafters: [], memoryLimitMB: 900, seed: -3 }],
  [
    '--drafters context,model --model 123 --min-confidence 0.5',
    { drafters: ['context', 'model'], model: '123', minConfidence: 0.5 },
  ],
  ['--exclude a --exclude b,c --kernels stock', { exclude: ['a', 'b,c'], kernels: 'stock' }],
])('the flags %j give their options', (line, expected) => expect(optionsOf(line)).toMatchObject(expected));

test('a command has only the flags of its kind', () => {
  expect(optionsOf('--weights int4', 'install').weights).toBe('int4');
  expect(() => optionsOf('--temperature 1', 'corpus')).toThrow('unknown option');
});
