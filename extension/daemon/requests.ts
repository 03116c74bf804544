import { InputError } from '../errors';
import { fallBackFromQwen, lineMs, reconsider } from '../install/auto/preset';
import { machineSpeed } from '../install/auto/record';
import { PRESETS } from '../install/catalog';
import { downloadFacts } from '../install/download';
import { install } from '../install/install';
import { localModels } from '../install/local-models';
import { listModels, removeDamagedModels, removeModel } from '../install/model-store';
import { missingModels, planModels } from '../install/plan';
import { isLocal } from '../install/sources';
import * as protocol from '../protocol/messages';
import { threadsOf } from '../runtime/threads';
import { answerGpu, judgeGpu } from './gpu-choice';
import type { Responder } from './responder';
import type { ClientSession } from './session';

/** A request that fails counts as a crash of the engine, and bad input is none. Gives the reason for that. */
function reasonOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  throw error;
}

/** The messages about suggestions, and the documents and files behind them. */
export function serveSession(client: Responder, session: ClientSession): void {
  const { documents, workspace } = session;
  client.serve(protocol.Load, (params) => session.load(params));
  client.serve(protocol.Configure, (options) => session.configure(options));
  client.serve(protocol.Complete, async (params, signal) => ({
    outcome: await session
      .complete(params, signal)
      .catch((error: unknown) => ({ outcome: 'excluded' as const, reason: reasonOf(error) })),
    status: session.status,
  }));
  client.serve(protocol.PredictEdit, (params, signal) =>
    session
      .predictEdit(params, signal)
      .catch((error: unknown) => ({ outcome: 'none' as const, reason: reasonOf(error) })),
  );
  client.serve(protocol.Idle, (params, signal) =>
    session
      .idle(params, signal)
      .catch(reasonOf)
      .then(() => session.status),
  );
  client.hear(protocol.DocumentPiece, ({ id, changes }) => documents.addPiece(id, changes));
  client.hear(protocol.OpenDocument, (params) => documents.open(params));
  client.hear(protocol.EditDocument, (params) => documents.edit(params));
  client.hear(protocol.CloseDocument, ({ id }) => documents.close(id));
  client.hear(protocol.SetFolders, (folders) => session.setFolders(folders));
  client.hear(protocol.FilesChanged, ({ paths }) => workspace.markChanged(paths));
  client.hear(protocol.SetRemoteFile, ({ path, text }) => workspace.setOpen(path, text));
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
      await install(model, {
        threads: threadsOf(options),
        kernels: options.kernels,
        mayStream: options.memoryLimitMB !== 'auto',
        signal,
        onProgress,
      });
      return {};
    } catch (error) {
      return { notice: fallBackFromQwen(options, error) };
    }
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
    const { targetSpec, draftSpec } = await planModels(options);
    await removeDamagedModels([targetSpec.source, draftSpec?.source]);
  });
}
