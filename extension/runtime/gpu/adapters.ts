// The machine's graphics hardware, as its system lists it. ONNX Runtime does not say which adapter it has taken.
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { cpus, release } from 'node:os';
import { promisify } from 'node:util';

/** Drivers and names of adapters that render on the CPU, or on another machine. */
const SOFTWARE = /^(vgem|vkms|Microsoft (Basic|Remote|Hyper-V))/;

/** The adapters that have a render node. A driver that is part of the kernel has the kernel's version. */
export async function linuxAdapters(root = '/sys'): Promise<string[]> {
  const nodes = (await readdir(`${root}/class/drm`)).filter((name) => name.startsWith('renderD'));
  const describe = async (node: string): Promise<string> => {
    const facts = await readFile(`${root}/class/drm/${node}/device/uevent`, 'utf8');
    const [driver, id] = ['DRIVER', '(?:PCI_ID|OF_COMPATIBLE_0)'].map(
      (key) => new RegExp(`^${key}=(.*)`, 'm').exec(facts)?.[1],
    );
    const version = await readFile(`${root}/module/${driver}/version`, 'utf8').catch(release);
    return driver && id ? `${driver} ${id}, driver ${version.trim()}` : '';
  };
  return Promise.all(nodes.map(describe));
}

async function windowsAdapters(): Promise<string[]> {
  const script = "Get-CimInstance Win32_VideoController | ForEach-Object { $_.Name + ', driver ' + $_.DriverVersion }";
  const options = { timeout: 10_000, windowsHide: true };
  const { stdout } = await promisify(execFile)('powershell.exe', ['-NoProfile', '-Command', script], options);
  return stdout.split(/\r?\n/);
}

function list(): Promise<string[]> {
  if (process.platform === 'darwin') return Promise.resolve([`${cpus()[0].model}, Darwin ${release()}`]);
  return process.platform === 'win32' ? windowsAdapters() : linuxAdapters();
}

let known: Promise<string | undefined> | undefined;

/** The names and drivers of the GPUs, if there are any. A software adapter is none. */
export function graphicsHardware(): Promise<string | undefined> {
  const nameOf = (adapters: string[]): string | undefined =>
    adapters
      .filter((adapter) => adapter && !SOFTWARE.test(adapter))
      .sort()
      .join('; ') || undefined;
  return (known ??= list().then(nameOf, () => undefined));
}
