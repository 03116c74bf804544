import * as vscode from 'vscode';
import { FilesChanged, SetDocument, SetFolders } from '../engine/protocol';
import type { RemoteFiles } from '../workspace/remote';
import { isSource } from './documents';
import { OpenDocuments } from './open-documents';
import type { Session } from './session';

const BATCH_MS = 300;
/** The settings that decide which files and documents the engine has. */
const SCOPE_SETTINGS = ['files.exclude', 'search.exclude', 'foredraft.exclude', 'foredraft.disabledLanguages'];

function editorExcludes(): string[] {
  return ['files', 'search'].flatMap((section) => {
    const globs = vscode.workspace.getConfiguration(section).get<Record<string, unknown>>('exclude') ?? {};
    return Object.keys(globs).filter((glob) => globs[glob] === true);
  });
}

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

/** Tells the engine of the workspace's folders, open documents and changes. An untrusted workspace tells it nothing. */
export function syncWorkspace(session: Session, onChange: () => void): vscode.Disposable {
  const { supervisor } = session;
  const { workspace, window } = vscode;
  let documents: OpenDocuments | undefined;
  const sendDocument = (document: vscode.TextDocument): void => {
    if (
      supervisor.client &&
      workspace.isTrusted &&
      isSource(document) &&
      document.uri.scheme !== 'vscode-notebook-cell'
    )
      documents?.add(document);
  };
  const sendAll = async (): Promise<void> => {
    const { client } = supervisor;
    const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
    const paths = folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
    client?.notify(SetFolders, { paths, excluded: editorExcludes() });
    documents?.dispose();
    documents = new OpenDocuments(
      (document) => client?.notify(SetDocument, document),
      ({ languageId }) => !session.settings.disabledLanguages.includes(languageId),
    );
    for (const document of workspace.textDocuments) sendDocument(document);
    for (const { uri } of folders.filter((folder) => folder.uri.scheme !== 'file')) {
      const { remoteSources } = await import('../workspace/remote'); // a bundle of its own
      const excluded = [...editorExcludes(), ...session.settings.options.exclude];
      for await (const file of remoteSources(uri.fsPath, filesUnder(uri), excluded)) {
        if (!client || client !== supervisor.client) return;
        if (!workspace.textDocuments.some((document) => document.uri.fsPath === file.path))
          client.notify(SetDocument, file);
      }
    }
    onChange();
  };

  const changed = new Set<string>();
  let batching: NodeJS.Timeout | undefined;
  const hearFile = (uri: vscode.Uri): void => {
    if (!supervisor.client || uri.scheme !== 'file' || /[\\/](\.git|node_modules)[\\/]/.test(uri.fsPath)) return;
    changed.add(uri.fsPath);
    batching ??= setTimeout(() => {
      supervisor.client?.notify(FilesChanged, { paths: [...changed] });
      changed.clear();
      batching = undefined;
    }, BATCH_MS);
  };

  // The active document comes with each request, so it is sent when the user leaves it.
  let active = window.activeTextEditor?.document;
  let watcher: vscode.FileSystemWatcher | undefined;
  supervisor.on('started', () => {
    watcher = workspace.createFileSystemWatcher('**/*');
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(hearFile);
    void sendAll();
  });
  supervisor.on('state', () => {
    if (!supervisor.client) watcher?.dispose();
  });
  return vscode.Disposable.from(
    workspace.onDidChangeWorkspaceFolders(sendAll),
    workspace.onDidGrantWorkspaceTrust(sendAll),
    workspace.onDidChangeConfiguration(
      (event) => SCOPE_SETTINGS.some((key) => event.affectsConfiguration(key)) && sendAll(),
    ),
    workspace.onDidCloseTextDocument(sendDocument),
    // A branch switch or a refactoring changes documents that the user is not in.
    workspace.onDidChangeTextDocument(
      ({ document, contentChanges }) => document !== active && contentChanges.length > 0 && sendDocument(document),
    ),
    window.onDidChangeActiveTextEditor((editor) => {
      if (active) sendDocument(active);
      active = editor?.document;
    }),
    {
      dispose(): void {
        clearTimeout(batching);
        documents?.dispose();
        watcher?.dispose();
      },
    },
  );
}
