import * as vscode from 'vscode';
import { FilesChanged, SetDocument, SetFolders } from '../engine/protocol';
import type { RemoteFiles } from '../workspace/remote';
import { isSource } from './documents';
import type { Session } from './session';

/** A larger document is not copied to the engine. */
const LARGEST = { lines: 10_000, characters: 512 * 1024 };
const BATCH_MS = 300;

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
  const sendDocument = (document: vscode.TextDocument): void => {
    if (!workspace.isTrusted || !isSource(document) || document.uri.scheme === 'vscode-notebook-cell') return;
    const fits = (): boolean =>
      document.lineCount <= LARGEST.lines &&
      document.offsetAt(new vscode.Position(document.lineCount, 0)) <= LARGEST.characters;
    const isWanted = !document.isClosed && !session.settings.disabledLanguages.includes(document.languageId) && fits();
    supervisor.client?.notify(SetDocument, {
      path: document.uri.fsPath,
      text: isWanted ? document.getText() : undefined,
    });
  };
  const sendAll = async (): Promise<void> => {
    const { client } = supervisor;
    const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
    const paths = folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
    client?.notify(SetFolders, { paths, excluded: editorExcludes() });
    for (const document of workspace.textDocuments) {
      await new Promise(setImmediate);
      sendDocument(document);
    }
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
  const watcher = workspace.createFileSystemWatcher('**/*');
  supervisor.on('started', () => void sendAll());
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(hearFile),
    watcher.onDidChange(hearFile),
    watcher.onDidDelete(hearFile),
    workspace.onDidChangeWorkspaceFolders(sendAll),
    workspace.onDidGrantWorkspaceTrust(sendAll),
    workspace.onDidChangeConfiguration(
      (event) => ['files.exclude', 'search.exclude'].some((key) => event.affectsConfiguration(key)) && sendAll(),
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
    { dispose: () => clearTimeout(batching) },
  );
}
