import { hostname } from 'node:os';
import * as vscode from 'vscode';
import { acceptanceText, type HistoryStats } from '../../client/history';
import { listedDrafter, namesDrafter, usesDrafter } from '../../protocol/drafters';
import type { DrafterState } from '../../protocol/messages';
import type { Options } from '../../protocol/options';
import type { Session } from '../session';
import { DRAFTS_EXPLAINED, periodOf, writtenByTab } from './wording';

interface Look {
  icon: string;
  /** In place of the stats. */
  word?: string;
  summary: string;
}

function lookOf(session: Session): Look {
  const { state } = session.supervisor;
  const off = session.whyOff(vscode.window.activeTextEditor?.document.languageId);
  if (off) return { icon: 'circle-slash', word: session.isBenchmarking ? 'benchmark' : 'off', summary: `${off}.` };
  if (session.isBlocked) {
    return { icon: 'warning', word: 'blocked', summary: 'The editor setting editor.inlineSuggest.enabled is off.' };
  }
  if (session.installing && state.kind !== 'ready') {
    const { stage = 'installing', share = 0 } = session.installing;
    const word = stage === 'downloading' || stage === 'converting' ? `${stage} ${Math.floor(share * 100)}%` : stage;
    return { icon: 'cloud-download', word, summary: 'A model is being installed.' };
  }
  switch (state.kind) {
    case 'unloaded':
      return { icon: 'zap', word: 'standby', summary: 'The model loads at the next edit.' };
    case 'loading':
      return { icon: 'loading~spin', word: 'loading', summary: 'The model is loading.' };
    case 'missing':
      return {
        icon: 'cloud-download',
        word: 'no model',
        summary: `${state.name} is not installed. Click to install it.`,
      };
    case 'failed':
      return { icon: 'error', word: 'failed', summary: state.message };
    case 'ready': {
      const isWorking = session.working > 0;
      const { server } = state;
      if (server?.problem && server.hasFallenBack)
        return {
          icon: 'warning',
          word: 'local fallback',
          summary: `${server.problem} The local model suggests meanwhile.`,
        };
      if (server?.problem)
        return { icon: 'warning', word: server.needsKey ? 'needs key' : 'no server', summary: server.problem };
      const model = server ? `${server.model} on ${server.engine}` : `${state.running} on ${hostname()}`;
      return {
        icon: isWorking ? 'loading~spin' : 'zap',
        summary: `${isWorking ? 'Working' : 'Ready'}: ${model}. ${state.gpu?.note ?? state.note ?? ''}`,
      };
    }
  }
}

/** `auto` leaves out those that need something built, trained or chosen first, and they are no news to the user. */
function isSetUp({ name, state, isFaulty }: DrafterState, options: Options): boolean {
  const drafter = listedDrafter(name);
  if (!drafter?.loads || namesDrafter(options, name)) return true;
  return usesDrafter(options, name) && (state !== 'absent' || isFaulty === true);
}

function drafterRow({ name, state, reason }: DrafterState, stats: HistoryStats): string {
  const counts = stats.byDrafter[name] ?? { drafted: 0, accepted: 0 };
  return `| ${name}&emsp; | ${counts.accepted}&nbsp;of&nbsp;${counts.drafted}${counts.drafted > 0 ? `&nbsp;(${acceptanceText(counts)})` : ''}&emsp; | ${reason ? `${state}: ${reason}` : state} |`;
}

function tooltipOf(
  summary: string,
  drafters: readonly DrafterState[] | undefined,
  { history, settings: { options } }: Session,
): vscode.MarkdownString {
  const { tallies } = history;
  const lead = tallies.shown + tallies.editsShown > 0 ? `${writtenByTab(tallies)}\n\n` : '';
  const tooltip = new vscode.MarkdownString(`**Foredraft**\n\n${lead}`).appendText(summary.trim());
  const { recent: stats, recentServerWide: serverWide } = history;
  if (!drafters) return tooltip;
  if (drafters.length === 0 && !stats.tokensPerPass) {
    if (serverWide.drafted === 0)
      return stats.generations > 0 ? tooltip.appendText('\n\nIt gives no acceptance stats.') : tooltip;
    return tooltip.appendMarkdown(
      `\n\n**${acceptanceText(serverWide)} of draft tokens accepted**, over all of the server's users.`,
    );
  }
  const table = [
    '| drafter&emsp; | accepted&emsp; | state |',
    '|:--|:--|:--|',
    ...drafters.filter((drafter) => isSetUp(drafter, options)).map((drafter) => drafterRow(drafter, stats)),
  ];
  const results = [
    `Over ${periodOf(stats)}:\n`,
    `- **${stats.drafted > 0 ? acceptanceText(stats) : 'None'} accepted**: the share of draft tokens that the model checked and kept.`,
    `- **${stats.tokensPerPass.toFixed(1)} tokens a pass**: what one run of the model gives. Without drafts it is 1.\n`,
  ];
  return tooltip.appendMarkdown(
    [
      `\n\n${DRAFTS_EXPLAINED}\n`,
      ...(stats.tokensPerPass ? results : ['Type in a source file to see how well that works here.\n']),
      ...(table.length > 2 ? table : []),
    ].join('\n'),
  );
}

function statsText({ history: { recent, recentServerWide }, working }: Session): string {
  if (recent.tokensPerPass) return `${acceptanceText(recent)} · ${recent.tokensPerPass.toFixed(1)}/pass`;
  if (recentServerWide.drafted > 0) return `${acceptanceText(recentServerWide)} server-wide`;
  return working > 0 ? 'working' : 'ready';
}

export function showStatusBar(session: Session): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Foredraft';
  item.command = 'foredraft.showMenu';
  const update = (): void => {
    const { state } = session.supervisor;
    const { icon, word, summary } = lookOf(session);
    const { server } = session.settings.options;
    // Even a loopback address may be a tunnel, so the host is shown whenever code is sent anywhere.
    const hosts = [URL.canParse(server) && new URL(server).host, state.kind === 'ready' && state.server?.cloudHost];
    const host = word !== 'off' && hosts.filter(Boolean).join(' → ');
    const text = word ?? statsText(session);
    const sent = host ? `Code is sent to ${host}. ` : '';
    item.text = `$(${icon}) Foredraft ${text}${host ? ` $(radio-tower) ${host}` : ''}`;
    item.tooltip = tooltipOf(sent + summary, state.kind === 'ready' && !word ? state.drafters : undefined, session);
    item.accessibilityInformation = { label: `Foredraft ${text}. ${sent}${summary}` };
    item.backgroundColor = word === 'failed' ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  };
  update();
  item.show();
  return vscode.Disposable.from(item, session.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update));
}
