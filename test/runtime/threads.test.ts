import { expect, test } from 'vitest';
import { cgroupQuota, fastAppleCores, threadsFor } from '../../extension/runtime/threads';

test.each([
  [1, 1, Infinity, 1],
  [2, 4, Infinity, 2],
  [8, 16, Infinity, 7],
  [8, 2, Infinity, 2],
  [64, 128, 4, 3],
  [64, 128, 0.5, 1],
])('%i cores, %i allowed and a quota of %d give %i threads', (cores, allowed, quota, threads) => {
  expect(threadsFor({ cores, allowed, quota })).toBe(threads);
});

test.each([
  [{}, Infinity],
  [{ '/sys/fs/cgroup/cpu.max': 'max 100000' }, Infinity],
  [{ '/sys/fs/cgroup/cpu.max': '250000 100000' }, 2.5],
  [
    {
      '/proc/self/cgroup': '0::/a/b',
      '/sys/fs/cgroup/a/cpu.max': '100000 100000',
      '/sys/fs/cgroup/a/b/cpu.max': '400000 100000',
    },
    1,
  ],
  [{ '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '-1', '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000' }, Infinity],
  [{ '/sys/fs/cgroup/cpu/cpu.cfs_quota_us': '300000', '/sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000' }, 3],
])('the quota of %j is %d', (files, quota) => {
  expect(cgroupQuota((path) => files[path] ?? '')).toBe(quota);
});

test.each([
  [{ Performance: 8, Efficiency: 4 }, 8],
  [{ Super: 6, Performance: 12 }, 18],
  [{ Super: 4, Efficiency: 6 }, 4],
])('an Apple chip with %j has %i fast cores', (levels, cores) => {
  const lines = Object.entries(levels).flatMap(([name, count], level) =>
    [`physicalcpu: ${count}`, `physicalcpu_max: ${count}`, `name: ${name}`].map(
      (fact) => `hw.perflevel${level}.${fact}`,
    ),
  );
  expect(fastAppleCores(['hw.physicalcpu: 99', ...lines].join('\n'))).toBe(cores);
});
