import * as vscode from 'vscode';
import {
  catalogModel,
  formatBytes,
  hubFileOf,
  isHubId,
  isOnlyForDrafts,
  presetDownloadBytes,
  PRESETS,
} from '../../install/catalog';
import { LISTED_DRAFTERS, usesDrafter } from '../../protocol/drafters';
import { EDIT_FORMATS, editFormatByName } from '../../protocol/edit-formats';
import {
  EstimateLines,
  type InstalledModel,
  ListLocalModels,
  ListModels,
  type LocalModel,
  PlanModels,
  type RefusedModel,
  RemoveModel,
} from '../../protocol/messages';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import { chooseOnEnginesDisk, pickFrom } from './dialogs';
import { serveInstead } from './server';

const HUB_ID = 'A Hugging Face model…';
const FOLDER = 'A folder…';
const GGUF_FILE = 'A GGUF file…';

/** An item stands for its `source`, or without one for its label. */
type SourceItem = vscode.QuickPickItem & { source?: string; refused?: RefusedModel };

export function drawbacksOf({ isInstruct, canInfill, suits }: LocalModel): string[] {
  return [
    ...(isInstruct ? ['It is tuned for chat, and a base model completes code better.'] : []),
    ...(canInfill ? [] : ['It cannot infill, so it sees little of the code after the cursor.']),
    ...(suits ? [] : ['It will be slow on this machine.']),
  ];
}

function localItems(models: readonly LocalModel[]): SourceItem[] {
  const items = models.map((model) => ({
    label: model.name,
    source: model.source,
    description: `${model.owner}, ${(model.weightCount / 1e9).toFixed(1)}B weights`,
    detail: drawbacksOf(model)
      .map((drawback) => `$(warning) ${drawback}`)
      .join(' '),
  }));
  return [{ label: 'On this machine', kind: vscode.QuickPickItemKind.Separator }, ...items];
}

function refusedItems(models: readonly RefusedModel[]): SourceItem[] {
  const items = models.map((refused) => ({
    label: refused.name,
    description: `${refused.owner}. Choose it to use it through a server`,
    detail: `$(circle-slash) ${refused.problem}`,
    refused,
  }));
  return [{ label: 'Only through a server', kind: vscode.QuickPickItemKind.Separator }, ...items];
}

export function installedModels(session: Session): Promise<InstalledModel[]> {
  return session.withDaemon((connection) => connection.request(ListModels, {}));
}

function usableSources(models: readonly InstalledModel[]): string[] {
  return models.filter(({ problem }) => !problem).map(({ source }) => source);
}

/** One of `items`, another installed model, or a hub id, file or folder. */
async function pickSource(
  current: string,
  title: string,
  items: SourceItem[],
  others: string[],
): Promise<string | undefined> {
  const all: SourceItem[] = [
    ...items,
    { label: 'Others', kind: vscode.QuickPickItemKind.Separator },
    ...[...new Set(others)].map((label) => ({ label, description: 'installed' })),
    { label: HUB_ID, detail: 'Any Llama, Qwen2, Qwen3 or Granite model, in safetensors or as a GGUF file' },
    { label: GGUF_FILE, detail: 'It is read once, and never changed' },
    { label: FOLDER, detail: 'With config.json, tokenizer.json and safetensors weights' },
  ];
  const picked = await pickFrom(title, all, ({ label, source = label }) => source === current);
  if (picked?.refused) return void (await serveInstead(picked.refused));
  let choice = picked?.source ?? picked?.label;
  if (choice === HUB_ID) {
    const validateInput = (text: string): string | undefined =>
      isHubId(text.trim()) || hubFileOf(text.trim()) ? undefined : 'Expected OWNER/NAME, or OWNER/NAME/FILE.gguf';
    choice = (
      await vscode.window.showInputBox({ title, prompt: 'The id of the model on Hugging Face', validateInput })
    )?.trim();
  } else if (choice === FOLDER || choice === GGUF_FILE) {
    const kind =
      choice === FOLDER ? { canSelectFiles: false, canSelectFolders: true } : { filters: { GGUF: ['gguf'] } };
    choice = (await chooseOnEnginesDisk({ title, ...kind }))?.[0]?.fsPath;
  }
  return choice;
}

export async function pickModel(session: Session): Promise<string | undefined> {
  const { options } = session.settings;
  const looking = session.withDaemon(async (connection) => ({
    stored: await connection.request(ListModels, {}),
    lineMs: await connection.request(EstimateLines, options),
    local: await connection.request(ListLocalModels, options),
  }));
  vscode.window.setStatusBarMessage('$(loading~spin) Looking for models', looking);
  const {
    stored,
    lineMs,
    local: { models: local, refused },
  } = await looking;
  const sources = usableSources(stored);
  const presets = PRESETS.map((preset) => {
    const { name, target, note } = preset;
    const bytes = presetDownloadBytes(
      preset,
      usableSources(stored.filter((model) => model.source !== target || !isOnlyForDrafts(model))),
    );
    return {
      label: name,
      description: bytes > 0 ? `${formatBytes(bytes)} to download` : 'installed',
      detail: `An estimated ${(lineMs[name] / 1000).toFixed(1)} s a line here · ${catalogModel(target)!.licence} · ${note}`,
    };
  });
  const auto = { label: 'auto', detail: 'The largest model that is quick on this machine' };
  const listed = [...PRESETS.map(({ target }) => target), ...local.map(({ source }) => source)];
  const others = sources.filter((source) => !listed.includes(source));
  return pickSource(
    options.model,
    'Foredraft: Model',
    [
      auto,
      ...localItems(local),
      { label: 'Presets', kind: vscode.QuickPickItemKind.Separator },
      ...presets,
      ...refusedItems(refused),
    ],
    others,
  );
}

