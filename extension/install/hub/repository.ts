import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { copyFile, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Headers } from 'undici';
import { messageOf } from '../../errors';
import { renameSurely } from '../../store/files';
import { sharedCache } from './home';
import { type HubConnection, HubRefusal, TransientError } from './http';

export interface RemoteFile {
  name: string;
  /** Unknown when the hub does not say. */
  bytes?: number;
  /** The SHA-256 of a large file, or the git blob SHA-1 of a small one. */
  checksum?: string;
}

/** A renamed model leads to its new name, and that to the hub's cache or its storage. */
const MOST_MOVES = 4;

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function cutOff(error: unknown): TransientError {
  return new TransientError(`the connection was cut or stalled (${messageOf((error as Error).cause ?? error)})`);
}

async function isIntact(path: string, { bytes, checksum }: RemoteFile): Promise<boolean> {
  if (!existsSync(path) || (bytes !== undefined && sizeOf(path) !== bytes)) return false;
  if (!checksum) return true;
  const hash = checksum.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${sizeOf(path)}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return hash.digest('hex') === checksum;
}

/** A model on the hub. Every file comes from the commit that the first answer named. */
export class Repository {
  revision = 'main';

  constructor(
    private readonly hub: HubConnection,
    readonly id: string,
    private readonly signal?: AbortSignal,
  ) {}

  async describe(name: string): Promise<RemoteFile> {
    const what = `${this.id}/${name}`;
    const headers = await this.hub.retrying(what, this.signal, () => this.headersAt(this.pathOf(name), what));
    const commit = headers.get('x-repo-commit');
    if (this.revision === 'main' && commit && /^[0-9a-f]{40}$/.test(commit)) this.revision = commit;
    const bytes = headers.get('x-linked-size') ?? headers.get('content-length');
    const checksum = /\b(?:[0-9a-f]{64}|[0-9a-f]{40})\b/.exec(
      headers.get('x-linked-etag') ?? headers.get('etag') ?? '',
    );
    return { name, bytes: bytes ? Number(bytes) : undefined, checksum: checksum?.[0] };
  }

  async find(name: string): Promise<RemoteFile | undefined> {
    try {
      return await this.describe(name);
    } catch (error) {
      if (error instanceof HubRefusal && error.status === 404) return undefined;
      throw error;
    }
  }

  /** The licence on the model's card. Mirrors often lack the card. */
  async licence(): Promise<string | undefined> {
    try {
      const response = await this.hub.request('GET', `api/models/${this.id}`, this.id, { signal: this.signal });
      const licence = ((await response.json()) as { cardData?: { license?: unknown } }).cardData?.license;
      return typeof licence === 'string' ? licence : undefined;
    } catch {
      return undefined;
    }
  }

  async readJson(name: string): Promise<unknown> {
    const what = `${this.id}/${name}`;
    return (await this.hub.request('GET', this.pathOf(name), what, { signal: this.signal })).json();
  }

  /** The bytes from `start` up to `end`, or fewer where the file ends. */
  readRange(name: string, start: number, end: number): Promise<Uint8Array> {
    const { signal } = this;
    const what = `${this.id}/${name}`;
    return this.hub.retrying(what, signal, async () => {
      const { status, body } = await this.hub.request('GET', this.pathOf(name), what, {
        range: `bytes=${start}-${end - 1}`,
        signal,
      });
      const skipped = status === 206 ? 0 : start; // HTTP lets a server send the whole file instead
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      try {
        for await (const chunk of body as AsyncIterable<Uint8Array>) {
          chunks.push(chunk);
          if ((bytes += chunk.length) >= skipped + end - start) break;
        }
      } catch (error) {
        throw cutOff(error);
      }
      return Buffer.concat(chunks).subarray(skipped, skipped + end - start);
    });
  }

  /** Puts the file, checked, into `folder`. It goes on from where an earlier try stopped. */
  async download(file: RemoteFile, folder: string, onBytes?: (bytes: number) => void): Promise<void> {
    const path = join(folder, file.name);
    mkdirSync(dirname(path), { recursive: true });
    if (await isIntact(path, file)) return;
    rmSync(path, { force: true });
    if (await this.linkFromSharedCache(file, path)) return;

    const part = `${path}.part`;
    const what = `${this.id}/${file.name}`;
    let furthest = sizeOf(part);
    const attempt = async (): Promise<void> => {
      if (file.bytes === undefined || sizeOf(part) > file.bytes) rmSync(part, { force: true });
      if (sizeOf(part) !== file.bytes) await this.append(file, part, onBytes);
      if (sizeOf(part) < (file.bytes ?? 0)) throw new TransientError('the connection was cut');
      if (await isIntact(part, file)) return;
      rmSync(part);
      throw new TransientError("its bytes do not match the hub's checksum");
    };
    await this.hub.retrying(what, this.signal, attempt, () => furthest < (furthest = Math.max(furthest, sizeOf(part))));
    renameSurely(part, path);
  }

  /** The headers of the first answer that describes the file. The storage host's own `etag` is no checksum of it. */
  private async headersAt(path: string, what: string, moves = 0): Promise<Headers> {
    const { ok, headers, url } = await this.hub.request('HEAD', path, what, { signal: this.signal });
    if (ok || headers.has('x-linked-size')) return headers;
    if (moves === MOST_MOVES) throw new Error(`The hub redirects ${what} in a circle.`);
    return this.headersAt(new URL(headers.get('location') ?? '', url).href, what, moves + 1);
  }

  private async append({ name }: RemoteFile, part: string, onBytes?: (bytes: number) => void): Promise<void> {
    const range = sizeOf(part) > 0 ? `bytes=${sizeOf(part)}-` : undefined;
    const response = await this.hub.request('GET', this.pathOf(name), `${this.id}/${name}`, {
      range,
      signal: this.signal,
    });
    const output = await open(part, response.status === 206 ? 'a' : 'w');
    try {
      const reader = (response.body as ReadableStream<Uint8Array> | null)?.getReader();
      for (let bytes = sizeOf(part); reader;) {
        const { done, value } = await reader.read().catch((error: unknown) => {
          throw cutOff(error);
        });
        if (done) break;
        await output.writeFile(value);
        bytes += value.length;
        onBytes?.(bytes);
      }
    } finally {
      await output.close();
    }
  }

  private async linkFromSharedCache(file: RemoteFile, path: string): Promise<boolean> {
    const cached = join(sharedCache(), `models--${this.id.replace('/', '--')}`, 'snapshots', this.revision, file.name);
    if (!(await isIntact(cached, file))) return false;
    try {
      symlinkSync(cached, path);
    } catch {
      await copyFile(cached, path); // Windows allows symbolic links only in developer mode
    }
    return true;
  }

  private pathOf(name: string): string {
    return `${this.id}/resolve/${this.revision}/${name.split('/').map(encodeURIComponent).join('/')}`;
  }
}
