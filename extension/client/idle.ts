import type { EditorAnswers } from '../protocol/messages';
import { SETTLE_MS } from './debounce';
import type { EditorPlace } from './editor-document';
import type { ClientState } from './state';

const SAVE_AFTER_MS = 1000;

/** Gives the engine its idle work when the editor is quiet, and unloads it after a long silence. No timer repeats. */
export class IdleWork {
  private control = new AbortController();
  private settling: NodeJS.Timeout | undefined;
  private saving: NodeJS.Timeout | undefined;
  private unloading: NodeJS.Timeout | undefined;

  /** `activePlace` gives the user's cursor, if it is in a source document and the window has the focus. `askEditor` asks the language features there. `otherPlaces` are the cursors of the other files on the screen. */
  constructor(
    private readonly state: ClientState,
    private readonly activePlace: () => EditorPlace | undefined,
    private readonly askEditor = (): Promise<EditorAnswers | undefined> => Promise.resolve(undefined),
    private readonly otherPlaces = (): EditorPlace[] => [],
  ) {}

  /** Something happened: idle work stops, and starts again once it is quiet. */
  restart(): void {
    this.dispose();
    const { settings, history, supervisor } = this.state;
    const minutes = settings.unloadAfterMinutes;
    this.settling = setTimeout(() => void this.run(), SETTLE_MS);
    this.saving = setTimeout(() => void history.save(), SAVE_AFTER_MS);
    if (minutes > 0)
      this.unloading = setTimeout(
        () => supervisor.state.kind === 'ready' && void supervisor.unload(),
        minutes * 60_000,
      );
  }

  dispose(): void {
    this.control.abort();
    for (const timer of [this.settling, this.saving, this.unloading]) clearTimeout(timer);
  }

  private async run(): Promise<void> {
    const { state } = this;
    const { settings, supervisor } = state;
    if (state.working > 0) return void this.settling?.refresh();
    const place = settings.trigger === 'automatic' && supervisor.state.kind === 'ready' && this.activePlace();
    if (!place || state.whyOff(place.document.languageId)) return;
    const { signal } = (this.control = new AbortController());
    const { readAhead } = settings;
    const answers = readAhead && settings.options.relatedCode ? await this.askEditor() : undefined;
    if (signal.aborted) return;
    await supervisor.idle({ place, readAhead, answers }, signal);
    state.changed();
    for (const [index, other] of (readAhead ? this.otherPlaces() : []).entries())
      if (!signal.aborted && !state.whyOff(other.document.languageId))
        await supervisor.idle({ place: other, readAhead, rank: index + 1 }, signal);
  }
}
