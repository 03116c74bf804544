import { NotificationType, RequestType } from 'vscode-jsonrpc/node';
import type { CompletionRequest } from '../completion/outcome';
import type { TypedOutcome } from '../completion/typing';
import type { WeightType } from '../runtime/manifest';
import type { DownloadFacts } from './download';
import type { DrafterState } from './engine';
import type { InstallProgress } from './install';
import type { InstalledModel } from './model-store';
import type { Options } from './options';
import type { ModelSpec } from './plan';

export type { TraceToken } from '../completion/generator';
export type { Silence, Suggestion } from '../completion/outcome';
export type { DraftCounts, Stats } from '../speculation/generation';
export type {
  CompletionRequest,
  DownloadFacts,
  DrafterState,
  InstalledModel,
  InstallProgress,
  ModelSpec,
  TypedOutcome,
};

/** The `code` of an error that is cured by installing the model again. */
export const DAMAGED_MODEL = 1;

export interface ServerState {
  /** Known once it has answered. */
  engine?: string;
  model?: string;
  /** Why it gives no suggestions now. */
  problem?: string;
  needsKey?: boolean;
  /** The local model suggests in its place. */
  hasFallenBack?: boolean;
}

/** What may change with any request. */
export interface Status {
  drafters: DrafterState[];
  /** Present while `foredraft.server` is set. */
  server?: ServerState;
}

export interface LoadParams {
  options: Options;
  /** The draft model suggests for as long as the target is missing. */
  standIn: boolean;
  serverKey?: string;
}

export interface Loaded extends Status {
  /** The preset or source that the options come down to. */
  name: string;
  /** The source of the model that is running, if one is. */
  running?: string;
  /** Why it does not run in the usual way, or on the device that was asked for. */
  note?: string;
  /** What is still to be installed, the smallest first. */
  missing: ModelSpec[];
}

export interface CompleteParams {
  request: CompletionRequest & { trigger: 'automatic' | 'invoke' };
  delayMs: number;
}

export interface IdleParams {
  request: CompletionRequest;
  /** Without it, only the index is brought up to date. */
  readAhead: boolean;
}

export interface Folders {
  paths: string[];
  /** Globs that the editor leaves out of its searches. */
  excluded: string[];
}

export const Load = new RequestType<LoadParams, Loaded, void>('load');
export const Configure = new RequestType<Options, Status, void>('configure');
export const Complete = new RequestType<CompleteParams, { outcome: TypedOutcome; status: Status }, void>('complete');
export const Idle = new RequestType<IdleParams, Status, void>('idle');

/** Has a shared engine take no more windows, and sends the others `Retired`, so that all meet again in a new process. */
export const Retire = new RequestType<object, void, void>('retire');

export const Describe = new RequestType<{ models: ModelSpec[] }, DownloadFacts[], void>('describe');
/** Gives a notice instead if the hub refused Qwen and `auto` will now choose again. */
export const Install = new RequestType<{ model: ModelSpec; options: Options }, { notice?: string }, void>('install');
export const ListModels = new RequestType<object, InstalledModel[], void>('listModels');
/** By preset, the milliseconds that a line should take on this machine. */
export const EstimateLines = new RequestType<Options, Record<string, number>, void>('estimateLines');
export const RemoveModel = new RequestType<{ source: string; weights: WeightType }, void, void>('removeModel');
export const RemoveDamaged = new RequestType<Options, void, void>('removeDamaged');

export const SetFolders = new NotificationType<Folders>('setFolders');
export const FilesChanged = new NotificationType<{ paths: string[] }>('filesChanged');
/** Without `text`, the document was closed. */
export const SetDocument = new NotificationType<{ path: string; text?: string }>('setDocument');

export const Progress = new NotificationType<InstallProgress>('progress');
export const Retired = new NotificationType<object>('retired');
/** Sent every second or so while a request is being served. */
export const Alive = new NotificationType<object>('alive');
