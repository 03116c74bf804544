import type { Workspace, WorkspaceFile } from '../../documents/workspace/workspace';
import type { Tokenizer } from '../../model/tokenizer';
import { SuffixIndex } from './suffix-index';

const SLICE_CHARACTERS = 2048;
/** The estimate for a file that has not been tokenized yet. */
const BYTES_A_TOKEN = 3;

/** Keeps a suffix index filled with the workspace's nearest files, as many as its cap allows. */
export class Indexer {
  readonly index: SuffixIndex;
  /** The version of each file that was read, and its token count, which is 0 for one that is not source. */
  private readonly known = new Map<string, { changedMs: number; tokens: number }>();
  private indexed: readonly WorkspaceFile[] | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly tokenizer: Pick<Tokenizer, 'encode'>,
    mostTokens: number,
  ) {
    this.index = new SuffixIndex(mostTokens);
  }

  /** Brings the index up to date in small steps. It goes on where the last call stopped. */
  *catchUp(nearPath: string): Generator<void> {
    yield* this.workspace.scan();
    const files = this.workspace.filesNear(nearPath);
    if (files === this.indexed) return;
    const wanted = this.fitting(files);
    for (const [path, { changedMs }] of this.known) {
      if (wanted.get(path)?.changedMs === changedMs) continue;
      this.index.delete(path);
      this.known.delete(path);
    }
    for (const file of wanted.values()) if (!this.known.has(file.path)) yield* this.add(file);
    this.indexed = files;
  }

  private fitting(files: readonly WorkspaceFile[]): Map<string, WorkspaceFile> {
    const wanted = new Map<string, WorkspaceFile>();
    let room = this.index.mostTokens;
    for (const file of files) {
      const tokens = (this.known.get(file.path)?.tokens ?? file.bytes / BYTES_A_TOKEN) + 1;
      if (tokens > room) continue;
      wanted.set(file.path, file);
      room -= tokens;
    }
    return wanted;
  }

  private *add(file: WorkspaceFile): Generator<void> {
    const text = this.workspace.read(file) ?? '';
    const parts: number[][] = [];
    for (let start = 0; start < text.length; yield) {
      // Slices end before a line feed, where tokens end too.
      const lineEnd = text.indexOf('\n', start + SLICE_CHARACTERS);
      const end = lineEnd < 0 ? text.length : lineEnd;
      parts.push(this.tokenizer.encode(text.slice(start, end)));
      start = end;
    }
    const tokens = parts.flat();
    if (tokens.length > 0) this.index.set(file.path, tokens);
    this.known.set(file.path, { changedMs: file.changedMs, tokens: tokens.length });
  }
}
