// The commands and their flags.
import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { WORKLOADS } from '../bench/speed';
import { InputError } from '../errors';
import { WEIGHT_TYPES } from '../model/manifest';
import { collect, listOf, numberBetween, wholeNumber } from './arguments';
import { bench } from './bench';
import { complete } from './complete';
import { buildCommand } from './datastore';
import { demo } from './demo';
import { doctor } from './doctor';
import { edit } from './edit';
import { generate } from './generate';
import { lsp } from './lsp';
import { exportCommand, importCommand, listCommand, pullCommand, removeCommand } from './models';
import { serve } from './serve';
import { addSettingFlags } from './setting-flags';
import { trainDraft, trainMedusa } from './train';

export const program = new Command('foredraft')
  .description('Code completion on your own machine, by speculative decoding.')
  .version(version)
  .exitOverride();

function addEngineFlags(command: Command, kind: 'engine' | 'suggest' = 'engine', isEditor = false): Command {
  return addSettingFlags(command.option('--workspace <folder>', 'a folder, for context and drafts'), kind, isEditor);
}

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
  'suggest',
).action(complete);

addEngineFlags(
  program
    .command('lsp')
    .description('give inline completions to another editor, as a language server')
    .requiredOption('--stdio', 'talk over standard input and output')
    .addOption(new Option('--clientProcessId <pid>').hideHelp()), // some clients add it
  'suggest',
  true,
).action(lsp);

addEngineFlags(
  program
    .command('edit')
    .description("suggest the edit that follows from a file's last changes, for each JSON line of standard input")
    .requiredOption('--stdin', 'read {"path", "versions", "cursor"} lines'),
).action(edit);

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
    .option('--cursors <count>', 'places to measure at in each folder, or with --replay lines to type', wholeNumber)
    .option('--humaneval <file>', 'also measure on these HumanEval infilling tasks (.jsonl or .jsonl.gz)')
    .addOption(
      new Option('--quality', 'measure how often suggestions are right instead').conflicts(['typing', 'chart']),
    )
    .addOption(
      new Option(
        '--replay',
        "measure keystrokes saved instead, while commits of each folder's git history are typed again",
      ).conflicts(['quality', 'typing', 'serving', 'edits']),
    )
    .addOption(
      new Option(
        '--beside <cli.js>',
        'measure another release too, with --replay, --typing, --edits or else --quality',
      ).conflicts('serving'),
    )
    .addOption(new Option('--typing', 'measure waits while typing is replayed in real time instead').conflicts('chart'))
    .addOption(
      new Option('--serving', 'measure a server with 1 to 16 clients instead').conflicts([
        'quality',
        'typing',
        'chart',
      ]),
    )
    .addOption(
      new Option(
        '--edits',
        "measure next edits instead, on each folder's git history or its EditFlow or cursortab cases",
      ).conflicts(['quality', 'typing', 'serving', 'chart']),
    )
    .option('--workloads <list>', `only these of ${Object.keys(WORKLOADS).join(',')}`, listOf(Object.keys(WORKLOADS)))
    .option('--modes <list>', 'only these beside plain: all, branches, chains, DRAFTER or without-DRAFTER', listOf())
    .option('--json', 'print the report as JSON')
    .addOption(new Option('--take-turns').hideHelp())
    .option('--chart <file>', 'write a chart, as SVG'),
).action(bench);

addEngineFlags(
  program
    .command('demo <file>')
    .description('continue a file, with each token coloured by its drafter')
    .requiredOption('--line <number>', 'the first line that the model writes', wholeNumber),
).action(demo);

addEngineFlags(
  program
    .command('serve')
    .description("offer the engine over HTTP, with OpenAI's completions and llama.cpp's infill")
    .option('--port <number>', '0 takes a free one', numberBetween(0, 65535), 8012)
    .option('--host <address>', 'any but loopback needs a key', '127.0.0.1')
    .option('--api-key <key>', 'what clients must send; FOREDRAFT_API_KEY keeps it out of the process list')
    .option('--allow-host <name>', 'a name that a proxy calls this server by; may be repeated', collect)
    .option('--parallel <count>', 'requests that share a pass', numberBetween(1, 64), 16)
    .option('--max-tokens <count>', 'the longest answer, whatever a request asks for', wholeNumber, 256)
    .option('--queue <count>', 'further requests that may wait; the next gets 429', numberBetween(0), 32),
).action(serve);

addSettingFlags(
  program
    .command('datastore')
    .description('make a body of code into drafts')
    .command('build <folders...>')
    .description("index the folders' source files for the model's tokenizer")
    .option('--output <file>', 'default: in the store, where it is used without being named')
    .option('--json'),
  'corpus',
).action(buildCommand);

const train = program.command('train').description('train drafters on your own code; it needs Python');
const addTrainingFlags = (command: Command, epochs: number): Command =>
  addSettingFlags(command, 'corpus')
    .option('--passages <count>', 'how many the model continues, by 96 tokens each', wholeNumber, 640)
    .option('--epochs <count>', 'how often they are gone through', wholeNumber, epochs)
    .option('--json', 'print the report as JSON');
addTrainingFlags(train.command('medusa <folders...>').description('train Medusa heads for the model'), 4).action(
  trainMedusa,
);
addTrainingFlags(train.command('draft <folders...>').description("tune the draft model on the model's output"), 1)
  .requiredOption('--output <folder>', 'a new folder, for the checkpoint')
  .action(trainDraft);

program.command('doctor').description('check the installation, and print what a bug report needs').action(doctor);

const models = program.command('models').description('list, pull, remove, export or import models');
models
  .command('list', { isDefault: true })
  .description('show the presets and what is installed')
  .option('--json')
  .allowExcessArguments()
  .action((flags: { json?: boolean }, { args }: Command) => {
    if (args.length === 0) return listCommand(flags);
    const known = models.commands.map((command) => command.name());
    throw new InputError(`models has no command "${args[0]}". It has ${known.join(', ')}.`);
  });
addSettingFlags(
  models
    .command('pull <name>')
    .description('install or repair a preset, a hub id, a folder, a GGUF file, ollama:NAME or auto'),
  'install',
).action(pullCommand);
models
  .command('remove <name>')
  .description('remove a model from the store')
  .addOption(new Option('--weights <type>', 'only this form of it').choices(WEIGHT_TYPES))
  .action(removeCommand);
models
  .command('export <name> <file>')
  .description('write an installed model to one file, for a machine without a network')
  .addOption(new Option('--weights <type>', 'only this form of it').choices(WEIGHT_TYPES))
  .action(exportCommand);
models.command('import <file>').description('install the models of an exported file').action(importCommand);
