/**
 * The palette's commands, by their ids after `foredraft.`. After a change, run `npm run generate`. The palette lists what
 * matches in alphabetical order, so a title that holds the words of another must sort after it.
 */
export const COMMAND_TITLES = {
  enable: 'Turn On',
  disable: 'Turn Off',
  toggleLanguage: 'Turn On or Off for This Language',
  toggleNextEdit: 'Turn the Next Edit On or Off',
  reviewEdit: 'Review Next Edit',
  snooze: 'Snooze',
  triggerSuggestion: 'Trigger Suggestion',
  chooseModel: 'Choose Model',
  chooseDraftModel: 'Choose the Draft Model',
  chooseEditModel: 'Choose the Edit Model',
  removeModel: 'Remove Model',
  exportModel: 'Export Model',
  importModel: 'Import Model',
  chooseDrafters: 'Choose Drafters',
  chooseDraftLength: 'Choose Draft Length',
  advanced: 'Advanced',
  chooseServer: 'Use a Server',
  setServerKey: 'Set Server Key',
  restart: 'Restart Engine',
  showMenu: 'Show Menu',
  showLog: 'Show Log',
  showDashboard: 'Show Dashboard',
  explain: 'Explain Last Suggestion',
  resetFigures: 'Reset Figures',
  benchmark: 'Run Benchmark',
  diagnose: 'Diagnose',
  openSettings: 'Open Settings',
};
