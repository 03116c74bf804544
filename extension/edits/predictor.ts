import { noStats, type TextGenerator } from '../completion/generator';
import { redacted } from '../documents/credentials/redaction';
import { exclusionOf } from '../documents/exclusion';
import type { Workspace } from '../documents/workspace/workspace';
import { loadGrammar } from '../syntax/grammars';
import { isUnfinished, touchesCredential } from './filters';
import { EditLog } from '../documents/history/edit-log';
import { applied, type SourceFile } from '../documents/history/hunks';
import { OtherFiles } from './other-files';
import { editOf, type EditOutcome, type NextEdit } from './outcome';
import { type EditRequest, Prediction } from './prediction';
import type { EditModel } from './sources/model';
import { Rewriter } from './writing/rewriter';

/** From the user's last edits to the next one. Its result depends on the request and the workspace alone. */
export class EditPredictor {
  private readonly others: OtherFiles;
  private readonly rewrites = Rewriter.newCache();

  constructor(
    private readonly generator: TextGenerator,
    private readonly workspace: Workspace,
    private readonly editModel?: EditModel,
  ) {
    this.others = new OtherFiles(workspace);
  }

  async predict(request: EditRequest, signal?: AbortSignal): Promise<EditOutcome> {
    const file = { ...request.file, lines: redacted(request.file.lines.join('\n')).split('\n') };
    // A request sees each file as it first found it, whatever happens while it pauses.
    const files = new Map<string, SourceFile | undefined>([[file.path, file]]);
    const fileAt = (path: string): SourceFile | undefined =>
      (files.has(path) ? files : files.set(path, this.others.at(path))).get(path);
    // What the workspace leaves out of other files' context stays out.
    const edits = request.edits.filter((edit) => {
      const edited = fileAt(edit.path);
      return edited && !touchesCredential(edit, edited);
    });
    const excluded = exclusionOf(file.path, (path) => this.workspace.isWithheld(path));
    if (excluded ?? edits.length === 0)
      return { outcome: 'none', reason: excluded ?? 'no change was made that another could follow from' };
    await loadGrammar(file);
    if (isUnfinished(edits.at(-1)!, file)) return { outcome: 'none', reason: 'the last change is not finished' };

    const rewriter = new Rewriter(this.generator, this.rewrites);
    const project = await this.others.around(file);
    const prediction = new Prediction(
      { ...request, file, edits },
      project,
      fileAt,
      this.others,
      rewriter,
      this.editModel,
      signal,
    );
    for await (const { confidence, isImport, ...hunk } of prediction.proposals()) {
      if (signal?.aborted) break;
      if (!prediction.isWanted(hunk)) continue;
      const edit = { ...editOf(hunk, fileAt(hunk.path)!.lines), isImport };
      return { outcome: 'suggested', edit, confidence, stats: rewriter.stats ?? noStats() };
    }
    const reason = prediction.asked > 0 ? 'the model was too unsure' : 'no other place is like the last change';
    const { stats } = rewriter;
    return signal?.aborted
      ? { outcome: 'none', reason: 'a suggestion came first', stats, isInterrupted: true }
      : { outcome: 'none', reason, stats };
  }

  /** Works out the edit that will follow once `edit` is made. */
  async prepare(request: EditRequest, edit: NextEdit, signal: AbortSignal): Promise<void> {
    const target = edit.path === request.file.path ? request.file : this.others.at(edit.path);
    if (!target) return;
    const log = new EditLog(request.edits);
    log.record(edit, true);
    const file = { ...target, lines: applied(target.lines, edit) };
    const cursor = { line: edit.line + edit.end.line, character: edit.end.character };
    await this.predict({ ...request, ...cursor, file, edits: log.edits, problems: [] }, signal);
  }
}
