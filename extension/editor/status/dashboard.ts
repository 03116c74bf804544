import * as vscode from 'vscode';
import type { Session } from '../session';
import { dashboardBody } from './dashboard-page';
import { explain } from './explanation';

const REDRAW_MS = 500;

/** A page in the editor's theme. It runs no script; its one link is a command. */
export function openPage(
  session: Session,
  title: string,
): { panel: vscode.WebviewPanel; show: (body: string) => void } {
  const media = vscode.Uri.joinPath(session.context.extensionUri, 'media');
  const options = { localResourceRoots: [media], enableCommandUris: ['foredraft.resetFigures'] };
  const panel = vscode.window.createWebviewPanel('foredraft.page', title, vscode.ViewColumn.Beside, options);
  const { webview } = panel;
  const show = (body: string): void => {
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>${title}</title>
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}">
      <link rel="stylesheet" href="${webview.asWebviewUri(vscode.Uri.joinPath(media, 'dashboard.css')).toString()}">
      </head><body><main><h1>${title}</h1>${body}</main></body></html>`;
  };
  return { panel, show };
}

export class Dashboard {
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly session: Session) {}

  show(): void {
    if (this.panel) return this.panel.reveal();
    const { session } = this;
    const { panel, show } = openPage(session, 'Foredraft Dashboard');
    let redrawing: NodeJS.Timeout | undefined;
    const draw = (): void => {
      redrawing = undefined;
      const { entries, shown, taken } = session.history.all;
      const body = dashboardBody({
        entries,
        shown,
        taken,
        trace: session.lastWritten?.trace,
        explanation: explain(session.attemptToExplain),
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
