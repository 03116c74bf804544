// How long this build and an earlier release take to their first answer: from a checkpoint, and once it is installed.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { quantile } from '../../extension/bench/report';
import { formatTable } from '../../extension/cli/table';
import { startForedraft, stop } from './contenders';
import { promptsIn } from './prompts';

const LINE_TOKENS = 12;
const RESTARTS = 3;

async function measure(folder: string, { flags, earlier }: { flags: string; earlier: string }): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'foredraft-start-'));
  try {
    const seconds: number[][] = [[], []];
    for (const prompt of promptsIn([folder], 1 + RESTARTS, scratch)) {
      for (const [index, cli] of ['dist/cli.js', earlier].entries()) {
        const startMs = performance.now();
        const contender = startForedraft(cli, join(scratch, `store-${index}`), flags.split(' '));
        await contender.generate(prompt, LINE_TOKENS);
        seconds[index].push((performance.now() - startMs) / 1000);
        await stop(contender);
      }
    }
    const row = (name: string, [ours, theirs]: number[]): string[] => [
      name,
      ...[ours, theirs, ours / theirs].map((value) => value.toFixed(2)),
    ];
    console.log(
      formatTable([
        ['seconds', 'this build', 'earlier release', 'ratio'],
        row(
          'from the checkpoint',
          seconds.map(([first]) => first),
        ),
        row(
          'after an unload',
          seconds.map((all) => quantile(all.slice(1), 0.5)),
        ),
      ]),
    );
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

void new Command('start')
  .argument('<folder>', 'of code, for the prompts')
  .requiredOption('--flags <flags>', 'for both, such as "--model CHECKPOINT --draft-model CHECKPOINT"')
  .requiredOption('--earlier <file>', "an earlier release's cli.js")
  .action(measure)
  .parseAsync();
