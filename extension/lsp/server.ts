// The language server: which of the protocol's messages go to which part of the client.
import {
  type CancellationToken,
  createConnection,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  InlineCompletionTriggerKind,
  MessageType,
  ProposedFeatures,
  type ServerCapabilities,
  StreamMessageReader,
  StreamMessageWriter,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { version } from '../../package.json';
import type { EditorPlace } from '../client/editor-document';
import { GpuOffer } from '../client/gpu-offer';
import { IdleWork } from '../client/idle';
import { SECTION } from '../client/settings';
import { FilesChanged } from '../protocol/messages';
import { ACCEPTED_COMMAND, Completions } from './completions';
import { OpenDocument, pathOf } from './documents';
import { EDIT_ACCEPTED_COMMAND, EDIT_REQUEST, type EditParams, NextEdits } from './next-edits';
import { LanguageSession, type Setup } from './session';

const STATS_COMMAND = 'foredraft.stats';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  inlineCompletionProvider: true,
  executeCommandProvider: { commands: [ACCEPTED_COMMAND, EDIT_ACCEPTED_COMMAND, STATS_COMMAND] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Settings may come under their section's name, or bare. */
function sectionOf(settings: unknown): Record<string, unknown> {
  const all = Object(settings) as Record<string, unknown>;
  return Object(all[SECTION] ?? all) as Record<string, unknown>;
}

function signalOf(token: CancellationToken): AbortSignal {
  const control = new AbortController();
  token.onCancellationRequested(() => control.abort());
  return control.signal;
}

class LanguageServer {
  private readonly reader = new StreamMessageReader(process.stdin);
  readonly connection = createConnection(ProposedFeatures.all, this.reader, new StreamMessageWriter(process.stdout));
  private readonly session: LanguageSession;
  private readonly completions: Completions;
  private readonly edits: NextEdits;
  private readonly idleWork: (IdleWork | GpuOffer)[];
  private readonly documents = new Map<string, OpenDocument>();
  private editor: InitializeParams | undefined;
  private folderUris: string[] = [];
  /** The protocol does not tell where the cursor is. This is where the last change or request was. */
  private place: EditorPlace | undefined;

  constructor(private readonly setup: Setup) {
    const { window } = this.connection;
    this.session = new LanguageSession(this.connection, setup);
    this.completions = new Completions(this.session);
    this.edits = new NextEdits(this.session);
    const ask = async (question: string, ...choices: string[]): Promise<string | undefined> =>
      (await window.showInformationMessage(question, ...choices.map((title) => ({ title }))))?.title;
    this.idleWork = [new IdleWork(this.session, () => this.place), new GpuOffer(this.session, ask)];
    this.session.supervisor.on('started', () => this.sendWorkspace());
    this.handleLifecycle();
    this.handleDocuments();
    this.handleRequests();
  }

  private handleLifecycle(): void {
    const { connection, session } = this;
    let hasShutDown = false;
    process.stdin.on('end', () => process.exit(hasShutDown ? 0 : 1));
    this.reader.onError((error) => {
      // A body that is no JSON has a length, so the next message can be found. After a bad header none can.
      if (error instanceof SyntaxError)
        return connection.console.error('A message is not valid JSON, and was passed over.');
      console.error(`foredraft: a message has no valid Content-Length header (${error.message.split('\n')[0]}).`);
      process.exit(2);
    });
    connection.onInitialize((editor) => {
      this.editor = editor;
      this.folderUris = editor.workspaceFolders?.map(({ uri }) => uri) ?? (editor.rootUri ? [editor.rootUri] : []);
      this.completions.wantsLineFeeds = editor.clientInfo?.name === 'Neovim';
      return { capabilities: CAPABILITIES, serverInfo: { name: 'foredraft', version } };
    });
    connection.onInitialized(() => {
      const { workspaceFolders, didChangeWatchedFiles } = this.editor?.capabilities.workspace ?? {};
      session.awaitSettings(this.readSettings(undefined));
      if (didChangeWatchedFiles?.dynamicRegistration)
        connection.client
          .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
          .catch(() => undefined);
      if (!workspaceFolders) return;
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = this.folderUris.filter((folderUri) => !removed.some(({ uri }) => uri === folderUri));
        this.folderUris = [...kept, ...added.map(({ uri }) => uri)];
        this.sendWorkspace();
      });
    });
    connection.onDidChangeConfiguration(({ settings }) => {
      this.completions.supersede();
      session.awaitSettings(this.readSettings(settings));
    });
    connection.onShutdown(() => {
      this.completions.supersede();
      for (const work of this.idleWork) work.dispose();
      hasShutDown = true;
      return session.end();
    });
  }

  /** The settings of `initializationOptions`, and over them the settings that the editor has sent or gives when asked. */
  private async readSettings(sent: unknown): Promise<Record<string, unknown>> {
    const canAsk = this.editor?.capabilities.workspace?.configuration;
    const asked: unknown = canAsk && (await this.connection.workspace.getConfiguration(SECTION).catch(() => undefined));
    return { ...sectionOf(this.editor?.initializationOptions), ...sectionOf(asked), ...sectionOf(sent) };
  }

  private handleDocuments(): void {
    const { connection, documents } = this;
    const { supervisor } = this.session;
    const close = (uri: string): void => {
      const document = documents.get(uri);
      if (document) supervisor.connection?.documents.close(document);
      if (document) this.edits.log.forget(document.path);
      if (this.place?.document === document) this.place = undefined;
      documents.delete(uri);
    };
    connection.onDidOpenTextDocument(({ textDocument }) => {
      close(textDocument.uri);
      const document = new OpenDocument(textDocument);
      documents.set(document.uri, document);
      this.offer(document);
      void this.session.prepareFor(document.languageId);
    });
    connection.onDidChangeTextDocument(({ textDocument: { uri }, contentChanges }) => {
      const document = documents.get(uri);
      if (!document || contentChanges.length === 0) return;
      const { changes, hunks, end } = document.apply(contentChanges);
      for (const hunk of hunks) this.edits.record(hunk);
      supervisor.connection?.documents.edit(document, changes);
      this.completions.onChange(document, end);
      this.moveTo({ document, position: end });
    });
    connection.onDidCloseTextDocument(({ textDocument: { uri } }) => close(uri));
    const onFiles = (files: { uri: string }[]): void =>
      supervisor.connection?.notify(FilesChanged, { paths: files.map(({ uri }) => pathOf(uri)) });
    connection.onDidSaveTextDocument(({ textDocument }) => onFiles([textDocument]));
    connection.onDidChangeWatchedFiles(({ changes }) => onFiles(changes));
  }

  private handleRequests(): void {
    const { connection, session, completions } = this;
    connection.languages.inlineCompletion.on(async ({ textDocument, position: given, context }, token) => {
      const document = this.documents.get(textDocument.uri);
      if (!document || token.isCancellationRequested) return { items: [] };
      const position = document.clamp(given);
      this.moveTo({ document, position });
      return {
        items: await completions.answer(
          document,
          position,
          context?.triggerKind === InlineCompletionTriggerKind.Invoked,
          signalOf(token),
        ),
      };
    });
    connection.onRequest(EDIT_REQUEST, async (params: EditParams, token: CancellationToken) => {
      const document = this.documents.get(params.textDocument.uri);
      return { edits: document ? await this.edits.answer(document, params, signalOf(token)) : [] };
    });
    connection.onExecuteCommand(({ command, arguments: args }) => {
      if (command === EDIT_ACCEPTED_COMMAND) return session.history.count('editsTaken', Number(args?.[0]) || 0);
      if (command === ACCEPTED_COMMAND) return completions.onAcceptance(Number(args?.[0]) || 0);
      const { shown, taken } = session.history.all;
      session.say(`you accepted ${taken} of ${shown} suggestions.`, MessageType.Info);
      return { shown, taken };
    });
  }

  private moveTo(place: EditorPlace): void {
    this.place = place;
    for (const work of this.idleWork) work.restart();
  }

  private offer(document: OpenDocument): void {
    if (!this.session.whyOff(document.languageId)) this.session.supervisor.connection?.documents.offer(document);
  }

  private sendWorkspace(): void {
    const local = this.folderUris.filter((uri) => uri.startsWith('file:')).map(pathOf);
    this.session.supervisor.connection?.documents.setFolders({
      paths: this.setup.folder ? [this.setup.folder] : local,
      excluded: [],
    });
    for (const document of this.documents.values()) this.offer(document);
    if (this.place) this.moveTo(this.place);
  }
}

export function serveLanguage(setup: Setup): void {
  new LanguageServer(setup).connection.listen();
}
