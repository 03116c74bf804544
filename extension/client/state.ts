import type { EditOutcome, TypedOutcome } from '../protocol/messages';
import type { History } from './history';
import type { Settings } from './settings';
import type { Supervisor } from './supervisor';

/** How the last request ended: in the engine, or in the client with the reason why the engine was not asked. */
export type Attempt = { outcome: TypedOutcome; latencyMs: number } | { skipped: string };

export interface EditAttempt {
  outcome: EditOutcome;
  latencyMs: number;
}

/** What the parts of a client share. Each editor's front end provides one. */
export interface ClientState {
  readonly supervisor: Supervisor;
  readonly history: History;
  readonly settings: Settings;
  readonly log: { info(message: string): void };
  /** Requests that the engine is working on. */
  working: number;
  lastAttempt: Attempt | undefined;
  /** The last outcome for which the model wrote something. */
  lastWritten: TypedOutcome | undefined;
  /** Why there are no suggestions in this language, if there are none. */
  whyOff(languageId?: string): string | undefined;
  /** Has whatever shows this state drawn again. */
  changed(): void;
}
