import type { EditorAnswers } from '../completion/cursor';
import type { Asking, TypedOutcome } from '../completion/typing/typing';
import type { TextChange } from '../documents/changes';
import type { Position } from '../documents/document';
import type { FileHunk } from '../documents/history/hunks';
import type { EditOutcome, Problem, References } from '../edits/outcome';
import type { DownloadFacts } from '../install/download';
import type { InstallProgress } from '../install/install';
import type { LocalModel, RefusedModel } from '../install/local-models';
import type { InstalledModel } from '../install/model-store';
import type { ModelSpec } from '../install/plan';
import type { WeightType } from '../model/manifest';
import type { GpuState } from '../runtime/device';
import type { GpuVerdict } from '../runtime/gpu/verdicts';
import type { Options } from './options';

export type { TraceToken } from '../completion/generator';
export type { Silence, Suggestion } from '../completion/outcome';
export type { EditOutcome, EditPart, NextEdit, Problem, References } from '../edits/outcome';
export type { DraftCounts, Stats } from '../speculation/request';
export type {
  Asking,
  DownloadFacts,
  EditorAnswers,
  GpuState,
  GpuVerdict,
  InstalledModel,
  InstallProgress,
  LocalModel,
  RefusedModel,
  ModelSpec,
  Position,
  TextChange,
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
/** The `code` of an error where the daemon lacks the version of a document that a request names. */
export const STALE_DOCUMENT = 3;

/** Errors are told apart by code, since they cross processes and bundles, and classes do not. */
export function hasCode(error: unknown, code: number): boolean {
  return error instanceof Error && 'code' in error && error.code === code;
}

export interface ServerState {
  /** Known once it has answered. */
  engine?: string;
  model?: string;
  /** The host to which it passes the model's prompts on. */
  cloudHost?: string;
  /** A cloud host to which the user has not agreed. */
  refusedHost?: string;
  /** Why it gives no suggestions now. */
  problem?: string;
  needsKey?: boolean;
  /** Why its edit model writes no edits. */
  editProblem?: string;
  /** The local model suggests in its place. */
  hasFallenBack?: boolean;
}

export interface DrafterState {
  name: string;
  state: 'active' | 'asleep' | 'absent';
  reason?: string;
  /** The drafter was set up, and cannot be used. */
  isFaulty?: boolean;
}

/** What may change with any request. */
export interface Status {
  drafters: DrafterState[];
  /** Present while `foredraft.server` is set. */
  server?: ServerState;
  /** Present where the model was to run on the GPU. */
  gpu?: GpuState;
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

export interface DocumentVersion {
  /** The client's number for one copy of a document. */
  id: number;
  version: number;
}

/** Where a request is made. `D` names a document: on the wire by its version, and in a client as the editor's own. */
export interface Place<D = DocumentVersion> {
  document: D;
  position: Position;
  /** The earlier code cells, where the document is a cell of a notebook. */
  cellsAbove?: readonly D[];
  /** The suggest widget's entry. It counts as typed at `position`, over the `replaced` units that follow. */
  entry?: { text: string; replaced: number };
}

export interface OpenParams extends DocumentVersion {
  path: string;
  languageId: string;
  /** Whether it may serve other documents as context and drafts. */
  isContext: boolean;
  /** The last piece of its text. */
  changes: readonly TextChange[];
  /** The length of the whole text, which reveals a lost piece. */
  length: number;
}

export interface EditParams extends DocumentVersion {
  /** The version that the changes are made in. */
  from: number;
  changes: readonly TextChange[];
}

export interface CompleteParams<D = DocumentVersion> {
  place: Place<D>;
  trigger: Asking;
  delayMs: number;
  /** Whether the suggestion that would follow this one is written at once. */
  writesAhead?: boolean;
}

export interface PredictParams<D = DocumentVersion> {
  place: Place<D>;
  /** The user's last edits, in all files, the latest last. */
  edits: readonly FileHunk[];
  problems: readonly Problem[];
  references?: References;
  /** Edits that the user dismissed or undid. */
  refused: readonly FileHunk[];
  /** The editor can show an edit only in the document that it asks about. */
  staysInFile?: boolean;
}

export interface IdleParams<D = DocumentVersion> {
  place: Place<D>;
  /** Without it, only the index is brought up to date. */
  readAhead: boolean;
  answers?: EditorAnswers;
  /** For a place where the user may go next: how many prompts must stay cached beside it. Only a local model reads it, and not on battery. */
  rank?: number;
}

export interface Folders {
  paths: string[];
  /** Globs that the editor leaves out of its searches. */
  excluded: string[];
}

export const Load: Request<LoadParams, Loaded> = { method: 'load' };
export const Configure: Request<Options, Status> = { method: 'configure' };
export const Complete: Request<CompleteParams, { outcome: TypedOutcome; status: Status }> = { method: 'complete' };
export const PredictEdit: Request<PredictParams, EditOutcome> = { method: 'predictEdit' };
export const Idle: Request<IdleParams, Status> = { method: 'idle' };

/** Has a shared daemon take no more clients, and sends the others `Retired`, so that all connect to a new one. */
export const Retire: Request<object, void> = { method: 'retire' };

export const Describe: Request<{ models: ModelSpec[] }, DownloadFacts[]> = { method: 'describe' };
/** Gives a notice instead if the hub refused Qwen and `auto` will now choose again. */
export const Install: Request<{ model: ModelSpec; options: Options }, { notice?: string }> = { method: 'install' };
/** The models that the options come down to: those that are missing, and the folders of the others. */
export const PlanModels: Request<Options, { missing: ModelSpec[]; folders: string[] }> = { method: 'planModels' };
export const ListModels: Request<object, InstalledModel[]> = { method: 'listModels' };
/** The usable models that other programs keep on this machine, the best first. */
export const ListLocalModels: Request<Options, { models: LocalModel[]; refused: RefusedModel[] }> = {
  method: 'listLocalModels',
};
/** By preset, the milliseconds that a line should take on this machine. */
export const EstimateLines: Request<Options, Record<string, number>> = { method: 'estimateLines' };
/** The models to install for a better preset than the one that `auto` has, if there is one. */
export const Reconsider: Request<Options, ModelSpec[]> = { method: 'reconsider' };
/** Times a GPU that `device: auto` has not settled on. It gives nothing where there is none, or now is no time for it. */
export const TryGpu: Request<Options, ({ hardware: string } & GpuVerdict) | null> = { method: 'tryGpu' };
/** The user's answer to a verdict of `ask`. */
export const AnswerGpu: Request<{ hardware: string; isWanted: boolean }, void> = { method: 'answerGpu' };
export const RemoveModel: Request<{ source: string; weights: WeightType }, void> = { method: 'removeModel' };
export const RemoveDamaged: Request<Options, void> = { method: 'removeDamaged' };

/** From the daemon: an exception has cost a request its answer. */
export const Fault: Notification<{ description: string }> = { method: 'fault' };
export const SetFolders: Notification<Folders> = { method: 'setFolders' };
export const FilesChanged: Notification<{ paths: string[] }> = { method: 'filesChanged' };
/** A file of a folder that only the editor can reach. */
export const SetRemoteFile: Notification<{ path: string; text: string }> = { method: 'setRemoteFile' };

/** A long text comes in pieces before `OpenDocument`: as changes of an empty text, with the user's edits among them. */
export const DocumentPiece: Notification<{ id: number; changes: readonly TextChange[] }> = { method: 'documentPiece' };
export const OpenDocument: Notification<OpenParams> = { method: 'openDocument' };
export const EditDocument: Notification<EditParams> = { method: 'editDocument' };
export const CloseDocument: Notification<{ id: number }> = { method: 'closeDocument' };

export const Progress: Notification<InstallProgress> = { method: 'progress' };
export const Retired: Notification<object> = { method: 'retired' };
/** Sent every second or so while a request is being served. */
export const Alive: Notification<object> = { method: 'alive' };

/** How many edits that the user turned down go with a request for the next one. */
export const MOST_REFUSALS = 64;
