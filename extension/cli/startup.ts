import { autoPreset, fallBackFromQwen } from '../engine/auto-preset';
import { Engine } from '../engine/engine';
import { install, type InstallProgress } from '../engine/install';
import type { ModelFolders } from '../engine/models';
import type { Options } from '../engine/options';
import { planModels } from '../engine/plan';
import { lowerPriority, threadsOf } from '../runtime/threads';
import { Workspace } from '../workspace/workspace';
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
  const installing = {
    threads: threadsOf(options),
    kernels: options.kernels,
    mayStream: options.memoryLimitMB !== 'auto',
    onProgress: progressPrinter(),
  };
  try {
    return {
      target: await install(plan.target, installing),
      draft: plan.draft && (await install(plan.draft, installing)),
    };
  } catch (error) {
    say(fallBackFromQwen(options, error));
    return fetchModels(options, choose);
  }
}

export async function startEngine(options: Options, workspaceFolder?: string, clients?: number): Promise<Engine> {
  const workspace = new Workspace();
  if (workspaceFolder) workspace.setFolders([existingFolder(workspaceFolder)], options.exclude);
  lowerPriority();
  let searched = -1;
  const onSearch = (share: number): void => {
    const percent = Math.floor(share * 5) * 20;
    if (percent > searched) say(`searching once for the layers that self can skip: ${(searched = percent)}%`);
  };
  const engine = await Engine.load(await fetchModels(options), options, workspace, { clients, onSearch });
  const { note, self } = engine.models.parts;
  if (note) say(note);
  if (self && searched >= 0) {
    const [share, agreement] = [self.skips.share, self.skips.agreement].map((value) => Math.round(value * 100));
    say(
      `self skips ${share}% of the weights, and agreed with the whole model on ${agreement}% of a test text's tokens.`,
    );
  }
  return engine;
}
