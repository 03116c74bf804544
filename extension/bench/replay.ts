// Writes real commits again, in the workspace as it was before each, and counts the keys that this takes.
import { basename, join } from 'node:path';
import type { Engine } from '../engine/engine';
import { languageOf } from '../syntax/languages/list';
import { BenchEditor } from './editor';
import { withFolderBefore } from './git';
import { commitsOf, type Passage } from './passages';
import { withReleases } from './release';
import { type ReplayReport, replayReport, type Sample } from './replay-report';
import type { Suite } from './suite';
import { startPassage, typePassage } from './typist';

/** The releases take turns at each passage, so that a machine that slows down does so for both. */
async function replayCommit(
  editors: readonly BenchEditor[],
  copy: string,
  passages: readonly Passage[],
): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const editor of editors) editor.release.setFolders([copy]);
  for (const [index, passage] of passages.entries()) {
    const tallies: Sample['tallies'] = {};
    for (const editor of editors) {
      startPassage(editor, join(copy, passage.path), passage);
      if (index === 0) await editor.warmUp();
      tallies[editor.release.name] = await typePassage(editor, passage);
    }
    samples.push({ language: languageOf(passage).ids[0], tallies });
  }
  for (const editor of editors) editor.closeAll();
  return samples;
}

/** `cursors` is the number of lines that are typed in each folder. */
export function measureReplay(engine: Engine, { folders, cursors, beside, onProgress }: Suite): Promise<ReplayReport> {
  const commits = folders.flatMap((folder) => commitsOf(folder, cursors).map((commit) => ({ ...commit, folder })));
  return withReleases(engine, beside, async (releases) => {
    const editors = releases.map((release) => new BenchEditor(release));
    const samples: Sample[] = [];
    for (const [index, { folder, id, passages }] of commits.entries()) {
      onProgress?.(`commit ${index + 1} of ${commits.length}: ${id.slice(0, 7)} of ${basename(folder)}`);
      samples.push(...(await withFolderBefore(folder, id, (copy) => replayCommit(editors, copy, passages))));
    }
    return replayReport(engine.models.manifest.source, samples);
  });
}
