import { messageOf } from '../errors';
import { AnswerGpu, TryGpu } from '../protocol/messages';
import type { DaemonConnection } from './connection';
import type { ClientState } from './state';

/** The trial takes the processor for some seconds, so it waits for a real pause. */
const QUIET_MS = 60_000;

interface Host extends ClientState {
  /** Runs a job in a daemon of its own. */
  withDaemon<T>(job: (connection: DaemonConnection) => Promise<T>): Promise<T>;
}

/** With `device: auto`, has the GPU tried in a pause, and moves the model there if it has won. */
export class GpuOffer {
  private control = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private isSettled = false;

  /** `ask` shows a question, and gives the choice that the user made, if any. */
  constructor(
    private readonly host: Host,
    private readonly ask: (question: string, ...choices: string[]) => PromiseLike<string | undefined>,
  ) {}

  /** Something happened: a trial stops, and starts again once it is quiet. */
  restart(): void {
    this.dispose();
    if (this.isSettled) return;
    this.timer = setTimeout(() => {
      this.run().catch((error: unknown) => this.host.log.info(`The GPU was not tried: ${messageOf(error)}`));
    }, QUIET_MS);
  }

  dispose(): void {
    this.control.abort();
    clearTimeout(this.timer);
  }

  private async run(): Promise<void> {
    const { host } = this;
    const { supervisor, settings } = host;
    const { state } = supervisor;
    const { options } = settings;
    const isDue = options.device === 'auto' && !options.server && settings.trigger === 'automatic' && !host.whyOff();
    if (!isDue || state.kind !== 'ready' || state.gpu || state.missing.length > 0) return;
    const { signal } = (this.control = new AbortController());
    const found = await host.withDaemon((connection) => connection.request(TryGpu, options, signal));
    this.isSettled = true;
    if (!found) return;
    const { hardware, use, reason, speedUp } = found;
    if (use === 'no') return host.log.info(`The CPU stays in use instead of ${hardware}: ${reason}.`);
    if (use === 'ask') {
      const question =
        `Foredraft writes ${speedUp!.step.toFixed(1)} times as fast on ${hardware}, and reads a file ${speedUp!.prefill.toFixed(1)} times as fast. ` +
        'Its rounding differs there, so the same code may now and then get another suggestion.';
      const answer = await this.ask(question, 'Use the GPU', 'Keep the CPU');
      if (!answer) return;
      const isWanted = answer === 'Use the GPU';
      await host.withDaemon((connection) => connection.request(AnswerGpu, { hardware, isWanted }));
      if (!isWanted) return;
    }
    await supervisor.retire();
    if (supervisor.state.kind !== 'unloaded') supervisor.reload();
  }
}
