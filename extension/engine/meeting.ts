// How windows find the engine that they share: by a record in the store that only this user can read.
import { readFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';

export interface Meeting {
  pid: number;
  /** A socket in a folder that only this user can enter, or on Windows a named pipe. */
  address: string;
  /** A window says the first, and the engine then the second. A pipe's name is no secret, and these are. */
  knock: string;
  answer: string;
}

/** The record lasts no longer than its engine, and only the same build reads it. */
export function readMeeting(record: string): Meeting | undefined {
  try {
    const meeting = JSON.parse(readFileSync(record, 'utf8')) as Meeting;
    const isWhole = [meeting.address, meeting.knock, meeting.answer].every((text) => typeof text === 'string' && text);
    return isWhole && Number.isInteger(meeting.pid) && meeting.pid > 0 ? meeting : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if nobody listens there. */
export function reach({ address }: Meeting): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket: Socket = connect({ path: address }, () => resolve(socket)).on('error', () => resolve(undefined));
  });
}

/** Whether the next bytes on the socket are `word`. What follows them stays unread. */
export function hears(socket: Socket, word: string): Promise<boolean> {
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
