import { type CancellationToken, type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import { messageOf } from '../errors';
import { PRESETS } from '../hub/catalog';
import { DamagedModelError } from '../runtime/manifest';
import { threadsOf } from '../runtime/threads';
import { fallBackFromQwen, lineMs, reconsider } from './auto-preset';
import { machineSpeed } from './auto-record';
import { downloadFacts } from './download';
import { install } from './install';
import { listModels, removeDamagedModels, removeModel } from './model-store';
import { missingModels, planModels } from './plan';
import * as protocol from './protocol';
import type { Service } from './service';
import { isFolder } from './sources';

const ALIVE_MS = 1000;

/** Answers one window's requests. They are all cancelled when `gone` fires. */
export function answerRequests(connection: MessageConnection, service: Service, gone: AbortSignal): void {
  function notify<P>(type: protocol.Notification<P>, params: P): void {
    if (!gone.aborted) connection.sendNotification(type.method, params).catch(() => undefined);
  }
  function hear<P>(type: protocol.Notification<P>, listener: (params: P) => void): void {
    connection.onNotification(type.method, listener);
  }
  function serve<P, R>(type: protocol.Request<P, R>, answer: (params: P, signal: AbortSignal) => Promise<R> | R): void {
    connection.onRequest(type.method, async (params: P, token: CancellationToken) => {
      const control = new AbortController();
      const cancel = (): void => control.abort();
      token.onCancellationRequested(cancel);
      gone.addEventListener('abort', cancel);
      if (token.isCancellationRequested) cancel();
      const beating = setInterval(() => notify(protocol.Alive, {}), ALIVE_MS);
      try {
        return await answer(params, control.signal);
      } catch (error) {
        throw new ResponseError(error instanceof DamagedModelError ? protocol.DAMAGED_MODEL : 0, messageOf(error));
      } finally {
        clearInterval(beating);
        gone.removeEventListener('abort', cancel);
      }
    });
  }

  serve(protocol.Load, (params) => service.load(params));
  serve(protocol.Configure, (options) => service.configure(options));
  serve(protocol.Complete, async (params, signal) => ({
    outcome: await service.complete(params, signal),
    status: service.status,
  }));
  serve(protocol.Idle, (params, signal) => service.idle(params, signal).then(() => service.status));
  serve(protocol.Describe, ({ models }, signal) =>
    Promise.all(
      models.filter(({ source }) => !isFolder(source)).map(({ source }) => downloadFacts(source, { signal })),
    ),
  );
  serve(protocol.Install, async ({ model, options }, signal) => {
    let last = '';
    const onProgress = (progress: protocol.InstallProgress): void => {
      const shown = `${progress.stage} ${Math.floor(progress.share * 100)}`;
      if (shown !== last) notify(protocol.Progress, progress);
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
  serve(protocol.ListModels, listModels);
  serve(protocol.EstimateLines, async (options) => {
    const speed = await machineSpeed(options);
    return Object.fromEntries(PRESETS.map((preset) => [preset.name, lineMs(preset, speed)]));
  });
  serve(protocol.Reconsider, async (options, signal) => {
    const better = await reconsider(options, signal);
    return better ? missingModels(await planModels({ ...options, model: better.name })) : [];
  });
  serve(protocol.RemoveModel, async ({ source, weights }) => void (await removeModel(source, weights)));
  serve(protocol.RemoveDamaged, async (options) => {
    const { target, draft } = await planModels(options);
    await removeDamagedModels([target.source, draft?.source]);
  });
  hear(protocol.SetFolders, (folders) => service.setFolders(folders));
  hear(protocol.FilesChanged, ({ paths }) => service.workspace.markChanged(paths));
  hear(protocol.SetDocument, ({ path, text }) => service.workspace.setOpen(path, text));

  connection.listen();
}
