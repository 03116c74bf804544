import type { CompletionRequest } from '../completion/outcome';
import type { Asking, TypedOutcome } from '../completion/typing';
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

/** A message's name, with the types of what it carries. It is plain data, so that naming one does not load the RPC library. */
export interface Notification<Params> {
  method: string;
  params?: Params;
}

export interface Request<Params, Result> extends Notification<Params> {
  result?: Result;
}

/** The `code` of an error that is cured by installing the model again. */
export const DAMAGED_MODEL = 1;
/** The `code` of an error where the process ended, or was ended, before it answered. */
export const ENGINE_GONE = 2;

/** Errors are told apart by code, since they cross processes and bundles, and classes do not. */
export function hasCode(error: unknown, code: number): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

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
  request: Omit<CompletionRequest, 'trigger'> & { trigger: Asking };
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

export const Load: Request<LoadParams, Loaded> = { method: 'load' };
export const Configure: Request<Options, Status> = { method: 'configure' };
export const Complete: Request<CompleteParams, { outcome: TypedOutcome; status: Status }> = { method: 'complete' };
export const Idle: Request<IdleParams, Status> = { method: 'idle' };

/** Has a shared engine take no more windows, and sends the others `Retired`, so that all meet again in a new process. */
export const Retire: Request<object, void> = { method: 'retire' };

export const Describe: Request<{ models: ModelSpec[] }, DownloadFacts[]> = { method: 'describe' };
/** Gives a notice instead if the hub refused Qwen and `auto` will now choose again. */
export const Install: Request<{ model: ModelSpec; options: Options }, { notice?: string }> = { method: 'install' };
export const ListModels: Request<object, InstalledModel[]> = { method: 'listModels' };
/** By preset, the milliseconds that a line should take on this machine. */
export const EstimateLines: Request<Options, Record<string, number>> = { method: 'estimateLines' };
/** The models to install for a better preset than the one that `auto` has, if there is one. */
export const Reconsider: Request<Options, ModelSpec[]> = { method: 'reconsider' };
export const RemoveModel: Request<{ source: string; weights: WeightType }, void> = { method: 'removeModel' };
export const RemoveDamaged: Request<Options, void> = { method: 'removeDamaged' };

export const SetFolders: Notification<Folders> = { method: 'setFolders' };
export const FilesChanged: Notification<{ paths: string[] }> = { method: 'filesChanged' };
/** Without `text`, the document was closed. */
export const SetDocument: Notification<{ path: string; text?: string }> = { method: 'setDocument' };

export const Progress: Notification<InstallProgress> = { method: 'progress' };
export const Retired: Notification<object> = { method: 'retired' };
/** Sent every second or so while a request is being served. */
export const Alive: Notification<object> = { method: 'alive' };
