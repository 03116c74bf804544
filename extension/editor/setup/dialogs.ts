import { homedir } from 'node:os';
import * as vscode from 'vscode';

/** An open dialog on the disk of the engine's machine. By default, a remote window's would show the remote one. */
export async function chooseOnEnginesDisk(options: vscode.OpenDialogOptions): Promise<vscode.Uri[] | undefined> {
  return vscode.window.showOpenDialog({ ...options, defaultUri: options.defaultUri ?? vscode.Uri.file(homedir()) });
}
