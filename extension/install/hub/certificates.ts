import { existsSync, readFileSync } from 'node:fs';
import tls from 'node:tls';
import { systemCertsSync } from 'system-ca';

function systemCertificates(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] }; // from Node 22.15
  try {
    return getCACertificates?.('system') ?? systemCertsSync();
  } catch {
    return []; // a bare container has none
  }
}

/** Node's own roots, the system's, and those that the usual variables name. */
export function trustedCertificates(): string[] {
  const named = [process.env.NODE_EXTRA_CA_CERTS ?? '', process.env.SSL_CERT_FILE ?? ''].filter(existsSync);
  return [...tls.rootCertificates, ...systemCertificates(), ...named.map((path) => readFileSync(path, 'utf8'))];
}
