import { LRUCache } from 'lru-cache';
import { addStats, noStats, type TextGenerator, type TextResult } from '../completion/generator';
import { redacted } from '../documents/credentials/redaction';
import { exclusionOf } from '../documents/exclusion';
import { loadGrammar } from '../documents/parsers';
import type { Workspace } from '../documents/workspace/workspace';
import { EditLog } from './edit-log';
import { examplesIn, isShowable } from './examples';
import { isUnfinished, isUnwanted, touchesCredential } from './filters';
import { applied, type FileHunk, type SourceFile } from './hunks';
import { judge } from './judge';
import { missingImport } from './missing-import';
import { OtherFiles } from './other-files';
import { editOf, type EditOutcome, type NextEdit, type Problem } from './outcome';
import { promptFor, rewriteAt, type Rewriting } from './rewriting';
import { type Candidate, candidatesIn, type Search } from './search';

/** A place with lower log odds than this is not worth the model's time, and it is asked about no more places than this. */
const ASKED = { leastOdds: -1.5, mostPlaces: 2 };
const MOST_OTHER_FILES = 4;
/** The share of the files with an import of a name that must agree on where it comes from. */
const LEAST_AGREEMENT = 0.68;

export interface EditRequest {
  /** The file that the user is in, and the cursor's line. */
  file: SourceFile;
  line: number;
  /** The latest last. */
  edits: readonly FileHunk[];
  problems?: readonly Problem[];
  refused?: readonly FileHunk[];
  staysInFile?: boolean;
}

type Stats = TextResult['stats'];

/** From the user's last edits to the next one. Its result depends on the request and the workspace alone. */
export class EditPredictor {
  private readonly others: OtherFiles;
  /** By prompt and draft, so that an edit which was prepared costs nothing when it is asked for. */
  private readonly rewritings = new LRUCache<string, Rewriting>({ max: 32 });

  constructor(
    private readonly generator: TextGenerator,
    private readonly workspace: Workspace,
  ) {
    this.others = new OtherFiles(workspace);
  }

  async predict(request: EditRequest, signal?: AbortSignal): Promise<EditOutcome> {
    const { problems = [], refused = [] } = request;
    const file = { ...request.file, lines: redacted(request.file.lines.join('\n')).split('\n') };
    const fileAt: Search['fileAt'] = (path) => (path === file.path ? file : this.others.at(path));
    // What the workspace leaves out of other files' context stays out.
    const edits = request.edits.filter((edit) => {
      const edited = fileAt(edit.path);
      return edited && !touchesCredential(edit, edited);
    });
    const last = edits.at(-1);
    const excluded = exclusionOf(file.path, (path) => this.workspace.isWithheld(path));
    if (excluded ?? !last)
      return { outcome: 'none', reason: excluded ?? 'no change was made that another could follow from' };
    await loadGrammar(file);
    const isWanted = (hunk: FileHunk, target: SourceFile): boolean => !isUnwanted(hunk, target, edits, refused);

    const search = { ...request, file, problems, examples: examplesIn(edits), edits, fileAt };
    const isSettled = !isUnfinished(last, file);
    const outcome = isSettled
      ? await this.fromExamples(search, isWanted, request.staysInFile ?? false, signal)
      : { outcome: 'none' as const, reason: 'the last change is not finished' };
    const missing =
      outcome.outcome === 'none' && isSettled && missingImport(file, last, problems, () => this.others.near(file));
    if (!missing || missing.agreement < LEAST_AGREEMENT || !isWanted(missing.hunk, file)) return outcome;
    const stats = outcome.stats ?? noStats();
    return { outcome: 'suggested', edit: editOf(missing.hunk, file.lines), confidence: missing.agreement, stats };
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

  private async fromExamples(
    search: Search,
    isWanted: (hunk: FileHunk, target: SourceFile) => boolean,
    staysInFile: boolean,
    signal: AbortSignal | undefined,
  ): Promise<EditOutcome> {
    let stats: Stats | undefined;
    let asked = 0;
    for (const { target, place } of this.placesFor(search, staysInFile)) {
      await loadGrammar(target);
      if (place.kind === 'problem' ? !isShowable(place.old[0]) : !isWanted(place, target)) continue;
      const prompt = promptFor(place, ({ path, line }) => search.fileAt(path)?.lines[line - 1]);
      const verdict = await judge(place, async (isForced) => {
        const rewriting = await this.rewrite(prompt, place, isForced, signal);
        stats = stats ? addStats(stats, rewriting.stats) : rewriting.stats;
        return rewriting;
      });
      if (signal?.aborted) return { outcome: 'none', reason: 'a keystroke came first', stats };
      const hunk = verdict && { ...place, now: verdict.now };
      if (hunk && isWanted(hunk, target))
        return {
          outcome: 'suggested',
          edit: editOf(hunk, target.lines),
          confidence: verdict.confidence,
          stats: stats!,
        };
      if (++asked === ASKED.mostPlaces) break;
    }
    return {
      outcome: 'none',
      reason: asked > 0 ? 'the model was too unsure' : 'no other place is like the last change',
      stats,
    };
  }

  /** Those in the user's file up to its last likely one, and only then those of other files, which are not read before. */
  private *placesFor(search: Search, staysInFile: boolean): Generator<{ target: SourceFile; place: Candidate }> {
    const placesIn = (target: SourceFile): { target: SourceFile; place: Candidate }[] =>
      candidatesIn(target, search)
        .filter(({ odds }) => odds >= ASKED.leastOdds)
        .map((place) => ({ target, place }));
    const own = placesIn(search.file);
    const isLikely = ({ place }: { place: Candidate }): boolean => place.odds >= 0;
    const leading = own.findLastIndex(isLikely) + 1;
    yield* own.slice(0, leading);
    const others = staysInFile ? [] : this.others.likeliest(search).slice(0, MOST_OTHER_FILES).flatMap(placesIn);
    yield* [...others.filter(isLikely), ...own.slice(leading), ...others.filter((one) => !isLikely(one))];
  }

  private async rewrite(prompt: string, place: Candidate, isForced: boolean, signal?: AbortSignal): Promise<Rewriting> {
    const key = JSON.stringify([prompt, place.now, isForced]);
    const rewriting = this.rewritings.get(key) ?? (await rewriteAt(this.generator, prompt, place, isForced, signal));
    if (rewriting.finish !== 'cancelled') this.rewritings.set(key, rewriting);
    return rewriting;
  }
}
