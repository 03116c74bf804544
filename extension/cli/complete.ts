import { join, resolve } from 'node:path';
import * as z from 'zod';
import { cursorOf } from '../completion/cursor';
import type { CompletionRequest, Outcome } from '../completion/outcome';
import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { existingFolder, type Flags, optionsFrom } from './arguments';
import { readSource, splitAt } from './input';
import { print, serveLines, toJson } from './json-lines';
import { say, startEngine } from './startup';

type CompleteFlags = Flags & {
  line?: number;
  column?: number;
  stdin?: boolean;
  json?: boolean;
  trigger?: 'automatic' | 'invoke';
};

const requestSchema = z.object({
  path: z.string().default('untitled'),
  prefix: z.string(),
  suffix: z.string().default(''),
  trigger: z.enum(['automatic', 'invoke', 'idle']).default('automatic'),
});

async function answer(engine: Engine, request: CompletionRequest): Promise<Outcome> {
  const outcome = await engine.completer.complete(cursorOf(request), request.trigger);
  return { ...outcome, trace: undefined };
}

async function completeLines(flags: CompleteFlags): Promise<void> {
  const engine = await startEngine(optionsFrom(flags), flags.workspace);
  const root = flags.workspace ? existingFolder(flags.workspace) : process.cwd();
  await engine.indexWorkspace(join(root, '_'));
  await serveLines(requestSchema, (request) => answer(engine, { ...request, path: resolve(root, request.path) }));
  engine.models.saveExperience();
}

/** One request cannot earn back the indexing of a large workspace, so it takes the nearest files for this long. */
const ONE_OFF_INDEXING_MS = 1000;

async function completeFile(file: string, flags: CompleteFlags): Promise<void> {
  if (!flags.line || !flags.column) throw new InputError('complete FILE needs --line and --column.');
  const options = optionsFrom(flags);
  const path = resolve(file);
  const request = {
    path,
    ...splitAt(readSource(file), flags.line, flags.column),
    trigger: flags.trigger ?? 'automatic',
  };
  const engine = await startEngine(options, flags.workspace);
  await engine.scanWorkspace();
  await engine.indexWorkspace(path, AbortSignal.timeout(ONE_OFF_INDEXING_MS));
  const outcome = await answer(engine, request);
  engine.models.saveExperience();
  if (flags.json) await print(toJson(outcome));
  else if (outcome.outcome === 'suggested') await print(outcome.insertText);
  else say(`No suggestion: ${outcome.outcome}${outcome.reason ? ` (${outcome.reason})` : ''}.`);
}

export function complete(file: string | undefined, flags: CompleteFlags): Promise<void> {
  if (Boolean(file) === Boolean(flags.stdin))
    throw new InputError('complete takes either FILE with --line and --column, or --stdin.');
  return file ? completeFile(file, flags) : completeLines(flags);
}
