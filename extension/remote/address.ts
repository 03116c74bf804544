import { InputError } from '../errors';

/** A server's address without a trailing slash or `/v1`, to which an engine's paths are appended. */
export function rootOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // The address is not quoted, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError("The server's address must start with http:// or https:// and name a host.");
  if (url.username || url.password || url.search)
    throw new InputError("The server's address must have no user name, password or query. Give the key by itself.");
  return url.origin + url.pathname.replace(/(\/v1(\/completions)?)?\/*$/, '');
}

/** Whether what is sent to this address stays on this machine. */
export function isLoopback(address: string): boolean {
  const { hostname } = new URL(address);
  return /^(localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]{1,4}\])$/.test(hostname);
}
