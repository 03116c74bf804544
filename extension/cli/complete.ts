import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Completer } from '../completion/completer';
import { type Cursor, cursorAt, cursorOf } from '../completion/cursor';
import type { Outcome, Trigger } from '../completion/outcome';
import { PROMPTED_EDITS } from '../completion/prompt/recent-edits';
import { RelatedCode } from '../completion/prompt/related';
import { Document } from '../documents/document';
import { EditLog } from '../documents/history/edit-log';
import type { FileHunk } from '../documents/history/hunks';
import { logOfVersions } from '../documents/history/versions';
import { inSlices } from '../documents/workspace/slices';
import { connectToServer, serverCompleter } from '../engine/server-completion';
import { InputError } from '../errors';
import type { Options } from '../protocol/options';
import { existingFolder, type Flags } from './arguments';
import { readSource, splitAt } from './input';
import { print, serveLines, toJson } from './json-lines';
import { optionsFrom } from './setting-flags';
import { openWorkspace, say, serverKey, startEngine } from './startup';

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
  previous: z.string().optional(),
  trigger: z.enum(['automatic', 'invoke', 'idle']).default('automatic'),
});

/** The local engine, or a server. */
interface Source {
  completer: Completer;
  /** Finds the workspace's files, and for the local engine indexes those nearest to `path`, for at most `mostMs`. */
  readWorkspace(path: string, mostMs?: number): Promise<void>;
  end(): Promise<void> | void;
}

async function openSource(options: Options, folder: string | undefined): Promise<Source> {
  if (options.server) {
    const workspace = openWorkspace(options, folder);
    const generator = await connectToServer(options, serverKey());
    await generator.awaitModel();
    return {
      completer: serverCompleter(generator, new RelatedCode(workspace), options),
      readWorkspace: () => inSlices(workspace.scan()),
      end: () => generator.close(),
    };
  }
  const engine = await startEngine(options, folder);
  return {
    completer: engine.completer,
    async readWorkspace(path, mostMs) {
      await inSlices(engine.workspace.scan());
      await engine.indexWorkspace(path, mostMs ? AbortSignal.timeout(mostMs) : undefined);
    },
    end: () => engine.models.controllers.save(),
  };
}

async function answer({ completer }: Source, cursor: Cursor, trigger: Trigger): Promise<Outcome> {
  return { ...(await completer.complete(cursor, trigger)), trace: undefined };
}

function editsSince(previous: string, document: Document): FileHunk[] {
  const { edits } = logOfVersions(document.path, [previous, document.text]);
  return edits.slice(-PROMPTED_EDITS).filter((edit) => document.mayQuote(edit, edits));
}

async function completeLines(flags: CompleteFlags): Promise<void> {
  const source = await openSource(optionsFrom(flags), flags.workspace);
  const root = flags.workspace ? existingFolder(flags.workspace) : process.cwd();
  await source.readWorkspace(join(root, '_'));
  let document: Document | undefined;
  await serveLines(requestSchema, ({ path, prefix, suffix, trigger, previous }) => {
    // Lines in a row with one path are versions of one document, so the drafters learn what was deleted between them.
    if (document?.path === resolve(root, path)) document.setText(prefix + suffix);
    else document = new Document(resolve(root, path), prefix + suffix, undefined, 0, new EditLog());
    const cursor = cursorAt(document, prefix.length);
    return answer(source, { ...cursor, edits: previous === undefined ? [] : editsSince(previous, document) }, trigger);
  }).finally(() => source.end());
}

/** One request cannot earn back the indexing of a large workspace, so it takes the nearest files for this long. */
const ONE_OFF_INDEXING_MS = 1000;

async function completeFile(file: string, flags: CompleteFlags): Promise<void> {
  if (!flags.line || !flags.column) throw new InputError('complete FILE needs --line and --column.');
  const options = optionsFrom(flags);
  const path = resolve(file);
  const cursor = cursorOf({ path, ...splitAt(readSource(file), flags.line, flags.column) });
  const source = await openSource(options, flags.workspace);
  await source.readWorkspace(path, ONE_OFF_INDEXING_MS);
  const outcome = await answer(source, cursor, flags.trigger ?? 'automatic').finally(() => source.end());
  if (flags.json) await print(toJson(outcome));
  else if (outcome.outcome === 'suggested') await print(outcome.insertText);
  else say(`No suggestion: ${outcome.outcome}${outcome.reason ? ` (${outcome.reason})` : ''}.`);
}

export function complete(file: string | undefined, flags: CompleteFlags): Promise<void> {
  if (Boolean(file) === Boolean(flags.stdin))
    throw new InputError('complete takes either FILE with --line and --column, or --stdin.');
  return file ? completeFile(file, flags) : completeLines(flags);
}
