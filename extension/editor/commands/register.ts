import * as vscode from 'vscode';
import type { Suggester } from '../../client/suggester';
import { messageOf } from '../../errors';
import type { NextEdits } from '../next-edit/next-edits';
import { withShortPaths } from '../notifications';
import { ACCEPTED_COMMAND } from '../provider';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import { showAdvanced } from '../setup/advanced';
import type { Installer } from '../setup/installer';
import {
  chooseDrafters,
  chooseDraftLength,
  chooseSnooze,
  pickDraftModel,
  pickEditModel,
  pickModel,
  removeModel,
} from '../setup/pickers';
import { chooseServer, setServerKey } from '../setup/server';
import { exportModel, importModel } from '../setup/transfer';
import { Dashboard } from '../status/dashboard';
import { showMenu } from './menu';
import { diagnose, runBenchmark, showExplanation } from './reports';
import type { COMMAND_TITLES } from './titles';

function switchLanguage({ settings }: Session, language: string, isOn: boolean): Promise<void> {
  const others = settings.disabledLanguages.filter((id) => id !== language);
  return writeSetting('disabledLanguages', isOn ? others : [...others, language]);
}

function toggleLanguage(session: Session): Promise<void> {
  const language = vscode.window.activeTextEditor?.document.languageId;
  if (!language) throw new Error('Open a file of the language first.');
  return switchLanguage(session, language, session.settings.disabledLanguages.includes(language));
}

async function turnOn(session: Session): Promise<void> {
  session.snooze(0);
  await writeSetting('enabled', true);
  const language = vscode.window.activeTextEditor?.document.languageId;
  const { disabledLanguages } = session.settings;
  if (!language || !disabledLanguages.includes(language)) return;
  const message = `Foredraft is on, but not for ${language}.`;
  if (await vscode.window.showInformationMessage(message, `Turn On for ${language}`))
    await switchLanguage(session, language, true);
}

async function trigger(session: Session, installer: Installer): Promise<void> {
  const off = session.whyOff(vscode.window.activeTextEditor?.document.languageId);
  if (off) return void vscode.window.showInformationMessage(`${off}.`);
  if (['missing', 'failed'].includes(session.supervisor.state.kind) && !session.installing) installer.request();
  await vscode.commands.executeCommand('editor.action.inlineSuggest.trigger');
}

export function registerCommands(
  session: Session,
  installer: Installer,
  suggester: Suggester,
  edits: NextEdits,
): vscode.Disposable {
  const dashboard = new Dashboard(session);
  const choose = async (key: Parameters<Installer['choose']>[0], pick: typeof pickModel): Promise<void> => {
    const value = await pick(session);
    if (value) await installer.choose(key, value);
  };
  const commands: Record<
    | keyof typeof COMMAND_TITLES
    | typeof ACCEPTED_COMMAND
    | 'acceptEdit'
    | 'countEdit'
    | 'dismissEdit'
    | 'closeList'
    | 'hideGhostText',
    (argument?: unknown) => unknown
  > = {
    enable: () => turnOn(session),
    disable: () => writeSetting('enabled', false),
    toggleLanguage: () => toggleLanguage(session),
    toggleNextEdit: () => writeSetting('nextEdit', !session.settings.nextEdit),
    acceptEdit: () => edits.accept(),
    reviewEdit: () => edits.review(),
    countEdit: (characters) => session.history.count('editsTaken', Number(characters) || 0),
    dismissEdit: () => edits.dismiss(),
    closeList: () => edits.hideTabRival('suggestWidget'),
    hideGhostText: () => edits.hideTabRival('ghostText'),
    snooze: () => chooseSnooze(session),
    triggerSuggestion: () => trigger(session, installer),
    chooseModel: () => choose('model', pickModel),
    chooseDraftModel: () => choose('draftModel', pickDraftModel),
    chooseEditModel: () => choose('editModel', pickEditModel),
    removeModel: () => removeModel(session),
    exportModel: () => exportModel(session),
    importModel: async () => (await importModel(session)) && session.settings.enabled && session.supervisor.reload(),
    chooseDrafters: () => chooseDrafters(session),
    chooseDraftLength: () => chooseDraftLength(session),
    advanced: () => showAdvanced(session, installer),
    chooseServer: () => chooseServer(session),
    setServerKey: () => setServerKey(session),
    restart: () => session.supervisor.retire().then(() => installer.request()),
    showMenu: () => showMenu(session),
    showLog: () => session.log.show(),
    showDashboard: () => dashboard.show(),
    explain: () => showExplanation(session),
    resetFigures: () => session.history.reset().then(() => session.catchUp()),
    benchmark: () => runBenchmark(session),
    diagnose: () => diagnose(session),
    openSettings: () =>
      vscode.commands.executeCommand('workbench.action.openSettings', `@ext:${session.context.extension.id}`),
    [ACCEPTED_COMMAND]: (characters) => suggester.onAcceptance(Number(characters) || 0),
  };
  return vscode.Disposable.from(
    dashboard.restoreAfterReload(),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`foredraft.${name}`, async (argument?: unknown) => {
        try {
          await run(argument);
        } catch (error) {
          session.log.error(messageOf(error));
          void vscode.window.showErrorMessage(`Foredraft: ${withShortPaths(messageOf(error))}`);
        }
      }),
    ),
  );
}
