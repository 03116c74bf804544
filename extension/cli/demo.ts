import { resolve } from 'node:path';
import { styleText } from 'node:util';
import { percent } from '../bench/report';
import { cursorOf } from '../completion/cursor';
import type { TextResult, TraceToken } from '../completion/generator';
import { type DrafterFacts, listedDrafter } from '../protocol/drafters';
import type { Options } from '../protocol/options';
import type { Flags } from './arguments';
import { readSource, splitAt } from './input';
import { print } from './json-lines';
import { optionsFrom } from './setting-flags';
import { startEngine } from './startup';
import { formatTable } from './table';

const TERMINAL_COLOURS: Record<DrafterFacts['colour'], Parameters<typeof styleText>[0]> = {
  green: 'green',
  blue: 'cyan',
  yellow: 'yellow',
  purple: 'magenta',
  orange: 'yellowBright',
  red: 'red',
};
const SHOWN_LINES = 8;
const TOKENS = 48;

function coloured({ text, drafter }: TraceToken): string {
  const colour = drafter && listedDrafter(drafter)?.colour;
  return colour ? styleText(TERMINAL_COLOURS[colour], text) : text;
}

/** Completes a file from the start of a line, with plain decoding, each drafter and all of them, and shows who drafted what. */
export async function demo(file: string, flags: Flags & { line: number }): Promise<void> {
  const { prefix } = splitAt(readSource(file), flags.line, 1);
  const engine = await startEngine(optionsFrom(flags));
  const { completer, generator } = engine;
  const cursor = cursorOf({ path: resolve(file), prefix, suffix: '' });
  const request = {
    prompt: completer.prompter.promptAt(cursor, completer.prompter.frameAt(cursor)),
    sampling: { ...completer.options.sampling, seed: engine.options.seed ?? 0 },
  };
  const hasDraftModel = engine.drafterStates().some(({ name, state }) => name === 'model' && state !== 'absent');
  const modes: Options['drafters'][] = hasDraftModel
    ? [[], ['context'], ['model'], ['context', 'model']]
    : [[], ['context']];
  const results: TextResult[] = [];
  for (const drafters of modes) {
    generator.speculator = engine.speculatorFor({ ...engine.options, drafters });
    await generator.prefill(request.prompt);
    results.push(await generator.generate({ ...request, maxTokens: TOKENS }));
  }

  const [plain] = results;
  const { trace, text } = results[results.length - 1];
  const written = trace.flat().filter((token) => token.probability !== undefined);
  // The first tokens write the healed end of the prompt again.
  const healedLength = written.reduce((length, token) => length + token.text.length, -text.length);
  const lead = `${cursor.above.slice(-SHOWN_LINES).join('\n')}\n`;
  await print(`\n${file}, line ${flags.line}, by ${engine.models.manifest.source}\n`);
  await print(`${styleText('dim', lead.slice(0, lead.length - healedLength))}${written.map(coloured).join('')}\n`);
  await print(
    `Drafted by ${['context', 'model'].map((drafter) => coloured({ text: drafter, drafter })).join(', ')}, or written by the target itself.\n`,
  );
  const rows = results.map(({ stats, text: written }, index) => [
    [modes[index]].flat().join(' + ') || 'none (plain)',
    percent(stats.accepted, stats.drafted),
    (1 + stats.accepted / stats.passes).toFixed(2),
    ((1000 * stats.generatedTokens) / stats.decodeMs).toFixed(1),
    `${(plain.stats.decodeMs / stats.decodeMs).toFixed(2)}x`,
    written === plain.text ? 'yes' : 'NO',
  ]);
  await print(formatTable([['drafters', 'accepted', 'tokens/pass', 'tokens/s', 'speed-up', 'same text'], ...rows]));
}
