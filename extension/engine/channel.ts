import { IPCMessageReader, IPCMessageWriter, type MessageReader, type MessageWriter } from 'vscode-jsonrpc/node';
import { type Launch, startProcess } from './launch';

/** The way to an engine process. */
export interface Channel {
  readonly reader: MessageReader;
  readonly writer: MessageWriter;
  readonly pid: number | undefined;
  readonly isOpen: boolean;
  /** Resolves, with the cause, once nothing more can come. */
  readonly ended: Promise<string>;
  /** Takes leave. An engine ends when its last user has. */
  close(): void;
  /** Stops waiting for an engine that is slow to take leave. */
  abandon(): void;
  kill(): void;
}

/** An engine that serves this process alone. */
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
