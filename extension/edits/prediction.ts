import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FileScopes } from '../syntax/scopes/model';
import type { Project } from '../syntax/scopes/project';
import { isUnwanted } from './filters';
import { sceneAt } from './formats/scene';
import { type FileHunk, type SourceFile } from '../documents/history/hunks';
import type { OtherFiles } from './other-files';
import { type NextEdit, type Problem, type References } from './outcome';
import { type Candidate, candidatesIn, type Search, searchFor } from './ranking/search';
import { missingImport } from './sources/import';
import type { EditModel } from './sources/model';
import { faultyLines } from './sources/problem';
import { type ChangedName, changedNamesIn, pathsFor, type Rename, renamedLines, renamesIn } from './sources/rename';
import { dropsDefinition, examplesToRepeat, leavesUses } from './sources/repeat/safety';
import { changedCalls, type SignatureChange, signatureChangeIn } from './sources/signature';
import { argumentFor, isLikely, isWorthAsking, judge, repair, SURE_OWN_TEXT, type Verdict } from './writing/judge';
import type { Rewriter } from './writing/rewriter';

/** The model is asked about no more places than this in one request. */
const MOST_ASKED = 2;
/** The share of the files with an import of a name that must agree on where it comes from. */
const LEAST_AGREEMENT = 0.68;
/** The confidence of an edit that follows from scope alone. docs/performance.md has the share of renames that a compiler agrees with. */
const CERTAIN = 0.99;

export interface EditRequest {
  /** The file that the user is in, and the cursor's place. By default that is the line's end. */
  file: SourceFile;
  line: number;
  character?: number;
  /** The latest last. */
  edits: readonly FileHunk[];
  problems?: readonly Problem[];
  references?: References;
  refused?: readonly FileHunk[];
  staysInFile?: boolean;
}

type Proposal = FileHunk & Verdict & Pick<NextEdit, 'isImport'>;

/** One request, from its sources of edits to the first edit that may be shown. */
export class Prediction {
  /** The places that the model was asked about. */
  asked = 0;
  /** The first of them in the user's file for which the model had no sure text. */
  private unsolvedLine: number | undefined;

  constructor(
    private readonly request: EditRequest,
    private readonly project: Project,
    private readonly fileAt: Search['fileAt'],
    private readonly others: OtherFiles,
    private readonly rewriter: Rewriter,
    private readonly editModel?: EditModel,
    private readonly signal?: AbortSignal,
  ) {}

