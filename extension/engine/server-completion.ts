// The completion pipeline on another engine's server.
import type { Completer } from '../completion/completer';
import type { RelatedCode } from '../completion/prompt/related';
import { trustedCertificates } from '../install/hub/certificates';
import type { Options } from '../protocol/options';
import { RemoteGenerator } from '../remote/generator';
import { completerFor } from './completer';

/** What `auto` takes. A server's prefill speed cannot be seen from here, and others may be using it. */
const CONTEXT_SIZE = 1024;

export function connectToServer(options: Options, key: string | undefined): Promise<RemoteGenerator> {
  return RemoteGenerator.connect({
    url: options.server,
    engine: options.serverEngine,
    model: options.serverModel,
    cloudHost: options.serverCloudHost,
    infill: options.serverInfill,
    timeoutMs: options.serverTimeoutMs,
    key,
    certificates: trustedCertificates(),
  });
}

export function serverCompleter(generator: RemoteGenerator, related: RelatedCode, options: Options): Completer {
  return completerFor(generator, related, options, CONTEXT_SIZE);
}
