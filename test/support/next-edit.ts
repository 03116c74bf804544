import { join } from 'node:path';
import { noStats } from '../../extension/completion/generator';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { EditLog } from '../../extension/documents/history/edit-log';
import { applied, linesOf } from '../../extension/documents/history/hunks';
import { EditPredictor } from '../../extension/edits/predictor';
import { logOfVersions } from '../../extension/documents/history/versions';
import { folderWith } from './files';

/**
 * A model that knows the text which the author is heading for. It finds a draft likely only if each of its lines is there, and writes
 * `own` where it is left free. It never sees the draft but as the text that it is asked to score.
 */
export function modelWriting(target = '', { probability = 0.9, own = '+' } = {}) {
  const isAuthors = (draft) =>
    `+${draft}`
      .trimEnd()
      .split('\n')
      .every((line) => linesOf(target).includes(line.slice(1)));
  return {
    prompts: [],
    async score(prompt, draft) {
      this.prompts.push(prompt);
      return { probability: isAuthors(draft) ? probability : 1e-4, finish: 'length', stats: noStats() };
    },
    async generate({ prompt }) {
      this.prompts.push(prompt.segments[0]);
      const text = own.slice('+'.length);
      return { text, tokens: [{ text, offset: 0, probability }], finish: 'complete', stats: noStats(), trace: [] };
    },
  };
}

/** `⟦old|new⟧` marks the user's edit, and `earlier` are the texts before it. `tab` makes the next one, and gives the files' texts. */
export function editing(path, marked, { files = {}, generator = modelWriting(), editModel, earlier = [] } = {}) {
  const versions = ['$1', '$2'].map((side) => marked.replace(/⟦([^]*?)\|([^]*?)⟧/g, side));
  const folder = folderWith({ ...files, [path]: versions[0] });
  const workspace = new Workspace();
  workspace.setFolders([folder], ['**/private.py']);
  Array.from(workspace.scan());
  const predictor = new EditPredictor(generator, workspace, editModel);
  const log = new EditLog(logOfVersions(join(folder, path), [...earlier, ...versions]).edits);
  let file = { path: join(folder, path), lines: linesOf(versions[1]) };
  const request = (more) => ({ file, line: log.edits.at(-1)?.line ?? 0, edits: log.edits, ...more });
  const predict = (more = {}) => predictor.predict(request(more));
  const make = (edit) => {
    workspace.setOpen(file.path, file.lines.join('\n'));
    file = { path: edit.path, lines: applied(linesOf(workspace.read(workspace.fileAt(edit.path))), edit) };
    log.record(edit, true);
    return file.lines.join('\n');
  };
  const tab = async (more = {}) => {
    const { edit, reason } = await predict(more);
    return edit ? make(edit) : reason;
  };
  const tabs = async (more = {}) => {
    for (let left = 100; (await predict(more)).edit; left--)
      if (left > 0) await tab(more);
      else throw new Error('The edits do not end.');
    return file.lines.join('\n');
  };
  return {
    predict,
    tab,
    tabs,
    change: (name, hunk) => make({ ...hunk, path: join(folder, name) }),
    generator,
    folder,
    textOf: (name) => (join(folder, name) === file.path ? file.lines.join('\n') : workspace.textAt(join(folder, name))),
    prepare: (edit) => predictor.prepare(request(), edit, new AbortController().signal),
  };
}
