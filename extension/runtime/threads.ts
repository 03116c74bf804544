import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, constants, cpus, setPriority } from 'node:os';
import { posix } from 'node:path';
import { addon } from './native/addon';

export interface Processors {
  /** Physical cores; on Apple silicon, without the efficiency ones. */
  cores: number;
  /** Logical processors that this process may run on. */
  allowed: number;
  /** A container's share, in processors. */
  quota: number;
}

/** A pass waits for its slowest thread, so there is never more than one a core, and one core is left for the editor. */
export function threadsFor({ cores, allowed, quota }: Processors): number {
  const usable = Math.max(1, Math.floor(Math.min(cores, allowed, quota)));
  return usable > 2 ? usable - 1 : usable;
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}

/** The tightest CPU quota of this process's control group and those above it, in cgroup version 2 or 1. */
export function cgroupQuota(read: (path: string) => string = readOrEmpty): number {
  const limits = [`${read('/sys/fs/cgroup/cpu/cpu.cfs_quota_us')} ${read('/sys/fs/cgroup/cpu/cpu.cfs_period_us')}`];
  for (let group = /^0::(\/.*)$/m.exec(read('/proc/self/cgroup'))?.[1] ?? '/'; ; group = posix.dirname(group)) {
    limits.push(read(posix.join('/sys/fs/cgroup', group, 'cpu.max')));
    if (group === '/') break;
  }
  const shares = limits.map((limit) => limit.split(' ').map(Number)).map(([quota, period]) => quota / period);
  return Math.min(...shares.filter((share) => share > 0));
}

/** From what `sysctl hw` prints. A chip may have two kinds of fast cores, so the levels go by their names. */
export function fastAppleCores(listing: string): number {
  return [...listing.matchAll(/^hw\.perflevel(\d+)\.physicalcpu: (\d+)/gm)]
    .filter(([, level]) => !listing.includes(`hw.perflevel${level}.name: Efficiency`))
    .reduce((sum, [, , cores]) => sum + Number(cores), 0);
}

function countCores(): number {
  if (process.platform === 'win32') return addon().physicalCores();
  if (process.platform === 'darwin')
    return fastAppleCores(execFileSync('/usr/sbin/sysctl', ['hw'], { encoding: 'utf8', timeout: 5000, stdio: 'pipe' }));
  const root = '/sys/devices/system/cpu';
  const siblings = readdirSync(root).map((name) => readOrEmpty(`${root}/${name}/topology/thread_siblings_list`));
  return new Set(siblings.filter(Boolean)).size;
}

let cores: number | undefined;

export function defaultThreads(): number {
  try {
    cores ??= countCores();
  } catch {
    // The guess below will do.
  }
  cores ||= process.arch === 'x64' ? Math.ceil(cpus().length / 2) : cpus().length;
  return threadsFor({ cores: cores || Infinity, allowed: availableParallelism(), quota: cgroupQuota() });
}

export function threadsOf({ threads }: { threads: number | 'auto' }): number {
  return threads === 'auto' ? defaultThreads() : threads;
}

/** Call it before a model loads: on Linux a thread takes its priority from the one that starts it. */
export function lowerPriority(): void {
  if (process.platform === 'win32') return; // Windows 10 would keep the process on the efficiency cores
  try {
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The priority is lower already.
  }
}
