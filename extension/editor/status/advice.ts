import * as vscode from 'vscode';
import { PRESETS } from '../../install/catalog';
import { listedDrafter, namesDrafter } from '../../protocol/drafters';
import type { DrafterState, GpuState, ServerState } from '../../protocol/messages';
import type { Session } from '../session';
import { writeSetting } from '../settings';
import type { Installer } from '../setup/installer';

/** Extensions that also show inline suggestions, by id in lower case. */
const PROVIDERS = new Set([
  'github.copilot',
  'github.copilot-chat',
  'continue.continue',
  'tabbyml.vscode-tabby',
  'ggml-org.llama-vscode',
  'codeium.codeium',
  'supermaven.supermaven',
  'tabnine.tabnine-vscode',
  'amazonwebservices.amazon-q-vscode',
  'google.geminicodeassist',
]);
const SLOW = { generations: 20, medianMs: 2000 };

/** Says each of these once: inline suggestions are off, another provider is active, a named drafter is left out, a smaller model would be quicker, a server or the GPU fails. */
export class Advice {
  private hasLookedAround = false;
  private hasMentionedGpu = false;
  private readonly failedServers = new Set<string>();
  private readonly mentionedAbsences = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly installer: Installer,
  ) {}

  consider(): void {
    const { supervisor, history } = this.session;
    if (!this.session.whyOff() && this.session.isBlocked) void this.mentionInlineSetting();
    if (supervisor.state.kind !== 'ready') return;
    this.mentionServerProblem(supervisor.state.server);
    this.mentionEditProblem(supervisor.state.server?.editProblem);
    this.mentionGpuProblem(supervisor.state.gpu);
    for (const drafter of supervisor.state.drafters) void this.mentionAbsence(drafter);
    const { generations, medianLatencyMs } = history.recent;
    if (generations > 0 && !this.hasLookedAround) void this.mentionOtherProvider();
    const modelMs = medianLatencyMs - this.session.settings.minDelayMs;
    if (!supervisor.state.server && generations >= SLOW.generations && modelMs > SLOW.medianMs)
      void this.offerSmallerModel(supervisor.state.name, modelMs);
  }

  private isFirstTime(key: string): boolean {
    const { globalState } = this.session.context;
    if (globalState.get(`advised ${key}`)) return false;
    void globalState.update(`advised ${key}`, true);
    return true;
  }

  /** Once for each server and kind of cure. After that the status bar tells. */
  private mentionServerProblem({ problem, needsKey, refusedHost }: ServerState = {}): void {
    const { server, serverModel } = this.session.settings.options;
    const key = `${needsKey} ${refusedHost} ${server} ${serverModel}`;
    if (!problem || this.failedServers.has(key)) return;
    this.failedServers.add(key);
    if (refusedHost) return void this.askAboutCloud(serverModel, refusedHost);
    void vscode.window
      .showWarningMessage(`Foredraft: ${problem}`, needsKey ? 'Set Key' : 'Change Server')
      .then(
        (answer) =>
          answer && vscode.commands.executeCommand(needsKey ? 'foredraft.setServerKey' : 'foredraft.chooseServer'),
      );
  }

  private mentionEditProblem(problem: string | undefined): void {
    if (!problem || this.failedServers.has(problem)) return;
    this.failedServers.add(problem);
    void vscode.window.showWarningMessage(`Foredraft: ${problem}`);
  }

  private async askAboutCloud(model: string, host: string): Promise<void> {
    const question = `${model} is a cloud model. Ollama would pass your code on to ${host}.`;
    if (await vscode.window.showWarningMessage(question, { modal: true }, `Send Code to ${host}`))
      await writeSetting('serverCloudHost', host);
  }

  private mentionGpuProblem(gpu: GpuState | undefined): void {
    if (!gpu?.isFailure || this.hasMentionedGpu) return;
    this.hasMentionedGpu = true;
    void vscode.window.showWarningMessage(`Foredraft: ${gpu.note}`);
  }

  private async mentionAbsence({ name, state, reason }: DrafterState): Promise<void> {
    const key = `${name} ${reason}`;
    const isMissed =
      state === 'absent' && listedDrafter(name)?.loads && namesDrafter(this.session.settings.options, name);
    if (!isMissed || this.session.installing || this.mentionedAbsences.has(key)) return;
    this.mentionedAbsences.add(key);
    const message = `Foredraft goes on without the ${name} drafter: ${reason?.replace(/\.$/, '')}.`;
    if (await vscode.window.showWarningMessage(message, 'Choose Drafters'))
      await vscode.commands.executeCommand('foredraft.chooseDrafters');
  }

  private async mentionInlineSetting(): Promise<void> {
    const key = 'editor.inlineSuggest.enabled';
    if (!this.isFirstTime(key)) return;
    const answer = await vscode.window.showWarningMessage(
      `Foredraft cannot suggest as you type while ${key} is off.`,
      'Open Setting',
    );
    if (answer) await vscode.commands.executeCommand('workbench.action.openSettings', key);
  }

  private async mentionOtherProvider(): Promise<void> {
    this.hasLookedAround = true;
    const rival = vscode.extensions.all.find(({ id, isActive }) => isActive && PROVIDERS.has(id.toLowerCase()));
    if (!rival || !this.isFirstTime(rival.id)) return;
    const name = (rival.packageJSON as { displayName?: string }).displayName ?? rival.id;
    const [keep, manual, manage] = ['Keep Both', 'Foredraft on Request Only', `Manage ${name}`];
    const answer = await vscode.window.showInformationMessage(
      `${name} also suggests code inline, and the editor shows one suggestion at a time.`,
      keep,
      manual,
      manage,
    );
    if (answer === manual) await writeSetting('trigger', 'manual');
    if (answer === manage) await vscode.commands.executeCommand('extension.open', rival.id);
  }

  private async offerSmallerModel(name: string, medianMs: number): Promise<void> {
    const index = PRESETS.findIndex((preset) => preset.name === name);
    const smaller = index > 0 && PRESETS[index - 1].family === PRESETS[index].family ? PRESETS[index - 1] : undefined;
    if (!smaller || !this.isFirstTime(`slow ${name}`)) return;
    const message = `Suggestions from ${name} take ${(medianMs / 1000).toFixed(1)} s on this machine. ${smaller.name} is quicker, and less often right.`;
    const use = `Use ${smaller.name}`;
    if ((await vscode.window.showInformationMessage(message, use, `Keep ${name}`)) === use)
      await this.installer.choose('model', smaller.name);
  }
}
