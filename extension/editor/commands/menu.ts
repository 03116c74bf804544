import * as vscode from 'vscode';
import type { Session } from '../session';

/** What a click on the status bar opens. */
export async function showMenu(session: Session): Promise<void> {
  const { settings, supervisor } = session;
  const { state } = supervisor;
  const { model, draftModel, editModel, drafters, draftLength, server } = settings.options;
  const language = vscode.window.activeTextEditor?.document.languageId;
  const isOn = !session.whyOff();
  const entries: [label: string | false | undefined, command: string, description?: string][] = [
    [
      'missing' in state && state.missing.length > 0 && !session.installing && '$(cloud-download) Install Model',
      'restart',
    ],
    [state.kind === 'failed' && '$(debug-restart) Try Again', 'restart'],
    [state.kind === 'ready' && state.server?.needsKey && '$(key) Set Server Key…', 'setServerKey'],
    isOn ? ['$(circle-slash) Turn Off', 'disable'] : ['$(zap) Turn On', 'enable'],
    [
      language && `$(code) Turn ${settings.disabledLanguages.includes(language) ? 'On' : 'Off'} for ${language}`,
      'toggleLanguage',
    ],
    [isOn && `$(edit) Turn Next Edit ${settings.nextEdit ? 'Off' : 'On'}`, 'toggleNextEdit'],
    [isOn && '$(bell-slash) Snooze…', 'snooze'],
    ['$(package) Choose Model…', 'chooseModel', model],
    ['$(package) Choose the Draft Model…', 'chooseDraftModel', draftModel],
    ['$(package) Choose the Edit Model…', 'chooseEditModel', editModel],
    ['$(list-selection) Choose Drafters…', 'chooseDrafters', String(drafters) || 'none'],
    ['$(symbol-ruler) Choose Draft Length…', 'chooseDraftLength', String(draftLength)],
    ['$(radio-tower) Use a Server…', 'chooseServer', server],
    ['$(beaker) Advanced…', 'advanced'],
    ['$(dashboard) Show Dashboard', 'showDashboard'],
    ['$(question) Explain Last Suggestion', 'explain'],
    ['$(output) Show Log', 'showLog'],
    ['$(gear) Open Settings', 'openSettings'],
  ];
  const items = entries.flatMap(([label, command, description]) => (label ? [{ label, command, description }] : []));
  // Otherwise the focus returns to the status item, and its tooltip covers the notification that a choice brings up.
  await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  const picked = await vscode.window.showQuickPick(items, { title: 'Foredraft' });
  if (picked) await vscode.commands.executeCommand(`foredraft.${picked.command}`);
}
