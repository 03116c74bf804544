import { join, resolve } from 'node:path';
import * as z from 'zod';
import { type Cursor, cursorAt, cursorOf } from '../completion/cursor';
import type { Outcome, Trigger } from '../completion/outcome';
import { Document } from '../documents/document';
import { inSlices } from '../documents/workspace/slices';
import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import { existingFolder, type Flags } from './arguments';
import { readSource, splitAt } from './input';
import { print, serveLines, toJson } from './json-lines';
import { optionsFrom } from './setting-flags';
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

async function answer(engine: Engine, cursor: Cursor, trigger: Trigger): Promise<Outcome> {
  return { ...(await engine.completer.complete(cursor, trigger)), trace: undefined };
}

async function completeLines(flags: CompleteFlags): Promise<void> {
  const engine = await startEngine(optionsFrom(flags), flags.workspace);
  const root = flags.workspace ? existingFolder(flags.workspace) : process.cwd();
  await engine.indexWorkspace(join(root, '_'));
  let document: Document | undefined;
  await serveLines(requestSchema, ({ path, prefix, suffix, trigger }) => {
    // Lines in a row with one path are versions of one document, so the drafters hear what was deleted between them.
    if (document?.path === resolve(root, path)) document.setText(prefix + suffix);
    else document = new Document(resolve(root, path), prefix + suffix);
    return answer(engine, cursorAt(document, prefix.length), trigger);
  });
  engine.models.controllers.save();
}

/** One request cannot earn back the indexing of a large workspace, so it takes the nearest files for this long. */
const ONE_OFF_INDEXING_MS = 1000;

async function completeFile(file: string, flags: CompleteFlags): Promise<void> {
  if (!flags.line || !flags.column) throw new InputError('complete FILE needs --line and --column.');
  const options = optionsFrom(flags);
  const path = resolve(file);
  const cursor = cursorOf({ path, ...splitAt(readSource(file), flags.line, flags.column) });
  const engine = await startEngine(options, flags.workspace);
  await inSlices(engine.workspace.scan());
  await engine.indexWorkspace(path, AbortSignal.timeout(ONE_OFF_INDEXING_MS));
  const outcome = await answer(engine, cursor, flags.trigger ?? 'automatic');
  engine.models.controllers.save();
  if (flags.json) await print(toJson(outcome));
  else if (outcome.outcome === 'suggested') await print(outcome.insertText);
  else say(`No suggestion: ${outcome.outcome}${outcome.reason ? ` (${outcome.reason})` : ''}.`);
}

export function complete(file: string | undefined, flags: CompleteFlags): Promise<void> {
  if (Boolean(file) === Boolean(flags.stdin))
    throw new InputError('complete takes either FILE with --line and --column, or --stdin.');
  return file ? completeFile(file, flags) : completeLines(flags);
}
