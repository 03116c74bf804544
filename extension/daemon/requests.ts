import { StaleDocumentError } from '../documents/changes';
import { InputError, messageOf } from '../errors';
import { fallBackFromQwen, lineMs, reconsider } from '../install/auto/preset';
import { machineSpeed } from '../install/auto/record';
import { PRESETS } from '../install/catalog';
import { downloadFacts } from '../install/download';
import { install, installOptionsOf } from '../install/install';
import { localModels } from '../install/local-models';
import { listModels, removeDamagedModels, removeModel } from '../install/model-store';
import { installedFolder, missingModels, modelsOf, planModels } from '../install/plan';
import { isLocal } from '../install/sources';
import * as protocol from '../protocol/messages';
import { PassError } from '../runtime/backend';
import { answerGpu, judgeGpu } from './gpu-choice';
import type { Responder } from './responder';
import type { ClientSession } from './session';

/** Describes an error for the log, which holds nothing of the user's: what a message quotes is left out. */
function describeFault(error: unknown): string {
  const { name = 'Error', stack = '' } = Object(error) as Partial<Error>;
  const frames = stack.match(/^ +at .*/gm)?.slice(0, 4) ?? [];
  return [`${name}: ${messageOf(error).replace(/["'`/][^]*/, '…')}`, ...frames].join('\n');
}

/** The messages about suggestions, and the documents and files behind them. */
export function serveSession(client: Responder, session: ClientSession): void {
  const { documents, workspace } = session;
  /** Why a request got nothing. Only a failed pass is thrown on, and the client then starts another engine. */
  const reasonOf = (error: unknown): string => {
    if (error instanceof PassError || error instanceof StaleDocumentError) throw error;
    if (error instanceof InputError) return error.message;
    client.notify(protocol.Fault, { description: describeFault(error) });
    return 'Foredraft met an error of its own, which its log shows';
  };
  client.serve(protocol.Load, (params) => session.load(params));
  client.serve(protocol.Configure, (options) => session.configure(options));
  client.serveBriskly(protocol.Complete, async (params, signal) => ({
    outcome: await session.complete(params, signal).catch((error: unknown) => ({
      outcome: error instanceof InputError ? ('excluded' as const) : ('filtered' as const),
      reason: reasonOf(error),
    })),
    status: session.status,
  }));
  client.serveBriskly(protocol.PredictEdit, (params, signal) =>
    session
      .predictEdit(params, signal)
      .catch((error: unknown) => ({ outcome: 'none' as const, reason: reasonOf(error) })),
  );
  client.serveBriskly(protocol.Idle, (params, signal) =>
    session
      .idle(params, signal)
      .catch(reasonOf)
      .then(() => session.status),
  );
  client.on(protocol.DocumentPiece, ({ id, changes }) => documents.addPiece(id, changes));
  client.on(protocol.OpenDocument, (params) => documents.open(params));
  client.on(protocol.EditDocument, (params) => documents.edit(params));
  client.on(protocol.CloseDocument, ({ id }) => documents.close(id));
  client.on(protocol.SetFolders, (folders) => session.setFolders(folders));
  client.on(protocol.FilesChanged, ({ paths }) => workspace.markChanged(paths));
  client.on(protocol.SetRemoteFile, ({ path, text }) => workspace.setOpen(path, text));
}

/** The messages about the models in the store. */
export function serveStore(client: Responder): void {
  client.serve(protocol.Describe, ({ models }, signal) =>
    Promise.all(models.filter(({ source }) => !isLocal(source)).map(({ source }) => downloadFacts(source, { signal }))),
  );
  client.serve(protocol.Install, async ({ model, options }, signal) => {
    let last = '';
    const onProgress = (progress: protocol.InstallProgress): void => {
      const shown = `${progress.stage} ${Math.floor(progress.share * 100)}`;
      if (shown !== last) client.notify(protocol.Progress, progress);
      last = shown;
    };
    try {
      await install(model, { ...installOptionsOf(options), signal, onProgress });
      return {};
    } catch (error) {
      return { notice: fallBackFromQwen(options, error) };
    }
  });
  client.serve(protocol.PlanModels, async (options) => {
    const plan = await planModels(options);
    return { missing: missingModels(plan), folders: modelsOf(plan).flatMap((spec) => installedFolder(spec) ?? []) };
  });
  client.serve(protocol.ListModels, listModels);
  client.serve(protocol.ListLocalModels, localModels);
  client.serve(protocol.EstimateLines, async (options) => {
    const speed = await machineSpeed(options);
    return Object.fromEntries(PRESETS.map((preset) => [preset.name, lineMs(preset, speed)]));
  });
  client.serve(protocol.Reconsider, async (options, signal) => {
    const better = await reconsider(options, signal);
    return better ? missingModels(await planModels({ ...options, model: better.name })) : [];
  });
  client.serve(protocol.TryGpu, judgeGpu);
  client.serve(protocol.AnswerGpu, ({ hardware, isWanted }) => answerGpu(hardware, isWanted));
  client.serve(protocol.RemoveModel, async ({ source, weights }) => void (await removeModel(source, weights)));
  client.serve(protocol.RemoveDamaged, async (options) => {
    await removeDamagedModels(modelsOf(await planModels(options)).map(({ source }) => source));
  });
}
