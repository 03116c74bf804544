import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import {
  autoPreset,
  bestPreset,
  choosePreset,
  fallBackFromQwen,
  reconsider,
} from '../../extension/install/auto/preset';
import { changeRecord, machineSpeed, readRecord } from '../../extension/install/auto/record';
import { PRESETS } from '../../extension/install/catalog';
import { HubRefusal } from '../../extension/install/hub/http';
import { install } from '../../extension/install/install';
import { planModels } from '../../extension/install/plan';
import { modelFolder } from '../../extension/model/folders';
import { chooseKernels } from '../../extension/runtime/kernels';
import { probeSpeed } from '../../extension/runtime/probe';
import { foredraft } from '../support/command-line';
import { folderWith } from '../support/files';
import { checkpoint, checkpointCopy, options } from '../support/models';
import { standInHub } from '../support/stand-in-hub';

vi.mock('../../extension/runtime/probe', { spy: true });

const FAST = { stepMsPerBillion: 10, prefillMsPerBillion: 1 };
const BUSY = { stepMsPerBillion: 200, prefillMsPerBillion: 40 };
const machine = options({ memoryLimitMB: 4000 });
const choice = async () => (await autoPreset(machine)).name;

let hub;
beforeEach(async () => {
  hub = await standInHub({ 'Qwen/Qwen2.5-Coder-0.5B': checkpoint() });
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('FOREDRAFT_HOME', folderWith());
  probeSpeed.mockResolvedValue(FAST);
});
afterEach(() => {
  hub.close();
  vi.unstubAllEnvs();
});

const refuseQwen = () =>
  (hub.fault = ({ id, response }) => response.writeHead(id.startsWith('Qwen/') ? 403 : 404).end());

async function pretendInstalled(source) {
  const path = join(await install({ source: checkpointCopy(), weights: 'int8' }, { threads: 1 }), 'manifest.json');
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), source }));
}

test.each([
  ['a workstation', 4, 0.2, 32e9, 'qwen-7b'],
  ['one with little memory', 4, 0.2, 4e9, 'qwen-1.5b'],
  ['a fast laptop, on which the 7B would read a file for seconds', 4, 0.8, 32e9, 'qwen-1.5b'],
  ['a usual laptop', 30, 3, 32e9, 'qwen-1.5b'],
  ['one that is slow to read', 30, 9, 32e9, 'qwen-0.5b'],
  ['one that is slow to write', 60, 3, 32e9, 'qwen-0.5b'],
  ['one that suits none', 500, 50, 1e8, 'qwen-0.5b'],
])('auto has the right model for %s', (_, stepMsPerBillion, prefillMsPerBillion, bytes, name) => {
  const presets = PRESETS.filter(({ family }) => family === 'qwen');
  expect(choosePreset(presets, { stepMsPerBillion, prefillMsPerBillion, backend: 'AVX2' }, bytes).name).toBe(name);
});

test('each back end is measured for itself', async () => {
  probeSpeed.mockReset();
  for (const kernels of ['stock', 'auto']) {
    const speed = await machineSpeed({ ...machine, kernels });
    expect(speed.backend).toBe(chooseKernels(kernels).instructionSet ?? 'stock');
    expect([speed.stepMsPerBillion, speed.prefillMsPerBillion].every((ms) => ms > 0 && ms < Infinity)).toBe(true);
    expect(await machineSpeed({ ...machine, kernels })).toEqual(speed);
  }
  expect(probeSpeed.mock.calls.map(([kernels]) => kernels)).toEqual([chooseKernels('stock'), chooseKernels('auto')]);
});

test('auto takes Qwen without asking the network, and SmolLM2 once the hub has refused it', async () => {
  expect(await choice()).toBe('qwen-1.5b');
  expect(hub.requests).toEqual([]);
  refuseQwen();
  const generate = () => foredraft(['generate', '--stdin']);
  expect((await generate()).stderr).toMatch(/The hub refuses Qwen[^]*SmolLM2-/);
  expect((await generate()).stderr).not.toContain('Qwen');
});

test('every pull of auto asks for Qwen again, with SmolLM2 installed too', async () => {
  refuseQwen();
  await choice();
  for (const installed of [undefined, undefined, 'HuggingFaceTB/SmolLM2-360M']) {
    if (installed) await pretendInstalled(installed);
    hub.requests.length = 0;
    expect((await foredraft(['models', 'pull', 'auto'])).stderr).toContain('The hub refuses Qwen');
    expect(hub.requests[0].id).toMatch(/^Qwen/);
  }
});

test('the editor asks for a refused Qwen once a week, and the installed model stays until Qwen is there', async () => {
  await pretendInstalled('HuggingFaceTB/SmolLM2-1.7B');
  changeRecord({ qwenRefused: true });
  refuseQwen();
  expect(await reconsider(machine)).toBeUndefined();
  hub.fault = undefined;
  expect(await reconsider(machine)).toBeUndefined();
  expect(hub.requests).toHaveLength(1);
  changeRecord({ reconsideredAtMs: readRecord().reconsideredAtMs - 8 * 24 * 3600_000 });
  expect((await reconsider(machine)).name).toBe('qwen-1.5b');
  expect(await choice()).toBe('smollm2-1.7b');
});

test('a busy moment does not choose for good, nor undo a better measurement', async () => {
  probeSpeed.mockResolvedValueOnce(BUSY);
  expect(await choice()).toBe('qwen-0.5b');
  await pretendInstalled('Qwen/Qwen2.5-Coder-0.5B');
  expect((await reconsider(machine)).name).toBe('qwen-1.5b');
  expect(hub.requests).toEqual([]);
  probeSpeed.mockResolvedValueOnce(BUSY);
  expect((await bestPreset(machine)).name).toBe('qwen-1.5b');
});

test('auto keeps to an installed preset, unless that is only the draft of the one it is still installing', async () => {
  expect(await choice()).toBe('qwen-1.5b');
  await pretendInstalled('Qwen/Qwen2.5-Coder-0.5B');
  expect(await choice()).toBe('qwen-1.5b');
  changeRecord({ awaited: undefined });
  expect(await choice()).toBe('qwen-0.5b');
});

test('a model that the user named is never replaced', () => {
  const refusal = new HubRefusal('refused', 403, 'Qwen/Qwen2.5-Coder-0.5B/config.json');
  expect(() => fallBackFromQwen(options({ model: 'qwen-0.5b' }), refusal)).toThrow(refusal);
  expect(() => fallBackFromQwen(options({ draftModel: 'Qwen/Qwen2.5-Coder-0.5B' }), refusal)).toThrow(refusal);
});

test("Qwen's draft model takes 4 bits, unless it is installed in 8 alone", async () => {
  const draftWeights = async (model) => (await planModels(options({ model }))).draftSpec.weights;
  expect([await draftWeights('qwen-1.5b'), await draftWeights('smollm2-1.7b')]).toEqual(['int4', 'auto']);
  const [source, local] = [
    'Qwen/Qwen2.5-Coder-0.5B',
    await install({ source: checkpoint(), weights: 'int8' }, { threads: 1 }),
  ];
  renameSync(local, modelFolder(source, 'int8'));
  expect(await draftWeights('qwen-1.5b')).toBe('auto');
});
