// How clients find the daemon that they share: by a record in the store that only this user can read.
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';

export interface Endpoint {
  pid: number;
  /** A socket in a folder that only this user can enter, or on Windows a named pipe. */
  address: string;
  /** The handshake: the client sends the first, and the daemon answers with the second. A pipe's name is no secret. */
  clientSecret: string;
  daemonSecret: string;
}

/** The record lasts no longer than its daemon, and only the same build reads it. */
export function readEndpoint(record: string): Endpoint | undefined {
  try {
    const endpoint = JSON.parse(readFileSync(record, 'utf8')) as Endpoint;
    const isWhole = [endpoint.address, endpoint.clientSecret, endpoint.daemonSecret].every(
      (text) => typeof text === 'string' && text,
    );
    return isWhole && Number.isInteger(endpoint.pid) && endpoint.pid > 0 ? endpoint : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if nobody listens there. */
export function reach({ address }: Endpoint): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket: Socket = connect({ path: address }, () => resolve(socket)).on('error', () => resolve(undefined));
  });
}

/** Whether the next bytes on the socket are `word`. What follows them stays unread. */
export function receives(socket: Socket, word: string): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (isRight: boolean): void => {
      socket.off('readable', read).off('close', fail).off('end', fail);
      resolve(isRight);
    };
    const fail = (): void => finish(false);
    const read = (): void => {
      const bytes = socket.read(word.length) as Buffer | null;
      if (bytes) finish(bytes.toString() === word);
    };
    socket.on('readable', read).on('close', fail).on('end', fail);
  });
}
