// The shared engine's memory as windows join it, each with a folder of its own. It needs Linux. Usage: MODEL FOLDER...
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { casesIn, CODE_FILES } from '../extension/bench/cases';
import { optionsFrom } from '../extension/cli/arguments';
import { fetchModels } from '../extension/cli/startup';
import { SetFolders } from '../extension/engine/protocol';
import { Supervisor } from '../extension/engine/supervisor';
import { Workspace } from '../extension/workspace/workspace';

async function main([model, ...names]: string[]): Promise<void> {
  const options = optionsFrom({ model, contextTokens: 'auto' });
  await fetchModels(options);
  const { signal } = new AbortController();
  const windows: Supervisor[] = [];
  let firstMB: number | undefined;
  for (const folder of names.map((name) => resolve(name))) {
    const window = new Supervisor(() => ({ entry: resolve('dist/engine.js') }), options);
    windows.push(window);
    window.wake();
    while (window.state.kind === 'loading') await once(window, 'state');
    if (!window.client) throw new Error(`The engine is ${JSON.stringify(window.state)}.`);
    window.client.notify(SetFolders, { paths: [folder], excluded: [] });
    const workspace = new Workspace();
    workspace.setFolders([folder], []);
    const [{ cursor }] = casesIn(workspace, folder, { count: 1, extensions: CODE_FILES, hiddenLines: 1 });
    const place = { path: cursor.path, prefix: [...cursor.above, cursor.lineBefore].join('\n'), suffix: '' };
    await window.idle({ request: { ...place, trigger: 'idle' }, readAhead: true }, signal);
    const outcome = await window.complete({ request: { ...place, trigger: 'invoke' }, delayMs: 0 }, signal);
    const { pid } = window.client;
    const megabytes = (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) * 1024) / 1e6;
    const growth = (100 * megabytes) / (firstMB ??= megabytes) - 100;
    console.log(
      `${windows.length} on engine ${pid}: ${megabytes.toFixed(0)} MB (+${growth.toFixed(1)}%), a prompt of ${outcome?.stats?.promptTokens} tokens`,
    );
  }
  for (const window of windows) await window.unload();
}

void main(process.argv.slice(2));
