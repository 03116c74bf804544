import { setImmediate as nextTurn } from 'node:timers/promises';
import { noStats, type TextGenerator } from '../completion/generator';
import { redacted } from '../documents/credentials/redaction';
import { exclusionOf } from '../documents/exclusion';
import type { Workspace } from '../documents/workspace/workspace';
import { loadGrammar } from '../syntax/grammars';
import type { FileScopes } from '../syntax/scopes/model';
import type { Project } from '../syntax/scopes/project';
import { isUnfinished, isUnwanted, touchesCredential } from './filters';
import { EditLog } from './history/edit-log';
import { examplesIn, isShowable } from './history/examples';
import { applied, type FileHunk, type SourceFile } from './history/hunks';
import { OtherFiles } from './other-files';
import { editOf, type EditOutcome, type NextEdit, type Problem, type References } from './outcome';
import { type Candidate, candidatesIn, type Search } from './ranking/search';
import { missingImport } from './sources/import';
import { type ChangedName, changedNamesIn, pathsFor, renamedLines, renamesIn } from './sources/rename';
import { dropsDefinition, isRepeatable } from './sources/repeat/safety';
import { changedCalls, type SignatureChange, signatureChangeIn } from './sources/signature';
import { argumentFor, judge, type Verdict } from './writing/judge';
import { Rewriter } from './writing/rewriter';

/** A place with a lower score than this is not worth the model's time, and it is asked about no more places than this. */
const ASKED = { leastScore: -1.5, mostPlaces: 2 };
const MOST_OTHER_FILES = 4;
/** The share of the files with an import of a name that must agree on where it comes from. */
const LEAST_AGREEMENT = 0.68;
/** Of an edit that follows from scope alone. docs/performance.md has the share of renames that a compiler agrees with. */
const CERTAIN = 0.99;

export interface EditRequest {
  /** The file that the user is in, and the cursor's line. */
  file: SourceFile;
  line: number;
  /** The latest last. */
  edits: readonly FileHunk[];
  problems?: readonly Problem[];
  references?: References;
  refused?: readonly FileHunk[];
  staysInFile?: boolean;
}

type Proposal = FileHunk & Verdict & Pick<NextEdit, 'isImport'>;

/** One request, from its sources of edits to the first edit that may be shown. */
class Prediction {
  /** The places that the model was asked about. */
  asked = 0;

  constructor(
    private readonly request: EditRequest,
    private readonly project: Project,
    private readonly others: OtherFiles,
    private readonly rewriter: Rewriter,
    private readonly signal?: AbortSignal,
  ) {}

  readonly fileAt = (path: string): SourceFile | undefined =>
    path === this.request.file.path ? this.request.file : this.others.at(path);

  /** The surest sources come first. */
  async *proposals(): AsyncGenerator<Proposal> {
    const { edits } = this.request;
    const changes = changedNamesIn(edits, this.project);
    if (changes.at(-1)?.edit === edits.at(-1)) yield* this.fromRenames(changes);
    const signature = this.latestSignature();
    if (signature) yield* this.fromSignature(signature);
    yield* this.fromRepeats(changes, signature);
    yield* this.fromImports();
  }

  isWanted(hunk: FileHunk): boolean {
    const { edits, refused = [] } = this.request;
    return !isUnwanted(hunk, this.fileAt(hunk.path)!, edits, refused);
  }

  /** The user's file first. Parsing pauses between files, so that a keystroke can end it. */
  private async *scopesIn(paths: readonly string[]): AsyncGenerator<FileScopes> {
    const { file, staysInFile } = this.request;
    for (const path of new Set([file.path, ...(staysInFile ? [] : paths)])) {
      if (this.signal?.aborted) return;
      const scopes = this.project.at(path);
      if (scopes) yield scopes;
      await nextTurn();
    }
  }

  private async *fromRenames(changes: readonly ChangedName[]): AsyncGenerator<Proposal> {
    const { file, line, edits, references } = this.request;
    const renames = renamesIn(changes, edits, this.project);
    if (renames.length === 0) return;
    for await (const scopes of this.scopesIn(renames.flatMap((rename) => pathsFor(rename, this.project))))
      for (const hunk of renamedLines(scopes, renames, scopes.path === file.path ? line : 0, references))
        yield { ...hunk, confidence: CERTAIN };
  }

  /** It counts for as long as each later edit is at a call of the function. */
  private latestSignature(): SignatureChange | undefined {
    const { edits } = this.request;
    const calleesAt = ({ path, line }: FileHunk): string[] => {
      const file = this.project.at(path);
      const lineOf = (offset: number): number => file!.lines.positionAt(offset).line;
      const calls = file?.calls.filter(({ start, end }) => lineOf(start) <= line && line <= lineOf(end));
      return calls?.map(({ callee }) => callee.text) ?? [];
    };
    let callees: string[] | undefined;
    for (const edit of edits.toReversed()) {
      const change = signatureChangeIn(edit, this.fileAt(edit.path)!, this.project);
      if (change) return (callees?.includes(change.callee) ?? true) ? change : undefined;
      callees = calleesAt(edit).filter((name) => callees?.includes(name) ?? true);
      if (callees.length === 0) break;
    }
    return undefined;
  }

