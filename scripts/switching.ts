// Typing, jumps and switches among the files of a real commit: the tokens that are prefilled, and the waits.
// Usage: switching.ts MODEL CONTEXT_SIZE EARLIER_CLI FOLDER
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Change, changeOf } from '../extension/bench/changes';
import { BenchEditor } from '../extension/bench/editor';
import { changedFiles, withFolderBefore } from '../extension/bench/git';
import { daemonRelease, earlierHome } from '../extension/bench/release';
import { quantile, sum } from '../extension/bench/report';
import { emptyTally, gapOf, openGap, type Tally, typeGap } from '../extension/bench/typist';
import { optionsFrom } from '../extension/cli/setting-flags';
import { fetchModels, say } from '../extension/cli/startup';
import { formatTable } from '../extension/cli/table';
import { readManifest } from '../extension/model/manifest';
import { storeHome } from '../extension/store/home';

const FILES = 8;
/** Each file is visited twice. A visit starts with a look at where the cursor was left, and then makes so many hunks. */
const HUNKS_A_VISIT = [2, 1];
const PAUSE_MS = { look: 3000, place: 10_000 };
/** Of a hunk, only so many characters are typed. The rest is pasted. */
const TYPED = 24;

const [model, size, earlier, folder] = process.argv.slice(2);
const files = changedFiles(folder);
const { commit } = files[0];
const changes = files
  .filter((file) => file.commit === commit)
  .map((file) => changeOf(file.path, ...file.read()))
  .filter(({ hunks }) => hunks.length >= 3 && hunks.slice(0, 3).every((hunk) => gapOf(hunk).text !== ''))
  .slice(0, FILES);
if (changes.length < FILES) throw new Error(`${folder} has only ${changes.length} files with three hunks to type.`);

async function visit(editor: BenchEditor, path: string, change: Change, round: number, tally: Tally): Promise<void> {
  if (round === 0) editor.open(path, change.before);
  else {
    editor.switchTo(path);
    await editor.idle(AbortSignal.timeout(PAUSE_MS.look));
  }
  const first = sum(HUNKS_A_VISIT.slice(0, round), Number);
  for (const hunk of change.hunks.slice(first, first + HUNKS_A_VISIT[round])) {
    const gap = gapOf(hunk);
    openGap(editor, hunk, gap);
    await editor.idle(AbortSignal.timeout(PAUSE_MS.place));
    await typeGap(editor, gap, Math.min(TYPED, gap.text.length), tally);
  }
}

const scratch = mkdtempSync(join(tmpdir(), 'foredraft-switching-'));
const { targetFolder } = await fetchModels(optionsFrom({ model }));
const contenders: { name: string; log: string; editor: BenchEditor; tally: Tally }[] = [];
for (const [name, cli, home, times] of [
  ['earlier release', earlier, earlierHome(), 1],
  ['this build', 'dist/cli.js', storeHome(), 1],
  ['this build, twice the context', 'dist/cli.js', storeHome(), 2],
] as const) {
  const log = join(scratch, name);
  const release = await daemonRelease(cli, optionsFrom({ model, contextTokens: times * Number(size) }), {
    FOREDRAFT_HOME: home,
    NODE_OPTIONS: `--import ${pathToFileURL('scripts/count-prefill.mjs').href}`,
    PREFILL_LOG: log,
    PREFILL_WIDTH: String(readManifest(targetFolder).architecture.width),
  });
  writeFileSync(log, '');
  contenders.push({ name, log, editor: new BenchEditor(release), tally: emptyTally() });
}
await withFolderBefore(folder, commit, async (copy) => {
  for (const { editor } of contenders) editor.release.setFolders([copy]);
  for (const round of HUNKS_A_VISIT.keys()) {
    // The second round goes back the way it came.
    for (const change of round === 0 ? changes : changes.toReversed()) {
      say(`round ${round + 1}: ${change.path}`);
      for (const { editor, tally } of contenders) await visit(editor, join(copy, change.path), change, round, tally);
    }
  }
  for (const { editor } of contenders) await editor.release.end();
});
const rows = contenders.map(({ name, log, tally: { waitsMs, keys } }) => [
  name,
  ...[
    sum(readFileSync(log, 'utf8').split('\n'), Number),
    keys,
    waitsMs.length,
    quantile(waitsMs, 0.5),
    quantile(waitsMs, 0.95),
  ].map((figure) => figure.toFixed(0)),
]);
console.log(formatTable([['', 'tokens prefilled', 'keys', 'waits', 'median ms', '95th ms'], ...rows]));
rmSync(scratch, { recursive: true });
