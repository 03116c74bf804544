// Workspace folders on another machine. The engine cannot read their files or their rules, so the editor does.
import * as vscode from 'vscode';
import { isInLibrary } from '../documents/exclusion';
import type { RemoteFiles, RemoteFolder } from '../documents/workspace/remote';

function filesUnder(root: vscode.Uri): RemoteFiles {
  const { fs } = vscode.workspace;
  return {
    list: async (parts) =>
      (await fs.readDirectory(vscode.Uri.joinPath(root, ...parts)))
        .filter(([, type]) => type === vscode.FileType.File || type === vscode.FileType.Directory)
        .map(([name, type]) => ({ name, isFolder: type === vscode.FileType.Directory })),
    async read(parts, mostBytes) {
      const uri = vscode.Uri.joinPath(root, ...parts);
      return (await fs.stat(uri)).size <= mostBytes ? fs.readFile(uri) : undefined;
    },
  };
}

export function isRemote({ scheme }: vscode.Uri): boolean {
  return scheme === 'vscode-remote' || scheme === 'vscode-vfs';
}

/** The editor does not tell where a link leads. */
export async function isRemoteLink(uri: vscode.Uri): Promise<boolean> {
  const stats = await Promise.resolve(vscode.workspace.fs.stat(uri)).catch(() => undefined);
  return Boolean(stats && stats.type & vscode.FileType.SymbolicLink);
}

class RemoteFolders {
  all: RemoteFolder[] = [];
  private readonly admitted = new Set<string>();

  /** Takes those of the folders that are not on this machine, and forgets what was admitted. */
  async open(folders: readonly vscode.WorkspaceFolder[], excluded: readonly string[]): Promise<void> {
    this.admitted.clear();
    this.all = [];
    const remote = folders.filter(({ uri }) => uri.scheme !== 'file');
    if (remote.length === 0) return;
    const { RemoteFolder } = await import('../documents/workspace/remote'); // a bundle of its own
    this.all = remote.map(({ uri }) => new RemoteFolder(uri.fsPath, filesUnder(uri), excluded));
  }

  /** Whether no rule leaves the file out. */
  async admits(uri: vscode.Uri): Promise<boolean> {
    const isAdmitted = (await Promise.all(this.all.map((folder) => folder.admits(uri.fsPath)))).includes(true);
    if (isAdmitted) this.admitted.add(uri.toString());
    return isAdmitted;
  }

  hasAdmitted(uri: vscode.Uri): boolean {
    return this.admitted.has(uri.toString());
  }

  /** Whether the engine may be told the signatures that a file defines. Of one on its own machine it decides that itself. */
  async mayQuote(uri: vscode.Uri): Promise<boolean> {
    return !isRemote(uri) || isInLibrary(uri.fsPath) || this.admits(uri);
  }
}

export const remoteFolders = new RemoteFolders();
