import * as vscode from 'vscode';
import type { Session } from '../session';
import { dashboardBody } from './dashboard-page';
import { explain } from './explanation';

const REDRAW_MS = 500;

const DASHBOARD = 'foredraft.dashboard';

export function newPanel(viewType: string, title: string): vscode.WebviewPanel {
  return vscode.window.createWebviewPanel(viewType, title, vscode.ViewColumn.Beside);
}

/** Makes a panel a page in the editor's theme, and gives what shows a body there. It runs no script; its one link is a command. */
export function pageIn(session: Session, { webview, title }: vscode.WebviewPanel): (body: string) => void {
  const media = vscode.Uri.joinPath(session.context.extensionUri, 'media');
  webview.options = { localResourceRoots: [media], enableCommandUris: ['foredraft.resetFigures'] };
  return (body) => {
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}">
      <link rel="stylesheet" href="${webview.asWebviewUri(vscode.Uri.joinPath(media, 'dashboard.css')).toString()}">
      </head><body><main><h1>${title}</h1>${body}</main></body></html>`;
  };
}

export class Dashboard {
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly session: Session) {}

  show(): void {
    if (this.panel) this.panel.reveal();
    else this.drawIn(newPanel(DASHBOARD, 'Foredraft Dashboard'));
  }

  restoreAfterReload(): vscode.Disposable {
    return vscode.window.registerWebviewPanelSerializer(DASHBOARD, {
      deserializeWebviewPanel: (panel) => Promise.resolve(this.drawIn(panel)),
    });
  }

  private drawIn(panel: vscode.WebviewPanel): void {
    const { session } = this;
    const show = pageIn(session, panel);
    let redrawing: NodeJS.Timeout | undefined;
    const draw = (): void => {
      redrawing = undefined;
      const attempt = session.attemptToExplain;
      const body = dashboardBody({
        ...session.history.all,
        written: session.lastWritten,
        isWrittenEarlier: !attempt || !('outcome' in attempt) || attempt.outcome.stats !== session.lastWritten?.stats,
        explanation: explain(attempt).join(' '),
      });
      show(`${body}<p>These stats stay on this machine. <a href="command:foredraft.resetFigures">Reset them</a></p>`);
    };
    const listening = session.onDidChange(() => (redrawing ??= setTimeout(draw, REDRAW_MS)));
    panel.onDidDispose(() => {
      clearTimeout(redrawing);
      listening.dispose();
      this.panel = undefined;
    });
    this.panel = panel;
    draw();
  }
}
