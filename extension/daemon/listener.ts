import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Endpoint, reach, readEndpoint, receives } from '../protocol/endpoint';
import { renameSurely } from '../store/files';
import { withLock } from '../store/lock';

/** A socket's whole path may have 103 bytes on macOS. */
const LONGEST_FOLDER = 70;

function secret(): string {
  return randomBytes(24).toString('hex');
}

function newAddress(): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\foredraft-${secret()}`;
  const root = Buffer.byteLength(tmpdir()) <= LONGEST_FOLDER ? tmpdir() : '/tmp';
  return join(mkdtempSync(join(root, 'foredraft-')), 'engine.sock'); // mkdtemp admits only this user
}

function removeSocket({ address }: Endpoint): void {
  if (!/[\\/]foredraft-\w+[\\/]engine\.sock$/.test(address)) return;
  try {
    rmSync(address, { force: true });
    rmdirSync(dirname(address));
  } catch {
    // The system has cleared it.
  }
}

/** Clients that come after this start another daemon. */
export function withdraw(record: string): void {
  if (readEndpoint(record)?.pid === process.pid) rmSync(record, { force: true });
}

/**
 * Listens for clients, and says where in `record`. If another daemon got there first, it gives that one's endpoint
 * instead. `onClient` gets the sockets that passed the handshake.
 */
export async function listenForClients(record: string, onClient: (socket: Socket) => void): Promise<Endpoint> {
  let listening: Endpoint | undefined;
  const listen = async (): Promise<Endpoint> => {
    const endpoint = { pid: process.pid, address: newAddress(), clientSecret: secret(), daemonSecret: secret() };
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      socket.on('error', () => socket.destroy());
      void receives(socket, endpoint.clientSecret).then((isKnown) => {
        if (!isKnown) return void socket.destroy();
        socket.write(endpoint.daemonSecret);
        onClient(socket);
      });
    });
    await once(server.listen(endpoint.address), 'listening');
    process.on('exit', () => {
      withdraw(record);
      removeSocket(endpoint);
    });
    return (listening = endpoint);
  };
  try {
    mkdirSync(dirname(record), { recursive: true });
    return await withLock(record, {}, async () => {
      const rival = readEndpoint(record);
      if (rival && (await reach(rival))?.destroy()) return rival;
      if (rival) removeSocket(rival);
      const partial = `${record}.${process.pid}.tmp`;
      writeFileSync(partial, JSON.stringify(await listen()), { mode: 0o600 });
      renameSurely(partial, record);
      return listening!;
    });
  } catch {
    return listening ?? listen(); // With a full or read-only store, it serves the client that started it.
  }
}
