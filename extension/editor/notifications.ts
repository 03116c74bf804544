import * as vscode from 'vscode';

/** A notification hides after 15 s. An open question comes back with typing after this long, and then after twice as long. */
const AGAIN_AFTER_MS = 20_000;
/** A notification shows little more than one line until it is opened. */
const LONG_PATH = /(?<![\w:/])(?:[A-Za-z]:)?[\\/](?:[^\\/\n:]{1,80}[\\/]){2,}(?=[^\\/\s])/g;

/** The message with its paths cut to their last part, so that its reason can be seen. The log has them whole. */
export function withShortPaths(message: string): string {
  return message.replace(LONG_PATH, (folders) => (folders.length > 24 ? `…${folders.at(-1)}` : folders));
}

/** Asks until the user answers or closes the question, or until it is no longer `isOpen`. */
export function askUntilAnswered(
  isOpen: () => boolean,
  question: string,
  ...choices: string[]
): Promise<string | undefined> {
  return new Promise((resolve) => {
    let [times, dueMs] = [0, 0];
    const finish = (answer?: string): void => {
      typing.dispose();
      resolve(answer);
    };
    // The editor closes a notification when an equal one comes, which is no answer.
    const show = (): void => {
      dueMs = Date.now() + AGAIN_AFTER_MS * 2 ** times;
      const time = ++times;
      void vscode.window
        .showInformationMessage(question, ...choices)
        .then((answer) => (answer !== undefined || time === times) && finish(answer));
    };
    const typing = vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!isOpen()) finish();
      else if (document === vscode.window.activeTextEditor?.document && Date.now() > dueMs) show();
    });
    show();
  });
}
