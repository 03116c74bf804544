import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

const TRUSTED_MS = 120_000;

async function output(command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { timeout: 5000, windowsHide: true })).stdout;
}

/** Whether a system battery is discharging. A mouse's battery has the scope "Device". */
export async function dischargesOnLinux(root = '/sys/class/power_supply'): Promise<boolean> {
  const supplies = await Promise.all((await readdir(root)).map((name) => readFile(`${root}/${name}/uevent`, 'utf8')));
  return supplies.some((supply) => supply.includes('STATUS=Discharging') && !supply.includes('SCOPE=Device'));
}

async function ask(): Promise<boolean> {
  if (process.platform === 'darwin') return (await output('/usr/bin/pmset', '-g', 'batt')).includes('Battery Power');
  if (process.platform !== 'win32') return dischargesOnLinux();
  return (
    (
      await output('powershell.exe', '-NoProfile', '-Command', '(Get-CimInstance Win32_Battery).BatteryStatus')
    ).trim() === '1'
  );
}

let last: { atMs: number; answer: Promise<boolean> } | undefined;

/** A machine that does not say is taken to be plugged in. */
export function isOnBattery(): Promise<boolean> {
  if (!last || Date.now() - last.atMs > TRUSTED_MS) last = { atMs: Date.now(), answer: ask().catch(() => false) };
  return last.answer;
}
