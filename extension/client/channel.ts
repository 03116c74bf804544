import { IPCMessageReader, IPCMessageWriter, type MessageReader, type MessageWriter } from 'vscode-jsonrpc/node';
import { type Launch, startProcess } from './launch';

/** The way to a daemon. */
export interface Channel {
  readonly reader: MessageReader;
  readonly writer: MessageWriter;
  readonly pid: number | undefined;
  readonly isOpen: boolean;
  /** Resolves, with the cause, once nothing more can come. */
  readonly ended: Promise<string>;
  /** Disconnects. A daemon ends when its last client has gone. */
  close(): void;
  /** Stops waiting for a daemon that is slow to let go. */
  abandon(): void;
  kill(): void;
}

/** A daemon that serves this process alone. */
export function ownChannel(launch: Launch): Channel {
  const { child, exited } = startProcess(launch);
  const kill = (): void => void child.kill('SIGKILL');
  return {
    reader: new IPCMessageReader(child),
    writer: new IPCMessageWriter(child),
    pid: child.pid,
    get isOpen() {
      return child.connected;
    },
    ended: exited,
    close: () => void (child.connected && child.disconnect()),
    abandon: kill,
    kill,
  };
}
