import * as vscode from 'vscode';
import { messageOf } from '../errors';
import { showAdvanced } from './advanced';
import { Dashboard } from './dashboard';
import { explain } from './explanation';
import type { Installer } from './installer';
import { ACCEPTED_COMMAND } from './items';
import { showMenu } from './menu';
import { chooseDrafters, chooseDraftLength, chooseDraftModel, chooseModel, chooseSnooze, removeModel } from './pickers';
import { diagnose, runBenchmark } from './reports';
import { chooseServer, setServerKey } from './server';
import type { Session } from './session';
import { writeSetting } from './settings';

function toggleLanguage({ settings: { disabledLanguages } }: Session): Promise<void> {
  const language = vscode.window.activeTextEditor?.document.languageId;
  if (!language) throw new Error('Open a file of the language first.');
  const others = disabledLanguages.filter((id) => id !== language);
  return writeSetting('disabledLanguages', others.length < disabledLanguages.length ? others : [...others, language]);
}

async function trigger(session: Session, installer: Installer): Promise<void> {
  const off = session.whyOff(vscode.window.activeTextEditor?.document.languageId);
  if (off) return void vscode.window.showInformationMessage(`${off}.`);
  if (['missing', 'failed'].includes(session.supervisor.state.kind) && !session.isInstalling) installer.request();
  await vscode.commands.executeCommand('editor.action.inlineSuggest.trigger');
}

export function registerCommands(session: Session, installer: Installer): vscode.Disposable {
  const dashboard = new Dashboard(session);
  const commands: Record<string, () => unknown> = {
    'foredraft.enable': () => (session.snooze(0), writeSetting('enabled', true)),
    'foredraft.disable': () => writeSetting('enabled', false),
    'foredraft.toggleLanguage': () => toggleLanguage(session),
    'foredraft.snooze': () => chooseSnooze(session),
    'foredraft.triggerSuggestion': () => trigger(session, installer),
    'foredraft.chooseModel': async () => (await chooseModel(session)) && installer.request(),
    'foredraft.chooseDraftModel': async () => (await chooseDraftModel(session)) && installer.request(),
    'foredraft.removeModel': () => removeModel(session),
    'foredraft.chooseDrafters': () => chooseDrafters(session),
    'foredraft.chooseDraftLength': () => chooseDraftLength(session),
    'foredraft.advanced': () => showAdvanced(session),
    'foredraft.chooseServer': () => chooseServer(session),
    'foredraft.setServerKey': () => setServerKey(session),
    'foredraft.restart': () => session.supervisor.retire().then(() => installer.request()),
    'foredraft.showMenu': () => showMenu(session),
    'foredraft.showLog': () => session.log.show(),
    'foredraft.showDashboard': () => dashboard.show(),
    'foredraft.explain': () => void vscode.window.showInformationMessage(explain(session.attemptToExplain)),
    'foredraft.resetFigures': () => session.history.reset().then(() => session.changed()),
    'foredraft.benchmark': () => runBenchmark(session),
    'foredraft.diagnose': () => diagnose(session),
    'foredraft.openSettings': () =>
      vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${session.context.extension.id}`),
    [ACCEPTED_COMMAND]: () => (session.history.count('taken'), session.changed()),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(name, async () => {
        try {
          await run();
        } catch (error) {
          void vscode.window.showErrorMessage(`Foredraft: ${messageOf(error)}`);
        }
      }),
    ),
  );
}
