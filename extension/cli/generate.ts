import { join } from 'node:path';
import * as z from 'zod';
import { existingFolder, type Flags } from './arguments';
import { serveLines } from './json-lines';
import { optionsFrom } from './setting-flags';
import { startEngine } from './startup';

const requestSchema = z.object({ prompt: z.string(), maxTokens: z.number().int().min(0).default(32) });

/** Continues raw text: no template, healing or filter. */
export async function generate(flags: Flags): Promise<void> {
  const engine = await startEngine(optionsFrom(flags), flags.workspace);
  if (flags.workspace) await engine.indexWorkspace(join(existingFolder(flags.workspace), '_'));
  const { sampling } = engine.completer.options;
  await serveLines(requestSchema, async ({ prompt, maxTokens }) => {
    const { text, tokens, stats } = await engine.generator.generate({
      prompt: { segments: [prompt], heal: false },
      maxTokens,
      sampling,
    });
    return { text, tokens: tokens.map(({ id }) => id), stats };
  });
  engine.models.controllers.save();
}
