import { rmSync } from 'node:fs';
import { onExit } from 'signal-exit';

/** Runs `work`, and then removes the file or folder, also if a signal ends the process first. */
export async function withScratch<T>(path: string, work: () => Promise<T>): Promise<T> {
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  const forget = onExit(remove);
  try {
    return await work();
  } finally {
    forget();
    remove();
  }
}
