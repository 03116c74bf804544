import { homedir } from 'node:os';
import * as vscode from 'vscode';

/** An open dialog on the disk of the engine's machine. By default, a remote window's would show the remote one. */
export async function chooseOnEnginesDisk(options: vscode.OpenDialogOptions): Promise<vscode.Uri[] | undefined> {
  return vscode.window.showOpenDialog({ ...options, defaultUri: options.defaultUri ?? vscode.Uri.file(homedir()) });
}

/** A quick pick that opens on the item that `isCurrent`, and marks it. */
export function pickFrom<T extends vscode.QuickPickItem>(
  title: string,
  items: readonly T[],
  isCurrent: (item: T) => boolean,
): Promise<T | undefined> {
  const pick = vscode.window.createQuickPick<T>();
  pick.title = title;
  pick.items = items.map((item) =>
    isCurrent(item) ? { ...item, description: `${item.description ?? ''} (current)`.trim() } : item,
  );
  const current = pick.items.find(isCurrent);
  if (current) pick.activeItems = [current];
  return new Promise<T | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems.length > 0 && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => void pick.dispose());
}
