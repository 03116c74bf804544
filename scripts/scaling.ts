// How time and memory grow with the job: the suffix index, a workspace's files, and one file's size.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { quantile } from '../extension/bench/report';
import { readSource, splitAt } from '../extension/cli/input';
import { optionsFrom } from '../extension/cli/setting-flags';
import { startEngine } from '../extension/cli/startup';
import { cursorOf } from '../extension/completion/cursor';
import { Workspace } from '../extension/documents/workspace/workspace';
import { workspaceDrafter } from '../extension/drafters/workspace/drafter';
import { SuffixIndex } from '../extension/drafters/workspace/suffix-index';
import type { Engine } from '../extension/engine/engine';

async function timed(name: string, job: () => unknown): Promise<void> {
  const usedMB = (): number => (gc!(), (process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers) / 1e6);
  const [startMB, startMs] = [usedMB(), performance.now()];
  const kept = await job();
  const ms = performance.now() - startMs;
  console.log(`${name}\t${ms.toFixed(0)} ms\t${(usedMB() - startMB).toFixed(0)} MB${kept ? '' : ' (nothing kept)'}`);
}

/** Real tokens from `folder`, over again if they are too few, which makes lookups no easier. */
async function measureIndex({ models: { tokenizer } }: Engine, folder: string): Promise<void> {
  const workspace = new Workspace();
  workspace.setFolders([folder], [], { areNamed: true });
  Array.from(workspace.scan());
  const files: number[][] = [];
  let total = 0;
  for (const file of workspace.filesNear(join(folder, '_'))) {
    if (total < 3e6) total += files[files.push(tokenizer.encode(workspace.read(file) ?? '')) - 1].length;
  }
  const queries = files.filter((tokens, i) => tokens.length > 200 && i % 10 === 0);
  const indexed = files.filter((_, i) => i % 10 !== 0);
  for (const size of [1e6, 1e7]) {
    const index = new SuffixIndex(size + 1e6);
    await timed(`index of ${size} tokens`, () => {
      for (let i = 0; index.size < size; i++) index.set(String(i), indexed[i % indexed.length]);
      return index;
    });
    const drafter = workspaceDrafter(index);
    const times = Array.from({ length: 20_000 }, (_, i) => {
      const file = queries[i % queries.length];
      const end = 40 + ((i * 7919) % (file.length - 40));
      const [tokens, startMs] = [file.slice(end - 40, end), performance.now()];
      drafter.propose(tokens, { nearby: [], deleted: [] }, () => true);
      return performance.now() - startMs;
    });
    console.log(
      `  lookup: median ${quantile(times, 0.5).toFixed(4)} ms, 99th percentile ${quantile(times, 0.99).toFixed(4)} ms`,
    );
  }
}

async function main([folder, model]: string[]): Promise<void> {
  const engine = await startEngine(optionsFrom({ model, contextTokens: 64, draftModel: 'none' }));
  const root = mkdtempSync(join(tmpdir(), 'foredraft-scaling-'));
  const line = 'total = compute(first, second)\n';
  for (const count of [1e4, 1e5]) {
    for (let i = 0; i < count; i++) {
      const parent = join(root, String(count), String(i % 20), String(i % 1000));
      mkdirSync(parent, { recursive: true });
      writeFileSync(join(parent, `${i}.py`), line);
    }
    await timed(`workspace of ${count} files`, () => {
      const workspace = new Workspace();
      workspace.setFolders([join(root, String(count))], []);
      Array.from(workspace.scan());
      return workspace.filesNear(root);
    });
  }
  for (const megabytes of [0.2, 2, 20]) {
    const [path, lines] = [join(root, 'large.py'), Math.floor((megabytes * 1e6) / line.length)];
    writeFileSync(path, line.repeat(lines));
    await timed(`prompt in a file of ${megabytes} MB`, () => {
      const cursor = cursorOf({ path, ...splitAt(readSource(path), lines - 10, 9) });
      return engine.completer.prompter.promptAt(cursor, engine.completer.prompter.frameAt(cursor));
    });
  }
  rmSync(root, { recursive: true });
  await measureIndex(engine, resolve(folder));
}

void main(process.argv.slice(2));
