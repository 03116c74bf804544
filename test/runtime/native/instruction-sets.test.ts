// The tests that need Clang, qemu and ONNX Runtime's header run where .ci/run has set ORT_INCLUDE.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addon } from '../../../extension/runtime/native/addon';
import { range } from '../../../extension/speculation/model';
import { compile, FLAGS, sourcesFor, zigFor } from '../../../scripts/native.mjs';
import { folderWith } from '../../support/files';

const HERE = 'test/runtime/native';
const BUILD_MS = 900_000;
const CASES = 40;

const fingerprints = (name, count) => range(0, count).map((seed) => addon().fingerprint(name, seed));
const asScalar = (...names) => names.map((name) => [name, ...fingerprints('scalar', CASES)].join());
const linesOf = (program, ...args) =>
  execFileSync(program, [...args, String(CASES)], { encoding: 'utf8', stdio: 'pipe' })
    .split('\n')
    .filter(Boolean);

async function programFor(arch, compiler) {
  const sources = sourcesFor(arch).filter(({ path }) => !path.includes('binding'));
  const program = join(folderWith(), 'fingerprints');
  await compile(compiler, [{ path: join(HERE, 'fingerprints.cc'), features: [] }, ...sources], program);
  return program;
}

test.each(addon().instructionSets())('%s gives the bits of the scalar version, on odd sizes too', (name) => {
  const expected = fingerprints('scalar', 500);
  expect(new Set(expected).size).toBe(500);
  expect(fingerprints(name, 500)).toEqual(expected);
});

describe.skipIf(!process.env.ORT_INCLUDE)('with the C++ tools', () => {
  test(
    'every x86 set gives them under the sanitizers, with AVX-512 and VNNI emulated',
    { timeout: BUILD_MS },
    async () => {
      const flags = [
        '-O1',
        '-mavx2',
        '-mfma',
        '-mf16c',
        '-fsanitize=address,undefined',
        '-fno-sanitize-recover=all',
        '-Wno-pass-failed',
      ];
      const program = await programFor('x64', () => ['clang++-19', ...flags, '-include', join(HERE, 'emulated.h')]);
      expect(linesOf(program)).toEqual(asScalar('scalar', 'AVX-512 VNNI', 'AVX-VNNI', 'AVX-512', 'AVX2'));
    },
  );

  test('an older x86 processor takes AVX2, or nothing', { timeout: BUILD_MS }, async () => {
    const program = await programFor('x64', zigFor('linux-x64'));
    expect(linesOf('qemu-x86_64', '-cpu', 'Haswell', program)).toEqual(asScalar('AVX2'));
    expect(linesOf('qemu-x86_64', '-cpu', 'Nehalem', program)).toEqual([]);
  });

  test(
    'Arm processors take the sets that they have, and give the same bits as x86',
    { timeout: BUILD_MS },
    async () => {
      const program = await programFor('arm64', zigFor('linux-arm64'));
      const on = (cpu) => linesOf('qemu-aarch64', '-L', '/usr/aarch64-linux-gnu', '-cpu', cpu, program);
      expect(on('max')).toEqual(asScalar('NEON i8mm', 'NEON dotprod'));
      expect(on('neoverse-n1')).toEqual(asScalar('NEON dotprod'));
      expect(on('cortex-a72')).toEqual([]);
    },
  );

  test("the addon's declarations agree with ONNX Runtime's header", () => {
    const args = [...FLAGS, '-fsyntax-only', '-isystem', process.env.ORT_INCLUDE, join(HERE, 'ort-api.cc')];
    expect(execFileSync('clang++-19', args, { encoding: 'utf8' })).toBe('');
  });
});
