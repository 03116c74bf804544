// The shared engine's memory as windows join it, each with a folder of its own. It needs Linux. Usage: MODEL FOLDER...
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { casesIn, CODE_FILES } from '../extension/bench/cases';
import { optionsFrom } from '../extension/cli/setting-flags';
import { fetchModels } from '../extension/cli/startup';
import { Supervisor } from '../extension/client/supervisor';
import { Workspace } from '../extension/documents/workspace/workspace';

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
    if (!window.connection) throw new Error(`The engine is ${JSON.stringify(window.state)}.`);
    window.connection.documents.setFolders({ paths: [folder], excluded: [] });
    const workspace = new Workspace();
    workspace.setFolders([folder], [], { areNamed: true });
    const [{ cursor }] = casesIn(workspace, folder, { count: 1, extensions: CODE_FILES, hiddenLines: 1 });
    const text = [...cursor.above, cursor.lineBefore].join('\n');
    const file = { uri: cursor.path, path: cursor.path, languageId: '', version: 1, isContext: true };
    const place = {
      document: { ...file, length: text.length, slice: (start: number, end: number) => text.slice(start, end) },
      position: { line: cursor.above.length, character: cursor.lineBefore.length },
    };
    await window.idle({ place, readAhead: true }, signal);
    const outcome = await window.complete({ place, trigger: 'invoke', delayMs: 0 }, signal);
    const { pid } = window.connection;
    const megabytes = (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) * 1024) / 1e6;
    const growth = (100 * megabytes) / (firstMB ??= megabytes) - 100;
    console.log(
      `${windows.length} on engine ${pid}: ${megabytes.toFixed(0)} MB (+${growth.toFixed(1)}%), a prompt of ${outcome?.stats?.promptTokens} tokens`,
    );
  }
  for (const window of windows) await window.unload();
}

void main(process.argv.slice(2));
