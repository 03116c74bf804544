// The parts of package.json's `contributes` that come from the source.
import * as z from 'zod';
import { COMMAND_TITLES } from '../../extension/editor/commands/titles';
import type { Setting } from '../../extension/protocol/setting';
import { SETTING_LIST } from '../../extension/protocol/settings';

export function jsonSchemaOf({ schema, jsonSchema }: Setting): Record<string, unknown> {
  return { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined, ...jsonSchema };
}

export function commands(): object[] {
  return Object.entries(COMMAND_TITLES).map(([id, title]) => ({
    command: `foredraft.${id}`,
    title,
    category: 'Foredraft',
  }));
}

export function configuration(): object[] {
  return [...new Set(SETTING_LIST.map(([, { section }]) => section))].map((title) => {
    const settings = SETTING_LIST.filter(([, { section }]) => section === title);
    const properties = settings.map(([key, setting], order): [string, object] => [
      `foredraft.${key}`,
      {
        ...jsonSchemaOf(setting),
        markdownDescription: setting.description + (setting.isGuarded ? ' It counts only in your user settings.' : ''),
        // The scope `machine` would drop the user's own value in a remote window, so `editor/settings.ts` guards these.
        ignoreSync: setting.isGuarded,
        order,
      },
    ]);
    return { title, properties: Object.fromEntries(properties) };
  });
}

/**
 * Among extensions, the binding that stands later in its list wins. VSCodeVim has Tab in place 10, and vscode-neovim in place 11.
 * So ours follow entries without a key, which the editor counts and then drops.
 */
const PLACES_BEFORE = 20;

export function keybindings(): object[] {
  const isPlain =
    'editorTextFocus && !editorReadonly && !editorHasSelection && !editorHasMultipleSelections && !inSnippetMode && ' +
    '!inlineSuggestionVisible && !inlineEditIsVisible && !suggestWidgetVisible';
  const dismisses =
    `foredraft.editVisible && ${isPlain} && !parameterHintsVisible && !findWidgetVisible && !referenceSearchVisible && ` +
    '!markersNavigationVisible';
  // Outside Vim's Normal mode, Escape leaves that mode as well.
  const leaving = (command: string, mode: string): object => ({
    command: 'runCommands',
    args: { commands: ['foredraft.dismissEdit', command] },
    key: 'escape',
    when: `${dismisses} && ${mode}`,
  });
  return [
    ...Array.from({ length: PLACES_BEFORE }, () => ({ command: 'foredraft.acceptEdit', key: '' })),
    {
      command: 'foredraft.acceptEdit',
      key: 'tab',
      when: `foredraft.editTakesTab && ${isPlain} && !editorTabMovesFocus`,
    },
    // A screen reader does not read decorations, so there Tab first tells what the edit is.
    {
      command: 'foredraft.reviewEdit',
      key: 'tab',
      when: `foredraft.editTakesTab && ${isPlain} && !editorTabMovesFocus && accessibilityModeEnabled`,
    },
    { command: 'foredraft.dismissEdit', key: 'escape', when: dismisses },
    // These do what the editor's own bindings do, and tell the extension that Tab is free again.
    {
      command: 'foredraft.closeList',
      key: 'escape',
      when: 'foredraft.editVisible && editorTextFocus && suggestWidgetVisible && !vim.active && !neovim.init',
    },
    {
      command: 'foredraft.hideGhostText',
      key: 'escape',
      when: 'foredraft.editVisible && editorTextFocus && inlineSuggestionVisible && !suggestWidgetVisible && !vim.active && !neovim.init',
    },
    leaving('extension.vim_escape', "vim.active && vim.mode != 'Normal'"),
    leaving('vscode-neovim.escape', "neovim.init && neovim.mode != 'normal'"),
  ];
}
