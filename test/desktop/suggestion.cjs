// Runs inside the editor's extension host: a suggestion comes, and is accepted.
/* global require, exports */
/* eslint-disable @typescript-eslint/no-require-imports */
const { setTimeout: sleep } = require('node:timers/promises');
const { commands, Range, window, workspace } = require('vscode');

const START = 'import os\nimport sys\nimport numpy as';

exports.run = async () => {
  const document = await workspace.openTextDocument({ language: 'python', content: START });
  for (let tries = 0; tries < 20 && document.getText() === START; tries++) {
    const end = document.positionAt(START.length);
    await window.showTextDocument(document, { selection: new Range(end, end) });
    await commands.executeCommand('editor.action.inlineSuggest.trigger');
    await sleep(2000);
    await commands.executeCommand('editor.action.inlineSuggest.commit');
  }
  if (document.getText() !== `${START} np`) throw new Error(`The file is ${JSON.stringify(document.getText())}.`);
};
