import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { withLock } from '../store/lock';
import { hears, type Meeting, reach, readMeeting } from './meeting';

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

function removeSocket({ address }: Meeting): void {
  if (!/[\\/]foredraft-\w+[\\/]engine\.sock$/.test(address)) return;
  try {
    rmSync(address, { force: true });
    rmdirSync(dirname(address));
  } catch {
    // The system has cleared it.
  }
}

/** Windows that come after this start another engine. */
export function withdraw(record: string): void {
  if (readMeeting(record)?.pid === process.pid) rmSync(record, { force: true });
}

/**
 * Listens for windows, and says where in `record`. If another engine got there first, it gives that one's meeting
 * instead. `onWindow` gets the sockets that knew the knock.
 */
export async function listenForWindows(record: string, onWindow: (socket: Socket) => void): Promise<Meeting> {
  let own: Meeting | undefined;
  const listen = async (): Promise<Meeting> => {
    const meeting = { pid: process.pid, address: newAddress(), knock: secret(), answer: secret() };
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      socket.on('error', () => socket.destroy());
      void hears(socket, meeting.knock).then((isKnown) => {
        if (!isKnown) return void socket.destroy();
        socket.write(meeting.answer);
        onWindow(socket);
      });
    });
    await once(server.listen(meeting.address), 'listening');
    process.on('exit', () => {
      withdraw(record);
      removeSocket(meeting);
    });
    return (own = meeting);
  };
  try {
    mkdirSync(dirname(record), { recursive: true });
    return await withLock(record, {}, async () => {
      const other = readMeeting(record);
      if (other && (await reach(other))?.destroy()) return other;
      if (other) removeSocket(other);
      const partial = `${record}.${process.pid}.tmp`;
      writeFileSync(partial, JSON.stringify(await listen()), { mode: 0o600 });
      renameSync(partial, record);
      return own!;
    });
  } catch {
    return own ?? listen(); // With a full or read-only store, it serves the window that started it.
  }
}
