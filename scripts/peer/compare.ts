// The same prompts through Foredraft and llama.cpp, in turns.
import { basename } from 'node:path';
import { Command } from 'commander';
import { CODE_FILES } from '../../extension/bench/cases';
import { peakMemoryMB, sum } from '../../extension/bench/report';
import { loopStart } from '../../extension/bench/speed';
import { enterFolder, HIDDEN_LINES } from '../../extension/bench/suite';
import { addEngineFlags, existingFolder, type Flags, optionsFrom, wholeNumber } from '../../extension/cli/arguments';
import { say, startEngine } from '../../extension/cli/startup';
import { formatTable } from '../../extension/cli/table';
import { threadsOf } from '../../extension/runtime/threads';
import { textOf } from '../../extension/runtime/tokenizer';
import { Peer } from './peer';

const TOKENS = 32;
const IDLE_PREFILL = "Foredraft: prefill in the editor's idle passes, first prompt only";
/** Several settings of each of its drafters, of which the best counts. */
const PEER_MODES: Record<string, object> = {
  plain: {},
  'lookup 2+, 3 tokens': { lookup: { patternLength: { min: 2 }, predictionLength: { max: 3 } } },
  'lookup 3+, 7 tokens': { lookup: { patternLength: { min: 3 }, predictionLength: { max: 7 } } },
  'draft 3 tokens': { draft: { minTokens: 3, maxTokens: 3, minConfidence: 0 } },
  'draft up to 7, if 60% sure': { draft: { minTokens: 7, maxTokens: 7, minConfidence: 0.6 } },
};

type CompareFlags = Flags & { gguf: string[]; draftGguf: string; cursors: number; flash: boolean };

async function compare(folders: string[], flags: CompareFlags): Promise<void> {
  const engine = await startEngine(optionsFrom({ ...flags, relatedCode: false }));
  const { generator, completer, options, tokenizer } = engine;
  const peers = flags.gguf.map((path) => ({ path, name: `llama.cpp ${basename(path, '.gguf')}`, peer: new Peer() }));
  const context = { threads: threadsOf(options), flashAttention: flags.flash, contextSize: completer.budget + 128 };
  for (const { path, peer } of peers) await peer.ask('load', { target: path, draft: flags.draftGguf, ...context });
  const ours = { plain: engine.decoderFor({ ...options, drafters: [] }), all: engine.decoderFor(options) };
  const times = new Map<string, { tokens: number; ms: number }[]>();
  const record = (name: string, tokens: number, ms: number): unknown =>
    times.set(name, [...(times.get(name) ?? []), { tokens, ms }]);

  for (const folder of folders.map(existingFolder)) {
    for (const { cursor } of enterFolder(engine, folder, {
      count: flags.cursors,
      extensions: CODE_FILES,
      hiddenLines: HIDDEN_LINES,
    })) {
      say(cursor.path);
      await engine.indexWorkspace(cursor.path);
      // llama.cpp does not heal tokens, so the prompt ends where a token does: before the cursor's line.
      const frame = completer.frameAt(cursor);
      const text = cursor.above
        .slice(frame.start - cursor.line)
        .join('\n')
        .trimEnd();
      const prompt = tokenizer.encode(text);
      const request = {
        prompt: { segments: [text], heal: false },
        sampling: { temperature: 0 },
        hints: completer.hintsAt(cursor, frame),
      };
      let count = TOKENS;
      ours.all.forget(); // llama.cpp keeps one prompt, so we do too
      if (!times.has(IDLE_PREFILL)) {
        generator.decoder = ours.plain;
        const { stats } = await generator.generate({ ...request, maxTokens: 0 }, new AbortController().signal);
        record(IDLE_PREFILL, stats.promptTokens, stats.prefillMs);
        ours.plain.forget();
      }
      for (const [mode, decoder] of Object.entries(ours)) {
        generator.decoder = decoder;
        const { stats: read } = await generator.generate({ ...request, maxTokens: 0 });
        if (mode === 'plain') record('Foredraft: prefill', read.promptTokens - read.reusedTokens, read.prefillMs);
        const { tokens, stats } = await generator.generate({ ...request, maxTokens: count });
        record(`Foredraft: ${mode}`, tokens.length, stats.decodeMs);
        const written = textOf(tokenizer.bytesOf(tokens));
        count = Math.max(1, tokenizer.encode(written.slice(0, loopStart(written))).length);
      }
      for (const [index, { name, peer }] of peers.entries()) {
        record(`${name}: prefill`, prompt.length - 1, await peer.ask('read', { prompt }));
        for (const [mode, settings] of Object.entries(PEER_MODES).slice(0, index === 0 ? undefined : 1)) {
          const { tokens, ms } = await peer.ask<{ tokens: number[]; ms: number }>('generate', {
            prompt,
            count,
            ...settings,
          });
          record(`${name}: ${mode}`, tokens.length, ms);
        }
      }
    }
  }
  const rows = [...times].map(([name, runs]) => [
    name,
    ((1000 * sum(runs, (run) => run.tokens)) / sum(runs, (run) => run.ms)).toFixed(2),
  ]);
  const memory = [['Foredraft', String(peakMemoryMB())]];
  for (const { name, peer } of peers) {
    memory.push([name, (await peer.ask<number>('peakMemoryMB')).toFixed(0)]);
    peer.close();
  }
  console.log(`${formatTable([['', 'tokens/s'], ...rows])}\n\n${formatTable([['', 'peak MB'], ...memory])}`);
}

void addEngineFlags(new Command('compare').argument('<folders...>'))
  .requiredOption(
    '--gguf <file>',
    'the target as GGUF; repeat it to add plain decoding with other quantizations',
    (path, paths: string[] = []) => [...paths, path],
  )
  .requiredOption('--draft-gguf <file>')
  .option('--cursors <count>', 'in each folder', wholeNumber, 2)
  .option('--no-flash', "switch llama.cpp's flash attention off")
  .action(compare)
  .parseAsync();