  /** The surest sources come first. */
  async *proposals(): AsyncGenerator<Proposal> {
    const { edits } = this.request;
    const changes = changedNamesIn(edits, this.project);
    const renames = renamesIn(changes, edits, this.project);
    if (renames.length > 0 && changes.at(-1)!.edit === edits.at(-1)) yield* this.fromRenames(renames);
    const signature = signatureChangeIn(edits, this.fileAt, this.project);
    if (signature) yield* this.fromSignature(signature);
    yield* this.fromRepeats(changes, renames, signature);
    yield* this.fromImports();
    yield* this.fromProblems();
    if (this.editModel) yield* this.fromEditModel(this.editModel);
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

  private async *fromRenames(renames: readonly Rename[]): AsyncGenerator<Proposal> {
    const { file, line, references } = this.request;
    for await (const scopes of this.scopesIn(renames.flatMap((rename) => pathsFor(rename, this.project))))
      for (const hunk of renamedLines(scopes, renames, scopes.path === file.path ? line : 0, references))
        yield { ...hunk, confidence: CERTAIN };
  }

  private async *fromSignature(change: SignatureChange): AsyncGenerator<Proposal> {
    const { file, line, edits } = this.request;
    for await (const scopes of this.scopesIn(this.project.pathsWith(change.callee))) {
      const calls = changedCalls(scopes, change, edits, this.project);
      const isAbove = (call: FileHunk): number => Number(scopes.path === file.path && call.line < line);
      for (const call of calls.sort((a, b) => isAbove(a) - isAbove(b))) {
        if (call.added === undefined) yield { ...call, confidence: CERTAIN };
        else if (this.isWanted(call)) {
          if (this.asked++ >= MOST_ASKED) return;
          const place = { ...call, example: edits.at(-1)! };
          const verdict = await argumentFor(place, call.added, this.rewriter.at(place, this.fileAt, this.signal));
          if (verdict) yield { ...call, ...verdict };
        }
      }
    }
  }

  private async *fromRepeats(
    changes: readonly ChangedName[],
    renames: readonly Rename[],
    signature?: SignatureChange,
  ): AsyncGenerator<Proposal> {
    const { request, project, fileAt } = this;
    const examples = examplesToRepeat(request.edits, changes, renames, project);
    // The calls of a changed function have had their turn.
    const isCall = ({ oldLines }: Candidate): boolean =>
      signature !== undefined && oldLines.some((text) => text.includes(`${signature.callee}(`));
    for await (const place of this.placesFor(searchFor(request, examples, fileAt))) {
      if (this.asked >= MOST_ASKED || this.signal?.aborted) return;
      if (isCall(place) || !this.isWanted(place) || dropsDefinition(place, place.example, project)) continue;
      if (place.kind === 'sibling' && leavesUses(place, project)) continue;
      this.asked++;
      const verdict = await judge(place, this.rewriter.at(place, fileAt, this.signal));
      if (verdict && !dropsDefinition({ ...place, ...verdict }, place.example, project)) yield { ...place, ...verdict };
      if (place.path === request.file.path) this.unsolvedLine ??= place.line;
    }
  }

  private async *fromProblems(): AsyncGenerator<Proposal> {
    const { file, line, edits, problems = [] } = this.request;
    for (const place of faultyLines(file, line, edits, problems).slice(0, MOST_ASKED)) {
      if (this.signal?.aborted) return;
      this.asked++;
      const verdict = await repair(place, this.rewriter.at(place, this.fileAt, this.signal));
      if (verdict && !leavesUses({ ...place, ...verdict }, this.project)) yield { ...place, ...verdict };
      this.unsolvedLine ??= place.line;
    }
  }

  /** At the cursor, and then at a place that the rules found. */
  private async *fromEditModel(model: EditModel): AsyncGenerator<Proposal> {
    const { file, line, character = Infinity, edits } = this.request;
    const files = { at: this.fileAt, nameOf: (path: string) => this.others.nameOf(path) };
    const cursors = [
      { line, character },
      ...(this.unsolvedLine === undefined ? [] : [{ line: this.unsolvedLine, character: 0 }]),
    ];
    for (const cursor of cursors) {
      if (this.signal?.aborted) return;
      this.asked++;
      const { hunk, probability = 0 } =
        (await this.rewriter.window(model, sceneAt(file, cursor, edits, files), this.signal)) ?? {};
      const edit = hunk && { ...hunk, path: file.path, confidence: probability };
      if (edit && probability >= SURE_OWN_TEXT && !leavesUses(edit, this.project)) yield edit;
    }
  }

  /** The candidates in the user's file up to its last likely one, then the likely ones of other files, which are not read before, and then the rest. */
  private async *placesFor(search: Search): AsyncGenerator<Candidate> {
    const placesIn = async (target: SourceFile): Promise<Candidate[]> =>
      (await candidatesIn(target, search, this.signal)).filter(isWorthAsking);
    const inFile = await placesIn(search.file);
    const leading = inFile.findLastIndex(isLikely) + 1;
    yield* inFile.slice(0, leading);
    const unlikely = inFile.slice(leading);
    for await (const file of this.request.staysInFile ? [] : this.others.likeliest(search, this.signal)) {
      const places = await placesIn(file);
      yield* places.filter(isLikely);
      unlikely.push(...places.filter((place) => !isLikely(place)));
    }
    yield* unlikely;
  }

  private *fromImports(): Generator<Proposal> {
    const { file, edits, problems = [] } = this.request;
    const missing = missingImport(file, edits.at(-1)!, problems, this.project);
    if (missing && missing.agreement >= LEAST_AGREEMENT)
      yield { ...missing.hunk, confidence: missing.agreement, isImport: true };
  }
}
