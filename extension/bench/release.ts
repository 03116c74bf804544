// An engine as an editor sees it: this release's, or another's to compare with.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DaemonConnection } from '../client/connection';
import { ClientSession, type SessionSetup } from '../daemon/session';
import type { FileHunk } from '../documents/history/hunks';
import { Calibrations } from '../engine/calibrations';
import type { Engine } from '../engine/engine';
import { InputError } from '../errors';
import * as protocol from '../protocol/messages';
import type { Options } from '../protocol/options';
import { storeHome } from '../store/home';

export const THIS_RELEASE = 'this release';
export const OTHER_RELEASE = 'other release';

export interface Release {
  name: string;
  setFolders(paths: string[]): void;
  open(params: protocol.OpenParams): void;
  edit(params: protocol.EditParams): void;
  close(id: number): void;
  complete(params: protocol.CompleteParams, signal: AbortSignal): Promise<protocol.TypedOutcome>;
  predictEdit(params: protocol.PredictParams, signal: AbortSignal): Promise<FileHunk | undefined>;
  idle(params: protocol.IdleParams, signal: AbortSignal): Promise<unknown>;
  end(): Promise<void>;
}

/** A session in this process, on the engine's models. */
export async function thisRelease(
  engine: Engine,
  setup: SessionSetup = {},
): Promise<Release & { session: ClientSession }> {
  const session = new ClientSession({ ...setup, pool: engine.pool, calibrations: new Calibrations(false) });
  await session.load({ options: engine.options, standIn: false });
  return {
    name: THIS_RELEASE,
    session,
    setFolders: (paths) => session.setFolders({ paths, excluded: [] }),
    open: (params) => session.documents.open(params),
    edit: (params) => session.documents.edit(params),
    close: (id) => session.documents.close(id),
    complete: (params, signal) => session.complete(params, signal),
    async predictEdit(params, signal) {
      const outcome = await session.predictEdit(params, signal);
      return outcome.outcome === 'suggested' ? outcome.edit : undefined;
    },
    idle: (params, signal) => session.idle(params, signal),
    end: () => session.close(),
  };
}

/** Release 0.1 calls a hunk's two sides `old` and `now`. */
type EitherHunk = FileHunk & Partial<Record<'old' | 'now', readonly string[]>>;

/** Release 0.1 keeps so many of the user's edits. */
const EARLIER_EDITS = 12;

/** An earlier release cannot read this one's models, so it has a store of its own. */
export function earlierHome(): string {
  return join(storeHome(), 'earlier');
}

/** The daemon beside another release's `cli.js`, with the same settings and context size. */
export function otherRelease(script: string, { options, completer }: Engine): Promise<Release> {
  return daemonRelease(
    script,
    { ...options, contextTokens: completer.prompter.contextSize },
    { FOREDRAFT_HOME: earlierHome() },
  );
}

/** It installs the models that it lacks. */
export async function daemonRelease(script: string, options: Options, env: NodeJS.ProcessEnv): Promise<Release> {
  const entry = join(dirname(resolve(script)), 'engine.js');
  if (!existsSync(entry)) throw new InputError(`${script} is not the cli.js of a built release: ${entry} is missing.`);
  const daemon = new DaemonConnection({ entry, env });
  const load = async (): Promise<void> => {
    const { missing } = await daemon.request(protocol.Load, { options, standIn: false });
    for (const model of missing) await daemon.request(protocol.Install, { model, options });
    if (missing.length > 0) await daemon.request(protocol.Load, { options, standIn: false });
  };
  await load().catch(async (error: unknown) => {
    await daemon.stop();
    throw error;
  });
  return {
    name: OTHER_RELEASE,
    setFolders: (paths) => daemon.notify(protocol.SetFolders, { paths, excluded: [] }),
    open: (params) => daemon.notify(protocol.OpenDocument, params),
    edit: (params) => daemon.notify(protocol.EditDocument, params),
    close: (id) => daemon.notify(protocol.CloseDocument, { id }),
    complete: async (params, signal) => (await daemon.request(protocol.Complete, params, signal)).outcome,
    async predictEdit(params, signal) {
      const edits = params.edits
        .slice(-EARLIER_EDITS)
        .map((edit): EitherHunk => ({ ...edit, old: edit.oldLines, now: edit.newLines }));
      const outcome = await daemon.request(protocol.PredictEdit, { ...params, edits }, signal);
      if (outcome.outcome !== 'suggested') return undefined;
      const edit: EitherHunk = outcome.edit;
      return { ...edit, oldLines: edit.old ?? edit.oldLines, newLines: edit.now ?? edit.newLines };
    },
    idle: (params, signal) => daemon.request(protocol.Idle, params, signal),
    end: () => daemon.stop(),
  };
}

/** Runs `work` with this release, and then the other if one is named. */
export async function withReleases<T>(
  engine: Engine,
  beside: string | undefined,
  work: (releases: Release[]) => Promise<T>,
): Promise<T> {
  const releases: Release[] = [await thisRelease(engine)];
  try {
    if (beside) releases.push(await otherRelease(beside, engine));
    return await work(releases);
  } finally {
    for (const release of releases) await release.end();
  }
}
