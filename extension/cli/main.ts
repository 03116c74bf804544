#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { codeOf, InputError, messageOf } from '../errors';
import { DamagedModelError, WEIGHT_TYPES } from '../runtime/manifest';
import { addEngineFlags, addModelFlags, wholeNumber } from './arguments';
import { bench } from './bench';
import { complete } from './complete';
import { demo } from './demo';
import { doctor } from './doctor';
import { generate } from './generate';
import { listCommand, pullCommand, removeCommand } from './models';
import { say } from './startup';

const program = new Command('foredraft')
  .description('Code completion on your own machine, by speculative decoding.')
  .version(version)
  .exitOverride();

addEngineFlags(
  program
    .command('complete [file]')
    .description('suggest code at a place in a file, or for each JSON line of standard input')
    .option('--line <number>', 'from 1', wholeNumber)
    .option('--column <number>', 'from 1, in UTF-16 units', wholeNumber)
    .addOption(
      new Option('--trigger <kind>', 'invoke is never refused as mid-line or unsure').choices(['automatic', 'invoke']),
    )
    .option('--json', 'print the whole outcome')
    .option('--stdin', 'read {"path", "prefix", "suffix", "trigger"} lines'),
).action(complete);

addEngineFlags(
  program
    .command('generate')
    .description('continue raw text, for each JSON line of standard input')
    .requiredOption('--stdin', 'read {"prompt", "maxTokens"} lines'),
).action(generate);

addEngineFlags(
  program
    .command('bench [folders...]')
    .description('measure plain decoding against each drafter and all together, on your own code')
    .option('--cursors <count>', 'places to measure at in each folder', wholeNumber)
    .option('--humaneval <file>', 'also measure on these HumanEval infilling tasks (.jsonl or .jsonl.gz)')
    .addOption(
      new Option('--quality', 'measure how often suggestions are right instead').conflicts(['typing', 'chart']),
    )
    .addOption(new Option('--typing', 'measure waits while typing is replayed in real time instead').conflicts('chart'))
    .option('--json', 'print the report as JSON')
    .option('--chart <file>', 'write a chart, as SVG'),
).action(bench);

addEngineFlags(
  program
    .command('demo <file>')
    .description('continue a file, with each token coloured by its drafter')
    .requiredOption('--line <number>', 'the first line that the model writes', wholeNumber),
).action(demo);

program.command('doctor').description('check the installation, and print what a bug report needs').action(doctor);

const models = program.command('models').description('list, pull or remove models');
models
  .command('list', { isDefault: true })
  .description('show the presets and what is installed')
  .option('--json')
  .action(listCommand);
addModelFlags(
  models.command('pull <name>').description('install or repair a preset, a hub id, a folder or auto'),
).action(pullCommand);
models
  .command('remove <name>')
  .description('remove a model from the store')
  .addOption(new Option('--weights <type>', 'only this form of it').choices(WEIGHT_TYPES))
  .action(removeCommand);

process.stdout.on('error', (error) => {
  if (codeOf(error) === 'EPIPE') process.exit(0); // the reader, such as `head`, has all that it wants
  throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  say(
    `foredraft: ${messageOf(error)}${error instanceof DamagedModelError ? ' "foredraft models pull" repairs the model.' : ''}`,
  );
  process.exitCode = error instanceof InputError ? 2 : 1;
  process.stdin.destroy();
});
