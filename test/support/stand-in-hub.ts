import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';

export const COMMIT = 'a'.repeat(40);

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A hub on loopback that serves `folders` by id. As on the real one, weights are redirected to a second host, and their
 * checksum is in the redirect. `hub.fault(request)` may take a request over by returning true.
 */
export async function standInHub(folders) {
  const hub = { requests: [], fault: undefined, url: '', close };
  const serve = (isStorage) => (request, response) => {
    const [, id, revision, name] = /^\/(.+?\/.+?)\/resolve\/(.+?)\/(.+)$/.exec(request.url) ?? [];
    const path = folders[id] && join(folders[id], name);
    const bytes = path && existsSync(path) ? readFileSync(path) : undefined;
    const seen = { id, revision, name, method: request.method, headers: request.headers, isStorage };
    hub.requests.push(seen);
    if (hub.fault?.({ ...seen, bytes, response })) return;
    if (request.url.startsWith('/api/models/')) return response.end(JSON.stringify({ cardData: { license: 'mit' } }));
    if (!bytes) return response.writeHead(404).end();
    if (name.endsWith('.safetensors') && !isStorage) {
      const linked = {
        'x-linked-etag': `"${createHash('sha256').update(bytes).digest('hex')}"`,
        'x-linked-size': bytes.length,
      };
      return response.writeHead(302, { location: storageUrl + request.url, 'x-repo-commit': COMMIT, ...linked }).end();
    }
    const start = Number(/bytes=(\d+)-/.exec(request.headers.range ?? '')?.[1] ?? 0);
    const etag = `"${createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')}"`;
    response.writeHead(start > 0 ? 206 : 200, {
      'content-length': bytes.length - start,
      ...(!isStorage && { etag, 'x-repo-commit': COMMIT }),
    });
    response.end(bytes.subarray(start));
  };
  const servers = [createServer(serve(false)), createServer(serve(true))];
  hub.url = await listen(servers[0]);
  const storageUrl = await listen(servers[1]);
  function close() {
    for (const server of servers) server.close().closeAllConnections();
  }
  return hub;
}

/** A proxy that tunnels to loopback, and nowhere else. */
export async function standInProxy() {
  const tunnels = new Set();
  const server = createServer((_, response) => response.writeHead(403).end()).on('connect', (request, socket) => {
    const [host, port] = request.url.split(':');
    if (host !== '127.0.0.1') return socket.destroy();
    tunnels.add(request.url);
    const upstream = connect(Number(port), host, () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const end of [socket, upstream]) end.on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  });
  return { url: await listen(server), tunnels, close: () => server.close() };
}
