import { Workspace } from '../documents/workspace/workspace';
import { Engine } from '../engine/engine';
import type { ModelFolders } from '../engine/loaded-models';
import { InputError } from '../errors';
import { autoPreset, fallBackFromQwen } from '../install/auto/preset';
import { install, installOptionsOf, type InstallProgress } from '../install/install';
import { planModels } from '../install/plan';
import { namesDrafter } from '../protocol/drafters';
import type { Options } from '../protocol/options';
import { lowerPriority } from '../runtime/threads';
import { existingFolder } from './arguments';

export function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

/** One line that counts up on a terminal, and a line for each fifth elsewhere. */
function progressPrinter(): (progress: InstallProgress) => void {
  const { isTTY } = process.stderr;
  let last = '';
  return ({ source, stage, share }) => {
    const percent = isTTY ? Math.floor(share * 100) : Math.floor(share * 5) * 20;
    const words = { waiting: 'waiting for another process that is installing it', checking: 'checking' };
    const line = `${source}: ${stage === 'waiting' || stage === 'checking' ? words[stage] : `${stage} ${percent}%`}`;
    if (line === last) return;
    last = line;
    process.stderr.write(isTTY ? `\r\x1b[K${line}${stage === 'checking' ? '\n' : ''}` : `${line}\n`);
  };
}

/** Installs the models that are missing. */
export async function fetchModels(options: Options, choose = autoPreset): Promise<ModelFolders> {
  const plan = await planModels(options, choose);
  if (!plan.draftSpec && namesDrafter(options, 'model'))
    throw new InputError(
      `The "model" drafter needs a draft model, and ${plan.name} has none. Name one, or leave that drafter out.`,
    );
  const installing = { ...installOptionsOf(options), onProgress: progressPrinter() };
  try {
    return {
      targetFolder: await install(plan.targetSpec, installing),
      draftFolder: plan.draftSpec && (await install(plan.draftSpec, installing)),
      editFolder: plan.editSpec && (await install(plan.editSpec, installing)),
    };
  } catch (error) {
    say(fallBackFromQwen(options, error));
    return fetchModels(options, choose);
  }
}

export function openWorkspace({ exclude }: Options, folder: string | undefined): Workspace {
  const workspace = new Workspace();
  if (folder) workspace.setFolders([existingFolder(folder)], exclude);
  return workspace;
}

export function serverKey(): string | undefined {
  return process.env.FOREDRAFT_SERVER_KEY?.trim() || undefined;
}

/** Installs what is missing, and opens an engine with its draft model loaded. */
export async function startEngine(options: Options, workspaceFolder?: string, clients?: number): Promise<Engine> {
  const workspace = openWorkspace(options, workspaceFolder);
  lowerPriority();
  const engine = await Engine.open(await fetchModels(options), options, { workspace, clients, say });
  await engine.wakeDraftModel();
  if (engine.models.note) say(engine.models.note);
  return engine;
}