  private async *fromSignature(change: SignatureChange): AsyncGenerator<Proposal> {
    const { file, line, edits } = this.request;
    for await (const scopes of this.scopesIn(this.project.pathsWith(change.callee))) {
      const calls = changedCalls(scopes, change, edits, this.project).filter((call) => this.isWanted(call));
      const isAbove = (call: FileHunk): number => Number(scopes.path === file.path && call.line < line);
      for (const call of calls.sort((a, b) => isAbove(a) - isAbove(b))) {
        if (call.added === undefined) yield { ...call, confidence: CERTAIN };
        else if (this.asked++ >= ASKED.mostPlaces) return;
        else {
          const place = { ...call, example: edits.at(-1)! };
          const verdict = await argumentFor(place, call.added, this.rewriter.at(place, this.fileAt, this.signal));
          if (verdict) yield { ...call, ...verdict };
        }
      }
    }
  }

  private async *fromRepeats(changes: readonly ChangedName[], signature?: SignatureChange): AsyncGenerator<Proposal> {
    const { request, project, fileAt } = this;
    const examples = examplesIn(request.edits).filter((example, _, all) =>
      isRepeatable(example, all, changes, project),
    );
    // The calls of a changed function have had their turn.
    const isCall = ({ kind, old }: Candidate): boolean =>
      kind !== 'problem' && signature !== undefined && old.some((text) => text.includes(`${signature.callee}(`));
    for (const place of this.placesFor({ ...request, problems: request.problems ?? [], examples, fileAt })) {
      if (this.asked >= ASKED.mostPlaces || this.signal?.aborted) return;
      await loadGrammar(place);
      if (isCall(place) || (place.kind === 'problem' ? !isShowable(place.old[0]) : !this.isWanted(place))) continue;
      if (dropsDefinition(place, place.example, project)) continue;
      this.asked++;
      const verdict = await judge(place, this.rewriter.at(place, fileAt, this.signal));
      if (verdict && !dropsDefinition({ ...place, ...verdict }, place.example, project)) yield { ...place, ...verdict };
    }
  }

  /** Those in the user's file up to its last likely one, and only then those of other files, which are not read before. */
  private *placesFor(search: Search): Generator<Candidate> {
    const placesIn = (target: SourceFile): Candidate[] =>
      candidatesIn(target, search).filter(({ score }) => score >= ASKED.leastScore);
    const isLikely = ({ score }: Candidate): boolean => score >= 0;
    const inFile = placesIn(search.file);
    const leading = inFile.findLastIndex(isLikely) + 1;
    yield* inFile.slice(0, leading);
    const files = this.request.staysInFile ? [] : this.others.likeliest(search).slice(0, MOST_OTHER_FILES);
    const elsewhere = files.flatMap(placesIn);
    yield* [...elsewhere.filter(isLikely), ...inFile.slice(leading), ...elsewhere.filter((place) => !isLikely(place))];
  }

  private *fromImports(): Generator<Proposal> {
    const { file, edits, problems = [] } = this.request;
    const missing = missingImport(file, edits.at(-1)!, problems, this.project);
    if (missing && missing.agreement >= LEAST_AGREEMENT)
      yield { ...missing.hunk, confidence: missing.agreement, isImport: true };
  }
}

/** From the user's last edits to the next one. Its result depends on the request and the workspace alone. */
export class EditPredictor {
  private readonly others: OtherFiles;
  private readonly rewrites = Rewriter.newCache();

  constructor(
    private readonly generator: TextGenerator,
    private readonly workspace: Workspace,
  ) {
    this.others = new OtherFiles(workspace);
  }

  async predict(request: EditRequest, signal?: AbortSignal): Promise<EditOutcome> {
    const file = { ...request.file, lines: redacted(request.file.lines.join('\n')).split('\n') };
    // What the workspace leaves out of other files' context stays out.
    const edits = request.edits.filter((edit) => {
      const edited = edit.path === file.path ? file : this.others.at(edit.path);
      return edited && !touchesCredential(edit, edited);
    });
    const excluded = exclusionOf(file.path, (path) => this.workspace.isWithheld(path));
    if (excluded ?? edits.length === 0)
      return { outcome: 'none', reason: excluded ?? 'no change was made that another could follow from' };
    await loadGrammar(file);
    if (isUnfinished(edits.at(-1)!, file)) return { outcome: 'none', reason: 'the last change is not finished' };

    const rewriter = new Rewriter(this.generator, this.rewrites);
    const project = await this.others.projectOf(file);
    const prediction = new Prediction({ ...request, file, edits }, project, this.others, rewriter, signal);
    for await (const { confidence, isImport, ...hunk } of prediction.proposals()) {
      if (signal?.aborted) break;
      if (!prediction.isWanted(hunk)) continue;
      const edit = { ...editOf(hunk, prediction.fileAt(hunk.path)!.lines), isImport };
      return { outcome: 'suggested', edit, confidence, stats: rewriter.stats ?? noStats() };
    }
    const reason = prediction.asked > 0 ? 'the model was too unsure' : 'no other place is like the last change';
    return { outcome: 'none', reason: signal?.aborted ? 'a keystroke came first' : reason, stats: rewriter.stats };
  }

  /** Works out the edit that will follow once `edit` is made. */
  async prepare(request: EditRequest, edit: NextEdit, signal: AbortSignal): Promise<void> {
    const target = edit.path === request.file.path ? request.file : this.others.at(edit.path);
    if (!target) return;
    const log = new EditLog(request.edits);
    log.record(edit, true);
    const file = { ...target, lines: applied(target.lines, edit) };
    await this.predict({ ...request, file, line: edit.line + edit.end.line, edits: log.edits, problems: [] }, signal);
  }
}
