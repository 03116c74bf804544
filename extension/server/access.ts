import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { InputError } from '../errors';
import { Refusal } from './http';

export interface Access {
  /** The address to listen on. */
  host: string;
  key?: string;
  /** Names that clients may call a loopback server by, as through a reverse proxy. */
  allowedHosts?: readonly string[];
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family ? LOOPBACK.check(host, family === 6 ? 'ipv6' : 'ipv4') : host.toLowerCase() === 'localhost';
}

export function requireSafe({ host, key, allowedHosts = [] }: Access): void {
  if (key !== undefined && !/^[!-~]+$/.test(key))
    throw new InputError('The key must be printable ASCII without spaces, and not empty.');
  if (key === undefined && (!isLoopback(host) || allowedHosts.length > 0))
    throw new InputError(
      'A server that other machines can reach needs a key. Set FOREDRAFT_API_KEY, or give --api-key.',
    );
}

/**
 * A browser names the page in Origin or Sec-Fetch-Site. A page whose own name was made to resolve to this machine sends
 * that name as Host. Beyond loopback any name may be ours, and the key keeps such a page out.
 */
export function refuseWebPages(headers: IncomingHttpHeaders, { host, allowedHosts = [] }: Access): void {
  if (headers.origin !== undefined || (headers['sec-fetch-site'] ?? 'none') !== 'none')
    throw new Refusal(403, 'web_page', 'Requests from web pages are refused.');
  const name = (headers.host ?? '')
    .replace(/:\d*$/, '')
    .replace(/^\[(.*)\]$/, '$1')
    .toLowerCase();
  if (isLoopback(host) && !isLoopback(name) && !allowedHosts.some((allowed) => allowed.toLowerCase() === name))
    throw new Refusal(403, 'unknown_host', 'The Host header names another machine. --allow-host admits a name.');
}

export function requireKey({ authorization = '' }: IncomingHttpHeaders, { key }: Access): void {
  if (key === undefined) return;
  const [given, wanted] = [/^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '', key].map((text) =>
    createHash('sha256').update(text).digest(),
  );
  if (!timingSafeEqual(given, wanted))
    throw new Refusal(401, 'invalid_api_key', 'The key is missing or wrong. Send "Authorization: Bearer KEY".', {
      'www-authenticate': 'Bearer',
    });
}
