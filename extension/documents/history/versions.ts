import { hunksBetween } from './diff';
import { EditLog } from './edit-log';
import { linesOf } from './hunks';

/** A version that differs in more lines than this is another text, as after a branch switch. */
const MOST_CHANGED_LINES = 400;
/** Only so many of the last versions can have left an edit that still counts. */
const MOST_VERSIONS = 2000;

/** The user's edits, from whole texts of one file, the oldest first. */
export function logOfVersions(path: string, versions: readonly string[]): EditLog {
  const log = new EditLog();
  let oldLines: string[] | undefined;
  for (const version of versions.slice(-MOST_VERSIONS)) {
    const newLines = linesOf(version);
    const leads = hunksBetween(oldLines ?? newLines, newLines, MOST_CHANGED_LINES).map((hunk) => {
      log.record({ path, ...hunk }, true);
      return log.isLeading;
    });
    log.isLeading ||= leads.includes(true);
    oldLines = newLines;
  }
  return log;
}
