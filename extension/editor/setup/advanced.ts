// What "Foredraft: Advanced" offers: the drafters that need a file or training first, and the memory limit.
import * as vscode from 'vscode';
import { LISTED_DRAFTERS, namesDrafter } from '../../protocol/drafters';
import { optionsSchema } from '../../protocol/options';
import { modelFlags, runWithProgress } from '../commands/command-line';
import { withShortPaths } from '../notifications';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import { chooseOnEnginesDisk } from './dialogs';
import type { Installer } from './installer';

const LOOKUPS = LISTED_DRAFTERS.filter(({ loads }) => !loads).map(({ name }) => name);
const BEFORE_SELF = 'draftersBeforeSelf';

async function pickFolders(title: string): Promise<string[] | undefined> {
  if (!vscode.workspace.isTrusted) throw new Error('This reads a folder of code. Trust the workspace first.');
  const defaultUri = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri;
  const picked = await chooseOnEnginesDisk({
    title,
    defaultUri,
    canSelectFiles: false,
    canSelectFolders: true,
    canSelectMany: true,
  });
  if (picked?.some(({ scheme }) => scheme !== 'file'))
    throw new Error('The folders must be on the machine that runs the model.');
  return picked?.map(({ fsPath }) => fsPath);
}

/** Loads what has just been made. `auto` uses it unasked, and a list has to name it. */
async function takeUp(session: Session, name: string): Promise<void> {
  const { drafters } = session.settings.options;
  await session.supervisor.retire(); // other windows hold the old files
  if (drafters === 'auto' || drafters.includes(name)) session.supervisor.reload();
  else await writeSetting('drafters', [...drafters, name]);
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** Turning it off brings back the drafters that were in force before. */
async function toggleSelf({
  settings: { options },
  supervisor: { state },
  context: { globalState },
}: Session): Promise<void> {
  const { drafters } = options;
  const isOn = namesDrafter(options, 'self');
  const present =
    state.kind === 'ready'
      ? state.drafters.filter((drafter) => drafter.state !== 'absent').map(({ name }) => name)
      : [];
  const others = (drafters === 'auto' ? [...new Set([...LOOKUPS, ...present])] : drafters).filter(
    (name) => name !== 'self',
  );
  await writeSetting(
    'drafters',
    isOn ? globalState.get(BEFORE_SELF, others) : [...others.filter((name) => name !== 'model'), 'self'],
  );
  await globalState.update(BEFORE_SELF, isOn ? undefined : drafters);
}

async function buildDatastore(session: Session): Promise<void> {
  const flags = await modelFlags(session);
  const folders = await pickFolders('Foredraft: Code for the Datastore');
  const output =
    folders && (await runWithProgress(session, 'Foredraft datastore', ['datastore', 'build', ...folders, ...flags]));
  if (!output) return;
  void vscode.window.showInformationMessage(`Foredraft built ${withShortPaths(output.trim())}.`);
  if (session.settings.options.datastore) await writeSetting('datastore', undefined);
  await takeUp(session, 'datastore');
}

async function chooseDatastore(session: Session): Promise<void> {
  const [file] = (await chooseOnEnginesDisk({ title: 'Foredraft: Datastore' })) ?? [];
  if (!file) return;
  const { drafters } = session.settings.options;
  await writeSetting('datastore', file.fsPath);
  if (drafters !== 'auto' && !drafters.includes('datastore'))
    await writeSetting('drafters', [...drafters, 'datastore']);
}

/** Gives the report, or undefined if the user backs out. */
async function train<T>(session: Session, what: 'medusa' | 'draft', ...more: string[]): Promise<T | undefined> {
  const flags = await modelFlags(session);
  const folders = await pickFolders('Foredraft: Code to Train On');
  const detail =
    "It needs Python 3.11. The first run downloads PyTorch (several GB) and the model's original checkpoint. Your code stays on this machine. Cancelled training goes on where it stopped.";
  if (
    !folders ||
    !(await vscode.window.showInformationMessage(
      'Training can take an hour on a CPU.',
      { modal: true, detail },
      'Train',
    ))
  )
    return undefined;
  const output = await runWithProgress(session, 'Foredraft training', [
    'train',
    what,
    ...folders,
    ...flags,
    ...more,
    '--json',
  ]);
  return output ? (JSON.parse(output) as T) : undefined;
}

async function trainHeads(session: Session): Promise<void> {
  const report = await train<{ heads: { top1: number }[] }>(session, 'medusa');
  if (!report) return;
  const shares = report.heads.map(({ top1 }) => percent(top1)).join(', ');
  void vscode.window.showInformationMessage(`The Medusa heads guess ${shares} of held-out tokens.`);
  await takeUp(session, 'medusa');
}

async function tuneDraftModel(session: Session, installer: Installer): Promise<void> {
  const folder = vscode.Uri.joinPath(session.context.globalStorageUri, `draft-model-${Date.now()}`).fsPath;
  const report = await train<{ before: number; after: number }>(session, 'draft', `--output=${folder}`);
  if (!report) return;
  const message = `On held-out code the tuned draft model guesses ${percent(report.after)} of tokens, against ${percent(report.before)} before. It is in ${folder}.`;
  if (await vscode.window.showInformationMessage(message, 'Use It')) await installer.choose('draftModel', folder);
}

async function setMemoryLimit({ settings: { options } }: Session): Promise<void> {
  const parse = (text: string): ReturnType<typeof optionsSchema.shape.memoryLimitMB.safeParse> =>
    optionsSchema.shape.memoryLimitMB.safeParse(text.trim() === 'auto' ? 'auto' : Number(text));
  const text = await vscode.window.showInputBox({
    title: 'Foredraft: Memory Limit',
    prompt: 'In MB, or auto. A model that is larger is read from the disk in every pass, which is many times slower.',
    value: String(options.memoryLimitMB),
    validateInput: (typed) => parse(typed).error?.issues[0].message,
  });
  if (text !== undefined) await writeSetting('memoryLimitMB', parse(text).data);
}

export async function showAdvanced(session: Session, installer: Installer): Promise<void> {
  const isSelfOn = namesDrafter(session.settings.options, 'self');
  const items = [
    {
      label: 'Build a Datastore…',
      detail: "Drafts from any body of code, such as the project's dependencies",
      run: buildDatastore,
    },
    {
      label: 'Use a Datastore File…',
      detail: 'One that was built elsewhere, for the same tokenizer',
      run: chooseDatastore,
    },
    {
      label: 'Train Medusa Heads…',
      detail: "Drafts from the model's own hidden state, at almost no cost",
      run: trainHeads,
    },
    { label: 'Tune the Draft Model…', detail: "Distils the model's output on your code into it", run: tuneDraftModel },
    {
      label: `Turn Self-Speculation ${isSelfOn ? 'Off' : 'On'}`,
      detail: 'The model drafts for itself by skipping layers. On a CPU that is slower',
      run: toggleSelf,
    },
    {
      label: 'Set the Memory Limit…',
      detail: 'A model that does not fit is streamed from the disk (SpecExec)',
      run: setMemoryLimit,
    },
  ];
  await (await vscode.window.showQuickPick(items, { title: 'Foredraft: Advanced' }))?.run(session, installer);
}
