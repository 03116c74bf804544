import * as vscode from 'vscode';
import { FilesChanged, SetRemoteFile } from '../protocol/messages';
import { documentOf, isCell, isSource } from './documents';
import { remoteFolders } from './remote-folders';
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

/** Tells the engine of the workspace's folders, open documents and changes. Of an untrusted workspace the engine learns only what is asked about. */
export function syncWorkspace(session: Session, onChange: () => void): vscode.Disposable {
  const { supervisor } = session;
  const { workspace, window } = vscode;
  const admit = async (document: vscode.TextDocument): Promise<void> => {
    if (!(await remoteFolders.admits(document.uri))) return;
    supervisor.connection?.documents.close(documentOf(document)); // a request may have sent it as no context
    offer(document);
  };
  const offer = (document: vscode.TextDocument): void => {
    if (!isSource(document) || isCell(document) || session.settings.disabledLanguages.includes(document.languageId))
      return;
    if (documentOf(document).isContext) supervisor.connection?.documents.offer(documentOf(document));
    else if (remoteFolders.all.length > 0) void admit(document);
  };
  const sendAll = async (): Promise<void> => {
    const { connection } = supervisor;
    if (!connection) return;
    const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
    const paths = folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
    const excluded = [...editorExcludes(), ...session.settings.options.exclude];
    connection.documents.setFolders({ paths, excluded: editorExcludes() });
    await remoteFolders.open(folders, excluded);
    workspace.textDocuments.forEach(offer);
    for (const folder of remoteFolders.all) {
      for await (const file of folder.sources()) {
        if (connection !== supervisor.connection) return;
        if (!workspace.textDocuments.some((document) => document.uri.fsPath === file.path))
          connection.notify(SetRemoteFile, file);
      }
    }
    onChange();
  };
  const onEdit = ({ document, contentChanges }: vscode.TextDocumentChangeEvent): void => {
    if (!isSource(document) || contentChanges.length === 0) return;
    const changes = contentChanges.map(({ rangeOffset, rangeLength, text }) => ({
      offset: rangeOffset,
      length: rangeLength,
      text,
    }));
    supervisor.connection?.documents.edit(documentOf(document), changes);
    offer(document); // a refactoring or a branch switch changes documents that were not sent
  };

  const changed = new Set<string>();
  let batching: NodeJS.Timeout | undefined;
  const onFile = (uri: vscode.Uri): void => {
    if (!supervisor.connection || uri.scheme !== 'file' || /[\\/](\.git|node_modules)[\\/]/.test(uri.fsPath)) return;
    changed.add(uri.fsPath);
    batching ??= setTimeout(() => {
      supervisor.connection?.notify(FilesChanged, { paths: [...changed] });
      changed.clear();
      batching = undefined;
    }, BATCH_MS);
  };

  let watcher: vscode.FileSystemWatcher | undefined;
  supervisor.on('started', () => {
    watcher = workspace.createFileSystemWatcher('**/*');
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) event(onFile);
    void sendAll();
  });
  supervisor.on('state', () => {
    if (!supervisor.connection) watcher?.dispose();
  });
  return vscode.Disposable.from(
    workspace.onDidChangeWorkspaceFolders(sendAll),
    workspace.onDidGrantWorkspaceTrust(sendAll),
    workspace.onDidChangeConfiguration(
      (event) => SCOPE_SETTINGS.some((key) => event.affectsConfiguration(key)) && sendAll(),
    ),
    // Other extensions open documents that the user never sees, and those are not to lead the context.
    window.onDidChangeVisibleTextEditors((editors) => editors.forEach(({ document }) => offer(document))),
    workspace.onDidChangeTextDocument(onEdit),
    // No watcher reports the rules of a remote folder.
    workspace.onDidSaveTextDocument(
      ({ uri }) => remoteFolders.all.length > 0 && uri.path.endsWith('/.gitignore') && sendAll(),
    ),
    workspace.onDidCloseTextDocument((document) => supervisor.connection?.documents.close(documentOf(document))),
    {
      dispose(): void {
        clearTimeout(batching);
        watcher?.dispose();
      },
    },
  );
}
