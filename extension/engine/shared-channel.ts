import type { ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { storeHome } from '../store/home';
import type { Channel } from './channel';
import { type Launch, startProcess } from './launch';
import { hears, type Meeting, reach, readMeeting } from './meeting';

/** An engine may be leaving just as a window arrives. */
const ATTEMPTS = 3;
const LAST_WORDS_MS = 300;

/** Windows meet only if they have the same build of the engine, the same proxy and the same `key`. */
function recordFor({ entry, env }: Launch, key: string): string {
  const stats = statSync(entry, { throwIfNoEntry: false });
  const identity = JSON.stringify([hostname(), entry, env, stats?.size, stats?.mtimeMs, key]);
  return join(storeHome(), 'engines', `${createHash('sha256').update(identity).digest('hex').slice(0, 16)}.json`);
}

/** An engine that serves every window with the same `key`. The first of them starts it. */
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
    this.ended = this.run(recordFor(launch, key)).finally(() => {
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

  /** Other windows may be using it. */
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
    let isMet = await this.meet(readMeeting(record));
    for (let attempt = 0; !isMet && this.isOpen && attempt < ATTEMPTS; attempt++) {
      const { child, exited } = (this.started = startProcess(this.launch, record));
      this.pid = child.pid;
      const told = new Promise<Meeting | string>((resolve) => {
        // An engine that was let go before it could say where it listens stays, if another window has found it.
        child.once('message', resolve).once('disconnect', () => this.isOpen || resolve('it was left'));
      });
      const found = await Promise.race([exited, told]);
      if (typeof found === 'string') return found;
      isMet = await this.meet(found);
      this.letGo();
    }
    if (!isMet) return 'it could not be reached';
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

  private async meet(meeting: Meeting | undefined): Promise<boolean> {
    const socket = meeting && this.isOpen ? await reach(meeting) : undefined;
    if (!meeting || !socket) return false;
    [this.socket, this.pid] = [socket, meeting.pid];
    socket.write(meeting.knock);
    if (this.isOpen && (await hears(socket, meeting.answer))) return true;
    socket.destroy();
    return false;
  }

  /** An engine waits for the window that started it, until that says so. */
  private letGo(): void {
    if (this.started?.child.connected) this.started.child.disconnect();
  }
}