export async function pickDraftModel(session: Session): Promise<string | undefined> {
  const sources = usableSources(await installedModels(session));
  const items = [
    { label: 'auto', detail: 'The one that comes with the preset' },
    { label: 'none', detail: 'Only the drafters that look text up' },
  ];
  return pickSource(session.settings.options.draftModel, 'Foredraft: Draft Model', items, sources);
}

/** With a server, it is one of the server's models. Where its name does not tell its format, the user is asked for that. */
export async function pickEditModel(session: Session): Promise<string | undefined> {
  const [title, { server, editModel }] = ['Foredraft: Edit Model', session.settings.options];
  const items = [
    { label: 'none', detail: 'Rules find the place, and the model that suggests judges the edit' },
    ...EDIT_FORMATS.map(({ name, example }) => ({ label: name, description: example, source: example })),
  ];
  const prompt = 'The name of the model on the server, or none';
  const choice = server
    ? (await vscode.window.showInputBox({ title, prompt, value: editModel }))?.trim()
    : await pickSource(editModel, title, items, usableSources(await installedModels(session)).filter(editFormatByName));
  if (!choice || choice === 'none') return choice;
  const names = EDIT_FORMATS.map(({ name }) => name);
  const format = editFormatByName(choice)
    ? 'auto'
    : await vscode.window.showQuickPick(names, { title: `${title}: Its Format` });
  if (format && format !== session.settings.options.editFormat) await writeSetting('editFormat', format);
  return format && choice;
}

export async function removeModel(session: Session): Promise<void> {
  const { models, inUse } = await session.withDaemon(async (connection) => ({
    models: await connection.request(ListModels, {}),
    inUse: (await connection.request(PlanModels, session.settings.options).catch(() => undefined))?.folders ?? [],
  }));
  const items = models.map((model) => ({
    label: model.source,
    description: `${model.weights}, ${model.problem ? 'unusable' : formatBytes(model.bytes)}${inUse.includes(model.folder) ? ' (in use)' : ''}`,
    model,
  }));
  if (items.length === 0) return void vscode.window.showInformationMessage('Foredraft has no model installed.');
  const model = (await vscode.window.showQuickPick(items, { title: 'Foredraft: Remove Model' }))?.model;
  if (!model) return;
  const detail = [
    inUse.includes(model.folder) ? 'It is in use.' : '',
    isHubId(model.source) || hubFileOf(model.source)
      ? 'To use it again, it has to be downloaded or imported.'
      : 'It cannot be downloaded. To use it again, you need the file or the export that it came from.',
  ]
    .join(' ')
    .trim();
  const question = `Remove ${model.source} (${model.weights})?`;
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Remove'))) return;
  await session.supervisor.unload(); // Windows cannot delete a file that is open
  await session.withDaemon((connection) => connection.request(RemoveModel, model));
  void vscode.window.showInformationMessage(`Removed ${model.source} (${model.weights}).`);
}

export async function chooseDrafters({ settings: { options }, supervisor: { state } }: Session): Promise<void> {
  const title = 'Foredraft: Drafters';
  const modes = [
    { label: 'auto', detail: 'Every drafter that saves time on this machine' },
    { label: 'Choose…', detail: 'Name the drafters yourself' },
    { label: 'none', detail: 'Plain decoding. The suggestions are the same, only slower' },
  ];
  const current = options.drafters === 'auto' ? 'auto' : options.drafters.length > 0 ? 'Choose…' : 'none';
  const mode = (await pickFrom(title, modes, ({ label }) => label === current))?.label;
  if (!mode) return;
  if (mode !== 'Choose…') return writeSetting('drafters', mode === 'auto' ? mode : []);
  const isPresent = (name: string): boolean =>
    state.kind === 'ready' && state.drafters.some((drafter) => drafter.name === name && drafter.state !== 'absent');
  const items = LISTED_DRAFTERS.map(({ name, summary, needs, loads }) => ({
    label: name,
    detail: needs ? `${summary}. It needs ${needs}` : summary,
    picked: usesDrafter(options, name) && (options.drafters !== 'auto' || !loads || isPresent(name)),
  }));
  const picked = await vscode.window.showQuickPick(items, { title, canPickMany: true });
  if (picked)
    await writeSetting(
      'drafters',
      picked.map(({ label }) => label),
    );
}

export async function chooseDraftLength({ settings: { options } }: Session): Promise<void> {
  const items = [
    { label: 'auto', detail: 'As many tokens as pay for themselves, pass by pass' },
    ...[1, 2, 3, 4, 6, 8, 12, 16].map((length) => ({ label: String(length) })),
  ];
  const label = (await pickFrom('Foredraft: Draft Length', items, (item) => item.label === String(options.draftLength)))
    ?.label;
  if (label) await writeSetting('draftLength', label === 'auto' ? label : Number(label));
}

export async function chooseSnooze(session: Session): Promise<void> {
  const items = [5, 15, 60].map((minutes) => ({ label: `${minutes} minutes`, minutes }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Foredraft: Snooze' });
  if (picked) session.snooze(picked.minutes);
}
