import * as vscode from 'vscode';
import { catalogModel, formatBytes, isHubId, presetDownloadBytes, PRESETS } from '../../install/catalog';
import { LISTED_DRAFTERS, usesDrafter } from '../../protocol/drafters';
import { EstimateLines, type InstalledModel, ListModels, RemoveModel } from '../../protocol/messages';
import type { Session } from '../session';
import { writeSetting } from '../settings';

const HUB_ID = 'A Hugging Face model…';
const FOLDER = 'A folder…';

function installedModels(session: Session): Promise<InstalledModel[]> {
  return session.withDaemon((connection) => connection.request(ListModels, {}));
}

function usableSources(models: readonly InstalledModel[]): string[] {
  return models.filter(({ problem }) => !problem).map(({ source }) => source);
}

function marked(items: vscode.QuickPickItem[], current: string): vscode.QuickPickItem[] {
  return items.map((item) =>
    item.label === current ? { ...item, description: `${item.description ?? ''} (current)`.trim() } : item,
  );
}

/** Sets `key` to one of `items`, to another installed model, or to a hub id or folder. Gives whether the user chose. */
async function pickSource(
  session: Session,
  key: 'model' | 'draftModel',
  title: string,
  items: vscode.QuickPickItem[],
  others: string[],
): Promise<boolean> {
  const all = [
    ...items,
    ...[...new Set(others)].map((label) => ({ label, description: 'installed' })),
    { label: HUB_ID, detail: 'Any Llama or Qwen2 checkpoint in safetensors' },
    { label: FOLDER, detail: 'With config.json, tokenizer.json and safetensors weights' },
  ];
  let choice = (await vscode.window.showQuickPick(marked(all, session.settings.options[key]), { title }))?.label;
  if (choice === HUB_ID) {
    const validateInput = (text: string): string | undefined =>
      isHubId(text.trim()) ? undefined : 'Expected OWNER/NAME';
    choice = (
      await vscode.window.showInputBox({ title, prompt: 'The id of the model on Hugging Face', validateInput })
    )?.trim();
  } else if (choice === FOLDER) {
    choice = (await vscode.window.showOpenDialog({ title, canSelectFiles: false, canSelectFolders: true }))?.[0]
      ?.fsPath;
  }
  if (choice) await writeSetting(key, choice);
  return Boolean(choice);
}

export async function chooseModel(session: Session): Promise<boolean> {
  const [sources, lineMs] = await session.withDaemon((connection) =>
    Promise.all([
      connection.request(ListModels, {}).then(usableSources),
      connection.request(EstimateLines, session.settings.options),
    ]),
  );
  const presets = PRESETS.map((preset) => {
    const { name, target, note } = preset;
    const bytes = presetDownloadBytes(preset, sources);
    return {
      label: name,
      description: bytes > 0 ? `${formatBytes(bytes)} to download` : 'installed',
      detail: `An estimated ${(lineMs[name] / 1000).toFixed(1)} s a line here · ${catalogModel(target)!.licence} · ${note}`,
    };
  });
  const auto = { label: 'auto', detail: 'The largest model that is quick on this machine' };
  const others = sources.filter((source) => !PRESETS.some(({ target }) => target === source));
  return pickSource(session, 'model', 'Foredraft: Model', [auto, ...presets], others);
}

export async function chooseDraftModel(session: Session): Promise<boolean> {
  const sources = usableSources(await installedModels(session));
  const items = [
    { label: 'auto', detail: 'The one that comes with the preset' },
    { label: 'none', detail: 'Only the drafters that look text up' },
  ];
  return pickSource(session, 'draftModel', 'Foredraft: Draft Model', items, sources);
}

export async function removeModel(session: Session): Promise<void> {
  const items = (await installedModels(session)).map((model) => ({
    label: model.source,
    description: `${model.weights}, ${model.problem ? 'unusable' : formatBytes(model.bytes)}`,
    model,
  }));
  if (items.length === 0) return void vscode.window.showInformationMessage('Foredraft has no model installed.');
  const model = (await vscode.window.showQuickPick(items, { title: 'Foredraft: Remove Model' }))?.model;
  if (!model) return;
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
  const mode = (await vscode.window.showQuickPick(marked(modes, current), { title }))?.label;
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
  const label = (
    await vscode.window.showQuickPick(marked(items, String(options.draftLength)), { title: 'Foredraft: Draft Length' })
  )?.label;
  if (label) await writeSetting('draftLength', label === 'auto' ? label : Number(label));
}

export async function chooseSnooze(session: Session): Promise<void> {
  const items = [5, 15, 60].map((minutes) => ({ label: `${minutes} minutes`, minutes }));
  const picked = await vscode.window.showQuickPick(items, { title: 'Foredraft: Snooze' });
  if (picked) session.snooze(picked.minutes);
}
