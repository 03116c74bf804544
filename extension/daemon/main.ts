// The daemon: the process that engines run in. It holds ONNX Runtime, so that a pass or a crash never holds up the editor.
// Given the path of a record, it listens for every client that wants the same models. Otherwise it serves its parent.
import { setMaxListeners } from 'node:events';
import {
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageReader,
  type MessageWriter,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node';
import { Calibrations } from '../engine/calibrations';
import { ModelPool } from '../engine/model-pool';
import { Retire, Retired } from '../protocol/messages';
import { lowerPriority } from '../runtime/threads';
import { listenForClients, withdraw } from './listener';
import { serveSession, serveStore } from './requests';
import { Responder } from './responder';
import { ClientSession } from './session';
import { Watchdog } from './watchdog';

const pool = new ModelPool();
const calibrations = new Calibrations();
const watchdog = new Watchdog();
const clients = new Set<Responder>();
const [record] = process.argv.slice(2);
/** True until the endpoint is published. An earlier exit could leave the record locked, and the next daemon waiting. */
let isStarting = record !== undefined;

/** A channel closes however its client ends, so the daemon never outlives the last. */
function exitIfUnwanted(): void {
  if (clients.size === 0 && !process.connected && !isStarting) process.exit(0);
}

/** Gives what to call when the client has gone. */
function serveClient(reader: MessageReader, writer: MessageWriter): () => void {
  const connection = createMessageConnection(reader, writer);
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  const client = new Responder(connection, gone.signal, watchdog);
  const session = new ClientSession({ pool, calibrations });
  clients.add(client);
  serveSession(client, session);
  serveStore(client);
  client.serve(Retire, () => {
    if (record) withdraw(record);
    for (const remaining of clients) if (remaining !== client) remaining.notify(Retired, {});
  });
  connection.listen();
  return () => {
    if (!clients.delete(client)) return;
    session.save();
    exitIfUnwanted();
    gone.abort();
    connection.dispose();
    void session.close();
  };
}

lowerPriority();
if (record) {
  process.stderr.on('error', () => undefined); // the client that reads it may have gone
  process.on('disconnect', exitIfUnwanted).on('SIGTERM', () => process.exit(143));
  void listenForClients(record, (socket) => {
    const leave = serveClient(new SocketMessageReader(socket), new SocketMessageWriter(socket));
    // The last client sees its socket close only with the process, and so knows that the memory is free.
    socket.on('end', () => (leave(), socket.destroy())).on('close', leave);
  }).then((endpoint) => {
    isStarting = false;
    if (process.connected) process.send!(endpoint, () => undefined);
    exitIfUnwanted();
  });
} else {
  process.on('disconnect', serveClient(new IPCMessageReader(process), new IPCMessageWriter(process)));
}
