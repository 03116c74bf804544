// The engine process. It holds ONNX Runtime, so that a pass or a crash never holds up the editor.
// Given the path of a record, it listens for every window that wants the same models. Otherwise it serves its parent.
import { setMaxListeners } from 'node:events';
import {
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
  type MessageReader,
  type MessageWriter,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node';
import { lowerPriority } from '../runtime/threads';
import { listenForWindows, withdraw } from './listener';
import { ModelPool } from './model-pool';
import { Retire, Retired } from './protocol';
import { answerRequests } from './requests';
import { Service } from './service';

const pool = new ModelPool();
const windows = new Set<MessageConnection>();
const [record] = process.argv.slice(2);
/** Until it has said where it listens it may hold the record's lock, which the next engine would have to wait out. */
let isStarting = record !== undefined;

/** A channel closes however its window ends, so the engine never outlives the last. */
function exitIfUnwanted(): void {
  if (windows.size === 0 && !process.connected && !isStarting) process.exit(0);
}

/** Gives what to call when the window has gone. */
function serveWindow(reader: MessageReader, writer: MessageWriter): () => void {
  const connection = createMessageConnection(reader, writer);
  const service = new Service(pool);
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  windows.add(connection);
  connection.onRequest(Retire.method, () => {
    if (record) withdraw(record);
    for (const other of windows)
      if (other !== connection) other.sendNotification(Retired.method, {}).catch(() => undefined);
  });
  answerRequests(connection, service, gone.signal);
  return () => {
    if (!windows.delete(connection)) return;
    service.save();
    exitIfUnwanted();
    gone.abort();
    connection.dispose();
    void service.close();
  };
}

lowerPriority();
if (record) {
  process.stderr.on('error', () => undefined); // the window that reads it may have gone
  process.on('disconnect', exitIfUnwanted).on('SIGTERM', () => process.exit(143));
  void listenForWindows(record, (socket) => {
    const leave = serveWindow(new SocketMessageReader(socket), new SocketMessageWriter(socket));
    // The last window sees its socket close only with the process, and so knows that the memory is free.
    socket.on('end', () => (leave(), socket.destroy())).on('close', leave);
  }).then((meeting) => {
    isStarting = false;
    if (process.connected) process.send!(meeting, () => undefined);
    exitIfUnwanted();
  });
} else {
  process.on('disconnect', serveWindow(new IPCMessageReader(process), new IPCMessageWriter(process)));
}
