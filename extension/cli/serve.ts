import { once } from 'node:events';
import { join } from 'node:path';
import { requireSafe } from '../server/access';
import { CompletionServer } from '../server/server';
import { existingFolder, type Flags } from './arguments';
import { print } from './json-lines';
import { optionsFrom } from './setting-flags';
import { say, startEngine } from './startup';

type ServeFlags = Flags & {
  port: number;
  host: string;
  apiKey?: string;
  allowHost?: string[];
  parallel: number;
  queue: number;
  maxTokens: number;
};

export async function serve(flags: ServeFlags): Promise<void> {
  const { port, host, parallel, queue } = flags;
  const access = {
    host,
    key: flags.apiKey ?? (process.env.FOREDRAFT_API_KEY || undefined),
    allowedHosts: flags.allowHost,
  };
  requireSafe(access); // before a download
  const engine = await startEngine(optionsFrom(flags), flags.workspace, parallel);
  if (flags.workspace) await engine.indexWorkspace(join(existingFolder(flags.workspace), '_'));
  const server = await CompletionServer.listen(engine, {
    ...access,
    port,
    mostRequests: parallel + queue,
    mostTokens: flags.maxTokens,
    log: say,
  });
  const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  await print(`${engine.models.manifest.source} is served at ${server.url}`);
  await stopped;
  await server.close();
  engine.models.controllers.save();
}
