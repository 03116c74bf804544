import { hostname } from 'node:os';
import * as vscode from 'vscode';
import type { DrafterState } from '../engine/protocol';
import { acceptanceText, type Figures } from './history';
import type { Session } from './session';
import { areInlineSuggestionsOn } from './settings';

interface Look {
  icon: string;
  /** In place of the figures. */
  word?: string;
  summary: string;
}

function lookOf(session: Session): Look {
  const { state } = session.supervisor;
  const off = session.whyOff(vscode.window.activeTextEditor?.document.languageId);
  if (off) return { icon: 'circle-slash', word: 'off', summary: `${off}.` };
  if (session.settings.trigger === 'automatic' && !areInlineSuggestionsOn()) {
    return { icon: 'warning', word: 'blocked', summary: 'The editor setting editor.inlineSuggest.enabled is off.' };
  }
  if (session.isInstalling && state.kind !== 'ready')
    return { icon: 'cloud-download', word: 'loading', summary: 'A model is being installed.' };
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
      return {
        icon: isWorking ? 'loading~spin' : 'zap',
        summary: `${isWorking ? 'Working' : 'Ready'}: ${state.running} on ${hostname()}. ${state.note ?? ''}`,
      };
    }
  }
}

function drafterRow({ name, state, reason }: DrafterState, figures: Figures): string {
  const counts = figures.byDrafter[name] ?? { drafted: 0, accepted: 0 };
  return `| ${name}&emsp; | ${counts.accepted}&nbsp;of&nbsp;${counts.drafted}${counts.drafted > 0 ? `&nbsp;(${acceptanceText(counts)})` : ''}&emsp; | ${reason ? `${state}: ${reason}` : state} |`;
}

function tooltipOf(summary: string, drafters: readonly DrafterState[], figures: Figures): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString('**Foredraft**\n\n').appendText(summary.trim());
  if (drafters.length === 0) return tooltip;
  return tooltip.appendMarkdown(
    [
      `\n\nOver recent suggestions (${figures.generations}):\n`,
      `- **${acceptanceText(figures)} accepted**: the share of draft tokens that the model checked and kept.`,
      `- **${figures.tokensPerPass.toFixed(1)} tokens a pass**: what one run of the model gives. Without drafts it is 1.\n`,
      '| drafter&emsp; | accepted&emsp; | state |',
      '|:--|:--|:--|',
      ...drafters.map((drafter) => drafterRow(drafter, figures)),
    ].join('\n'),
  );
}

export function showStatusBar(session: Session): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Foredraft';
  item.command = 'foredraft.showMenu';
  const update = (): void => {
    const { state } = session.supervisor;
    const { icon, word, summary } = lookOf(session);
    const figures = session.history.recent;
    const ready =
      figures.generations > 0
        ? `${acceptanceText(figures)} · ${figures.tokensPerPass.toFixed(1)}/pass`
        : session.working > 0
          ? 'working'
          : 'ready';
    item.text = `$(${icon}) Foredraft ${word ?? ready}`;
    item.tooltip = tooltipOf(summary, state.kind === 'ready' && !word ? state.drafters : [], figures);
    item.accessibilityInformation = { label: `Foredraft ${word ?? ready}. ${summary}` };
    item.backgroundColor = word === 'failed' ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
  };
  update();
  item.show();
  return vscode.Disposable.from(item, session.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update));
}
