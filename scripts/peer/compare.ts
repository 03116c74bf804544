// The same prompts through this build, an earlier release and llama-server, in turns and by one clock.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { earlierHome } from '../../extension/bench/release';
import { loopStart } from '../../extension/bench/speed';
import { collect, wholeNumber } from '../../extension/cli/arguments';
import { say } from '../../extension/cli/startup';
import { formatTable } from '../../extension/cli/table';
import { defaultThreads } from '../../extension/runtime/threads';
import { storeHome } from '../../extension/store/home';
import { type Contender, peakMB, startForedraft, startLlamaServer, stop } from './contenders';
import { PROMPT_CHARACTERS, promptsIn } from './prompts';

const TOKENS = 40;
const OWN = 'dist/cli.js';

interface Flags {
  flags: string;
  mode: string[];
  earlier?: string;
  earlierMode: string[];
  llamaServer?: string;
  llamaFlags: string;
  llamaMode: string[];
  cursors: number;
  characters: number;
}

class Entry {
  readonly prefill = { tokens: 0, ms: 0 };
  readonly decoding = { tokens: 0, ms: 0 };

  constructor(
    readonly name: string,
    readonly contender: Contender,
    /** It decodes plainly, and finds where the text of the entries after it starts to loop. */
    readonly isPlain = false,
  ) {}

  /** Gives how many tokens come before a loop. Drafts of one are all accepted, which would flatter the figures. */
  async run(prompt: string, count: number): Promise<number> {
    const startMs = performance.now();
    const { promptTokens } = await this.contender.generate(prompt, 0);
    const readMs = performance.now();
    const { text, generatedTokens } = await this.contender.generate(prompt, this.isPlain ? TOKENS : count);
    this.decoding.ms += performance.now() - readMs;
    this.decoding.tokens += generatedTokens;
    this.prefill.ms += readMs - startMs;
    this.prefill.tokens += promptTokens;
    return this.isPlain ? Math.ceil((generatedTokens * (loopStart(text) ?? text.length)) / text.length) || 1 : count;
  }
}

const words = (text: string): string[] => text.split(' ').filter(Boolean);
const rateOf = ({ tokens, ms }: Entry['prefill']): number => (1000 * tokens) / ms;

async function* entriesFor(flags: Flags, workspace: string): AsyncGenerator<Entry> {
  const foredraft = (cli: string, home: string, mode: string): Contender =>
    startForedraft(cli, home, ['--workspace', workspace, ...words(`${flags.flags} ${mode}`)]);
  yield new Entry('plain', foredraft(OWN, storeHome(), '--drafters none'), true);
  for (const mode of ['', ...flags.mode]) yield new Entry(mode || 'default', foredraft(OWN, storeHome(), mode));
  for (const mode of flags.earlier ? ['', ...flags.earlierMode] : [])
    yield new Entry(`earlier release ${mode}`, foredraft(flags.earlier!, earlierHome(), mode));
  for (const mode of flags.llamaServer ? ['', ...flags.llamaMode] : []) {
    const all = words(
      `--threads ${defaultThreads()} --ctx-size ${Math.max(1024, Math.ceil(flags.characters / 2))} ${flags.llamaFlags} ${mode}`,
    );
    yield new Entry(`llama-server ${mode}`, await startLlamaServer(flags.llamaServer!, all), mode === '');
  }
}

async function compare(folders: string[], flags: Flags): Promise<void> {
  const workspace = mkdtempSync(join(tmpdir(), 'foredraft-compare-'));
  const entries: Entry[] = [];
  try {
    const prompts = promptsIn(folders, flags.cursors, workspace, flags.characters);
    for await (const entry of entriesFor(flags, workspace)) {
      entries.push(entry);
      await entry.contender.generate('import', 4);
    }
    for (const [index, prompt] of prompts.entries()) {
      say(`prompt ${index + 1} of ${prompts.length}`);
      let count = TOKENS;
      for (const entry of entries) count = await entry.run(prompt, count);
    }
    const rows = entries.map(({ name, prefill, decoding, contender }) => [
      name,
      ...[rateOf(prefill), rateOf(decoding), peakMB(contender.process.pid!)].map((value) => value.toFixed(1)),
      `${(rateOf(entries[1].decoding) / rateOf(decoding)).toFixed(2)}x`,
    ]);
    console.log(
      formatTable([['', 'prefill, tokens/s', 'decoding, tokens/s', 'peak MB', 'default decodes at'], ...rows]),
    );
  } finally {
    for (const { contender } of entries) await stop(contender);
    rmSync(workspace, { recursive: true });
  }
}

void new Command('compare')
  .argument('<folders...>')
  .requiredOption('--flags <flags>', 'for every Foredraft, such as "--model smollm2-1.7b"')
  .option('--mode <flags>', 'one more mode of this build; may be repeated', collect, [])
  .option('--earlier <file>', "an earlier release's cli.js")
  .option('--earlier-mode <flags>', 'one more mode of it; may be repeated', collect, [])
  .option('--llama-server <program>')
  .option('--llama-flags <flags>', 'for every llama-server, such as "-m Q4_0.gguf"', '')
  .option('--llama-mode <flags>', 'one more mode of llama-server; may be repeated', collect, [])
  .option('--cursors <count>', 'in each folder', wholeNumber, 4)
  .option('--characters <count>', 'in each prompt', wholeNumber, PROMPT_CHARACTERS)
  .action(compare)
  .parseAsync();
