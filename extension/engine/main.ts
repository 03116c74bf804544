// The engine process. It holds ONNX Runtime, so that a pass or a crash never holds up the editor.
import {
  type CancellationToken,
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type RequestType,
  ResponseError,
} from 'vscode-jsonrpc/node';
import { messageOf } from '../errors';
import { PRESETS } from '../hub/catalog';
import { DamagedModelError } from '../runtime/manifest';
import { lowerPriority } from '../runtime/threads';
import { fallBackFromQwen, lineMs, machineSpeed } from './auto-preset';
import { downloadFacts } from './download';
import { install } from './install';
import { listModels, removeDamagedModels, removeModel } from './model-store';
import { planModels, threadsOf } from './plan';
import * as protocol from './protocol';
import { Service } from './service';
import { isFolder } from './sources';

const ALIVE_MS = 1000;

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
const service = new Service();

function serve<P, R>(type: RequestType<P, R, void>, answer: (params: P, signal: AbortSignal) => Promise<R> | R): void {
  connection.onRequest(type.method, async (params: P, token: CancellationToken) => {
    const control = new AbortController();
    token.onCancellationRequested(() => control.abort());
    if (token.isCancellationRequested) control.abort();
    const beating = setInterval(() => void connection.sendNotification(protocol.Alive, {}), ALIVE_MS);
    try {
      return await answer(params, control.signal);
    } catch (error) {
      throw new ResponseError(error instanceof DamagedModelError ? protocol.DAMAGED_MODEL : 0, messageOf(error));
    } finally {
      clearInterval(beating);
    }
  });
}

serve(protocol.Load, ({ options, standIn }) => service.load(options, standIn));
serve(protocol.Configure, (options) => service.configure(options));
serve(protocol.Complete, async (params, signal) => ({
  outcome: await service.complete(params, signal),
  drafters: service.drafters,
}));
serve(protocol.Idle, (params, signal) => service.idle(params, signal).then(() => service.drafters));
serve(protocol.Describe, ({ models }, signal) =>
  Promise.all(models.filter(({ source }) => !isFolder(source)).map(({ source }) => downloadFacts(source, { signal }))),
);
serve(protocol.Install, async ({ model, options }, signal) => {
  let last = '';
  const onProgress = (progress: protocol.InstallProgress): void => {
    const shown = `${progress.stage} ${Math.floor(progress.share * 100)}`;
    if (shown !== last) void connection.sendNotification(protocol.Progress, progress);
    last = shown;
  };
  try {
    await install(model, { threads: threadsOf(options), signal, onProgress });
    return {};
  } catch (error) {
    return { notice: fallBackFromQwen(options, error) };
  }
});
serve(protocol.ListModels, listModels);
serve(protocol.EstimateLines, async (options) => {
  const speed = await machineSpeed(threadsOf(options));
  return Object.fromEntries(PRESETS.map((preset) => [preset.name, lineMs(preset, speed)]));
});
serve(protocol.RemoveModel, async ({ source, weights }) => void (await removeModel(source, weights)));
serve(protocol.RemoveDamaged, async (options) => {
  const { target, draft } = await planModels(options);
  await removeDamagedModels([target.source, draft?.source]);
});
connection.onNotification(protocol.SetFolders, (folders) => service.setFolders(folders));
connection.onNotification(protocol.FilesChanged, ({ paths }) => service.workspace.markChanged(paths));
connection.onNotification(protocol.SetDocument, ({ path, text }) => service.workspace.setOpen(path, text));

// The channel closes however the editor ends, so the engine never outlives it.
process.on('disconnect', () => {
  service.save();
  process.exit(0);
});
lowerPriority();
connection.listen();
