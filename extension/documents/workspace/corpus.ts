import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Workspace } from './workspace';

export interface CorpusFile {
  text: string;
  /** A hash of the text. It stands for the file wherever files are told apart or drawn by lot. */
  digest: string;
}

/** The text of each source file under the folders, by a workspace's rules, in a fixed order. Copies come once. */
export function* corpusOf(folders: readonly string[], excluded: readonly string[]): Generator<CorpusFile> {
  const seen = new Set<string>();
  for (const folder of folders) {
    const workspace = new Workspace();
    workspace.setFolders([folder], excluded, { areNamed: true });
    Array.from(workspace.scan());
    for (const file of workspace.filesNear(join(folder, '_')).toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
      const text = workspace.read(file);
      if (!text) continue;
      const digest = createHash('sha256').update(text).digest('base64');
      if (!seen.has(digest)) yield { text, digest };
      seen.add(digest);
    }
  }
}
