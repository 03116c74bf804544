import type { ChildProcess } from 'node:child_process';
import { createHash, subtle } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { type Endpoint, reach, readEndpoint, receives } from '../protocol/endpoint';
import { storeHome } from '../store/home';
import type { Channel } from './channel';
import { type Launch, startProcess } from './launch';

/** A daemon may be leaving just as a client arrives. */
const ATTEMPTS = 3;
const LAST_WORDS_MS = 300;

/** Clients share a daemon only if they have the same build of the daemon, wherever it lies, the same proxy and the same `key`. */
async function recordFor({ entry, env = {} }: Launch, key: string): Promise<string> {
  const build = await subtle.digest('SHA-256', await readFile(entry).catch(() => Buffer.from(entry))); // its start will say what is wrong
  const identity = JSON.stringify([hostname(), Buffer.from(build).toString('hex'), env, key]);
  return join(storeHome(), 'engines', `${createHash('sha256').update(identity).digest('hex').slice(0, 16)}.json`);
}

/** A daemon that serves every client with the same `key`. The first of them starts it. */
export class SharedChannel implements Channel {
  private readonly incoming = new PassThrough();
  private readonly outgoing = new PassThrough();
  readonly reader = new StreamMessageReader(this.incoming);
  readonly writer = new StreamMessageWriter(this.outgoing);
  readonly ended: Promise<string>;
  pid: number | undefined;
  isOpen = true;
  private socket: Socket | undefined;
  private started: { child: ChildProcess; exited: Promise<string> } | undefined;

  constructor(
    private readonly launch: Launch,
    key: string,
  ) {
    this.ended = recordFor(launch, key)
      .then((record) => this.run(record))
      .finally(() => {
        this.isOpen = false;
        this.started?.child.stderr?.destroy();
        this.started?.child.unref();
      });
  }

  close(): void {
    this.isOpen = false;
    this.outgoing.unpipe();
    this.socket?.end();
    this.letGo();
  }

  /** Other clients may be using it. */
  abandon(): void {
    this.socket?.destroy();
  }

  kill(): void {
    this.isOpen = false;
    try {
      if (this.pid) process.kill(this.pid, 'SIGKILL');
    } catch {
      // It is gone already.
    }
    this.abandon();
  }

  private async run(record: string): Promise<string> {
    let isConnected = await this.shakeHands(readEndpoint(record));
    for (let attempt = 0; !isConnected && this.isOpen && attempt < ATTEMPTS; attempt++) {
      const { child, exited } = (this.started = startProcess(this.launch, record));
      this.pid = child.pid;
      const told = new Promise<Endpoint | string>((resolve) => {
        // A daemon that was let go before it could say where it listens stays, if another client has found it.
        child.once('message', resolve).once('disconnect', () => this.isOpen || resolve('it was left'));
      });
      const found = await Promise.race([exited, told]);
      if (typeof found === 'string') return found;
      isConnected = await this.shakeHands(found);
      this.letGo();
    }
    if (!isConnected) return 'it could not be reached';
    const socket = this.socket!;
    socket.pipe(this.incoming, { end: false });
    if (this.isOpen) this.outgoing.pipe(socket);
    if (!socket.closed) await new Promise((resolve) => socket.once('close', resolve));
    const isLost = this.isOpen;
    this.isOpen = false;
    const unknown = 'it exited or was killed';
    const { started } = this;
    return isLost && started && started.child.pid === this.pid
      ? Promise.race([started.exited, sleep(LAST_WORDS_MS, unknown)])
      : unknown;
  }

  private async shakeHands(endpoint: Endpoint | undefined): Promise<boolean> {
    const socket = endpoint && this.isOpen ? await reach(endpoint) : undefined;
    if (!endpoint || !socket) return false;
    [this.socket, this.pid] = [socket, endpoint.pid];
    socket.write(endpoint.clientSecret);
    if (this.isOpen && (await receives(socket, endpoint.daemonSecret))) return true;
    socket.destroy();
    return false;
  }

  /** A daemon waits for the client that started it, until that client lets it go. */
  private letGo(): void {
    if (this.started?.child.connected) this.started.child.disconnect();
  }
}
