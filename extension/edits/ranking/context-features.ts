// How like its example a place is in its grammar and its file, and how like the places that the user has gone past.
import { dirname, parse } from 'node:path';
import type { Hunk, SourceFile } from '../../documents/history/hunks';
import { Constructs, likenessOf, textKindOf, type Types } from '../../syntax/constructs';
import { lowerPartsOf } from '../../syntax/spelling';
import { similarity } from '../../syntax/tokens';
import { RECENT_EDITS } from '../history/cues';
import type { Site } from '../sources/site';
import { isPassed, type Numbers, type SearchResults } from './features';

/** Of the like places above the cursor, so many of the nearest are compared. */
const MOST_PASSED = 12;

type GrammarFeatures = Numbers<
  'lineKind' | 'aboveKind' | 'belowKind' | 'changeKind' | 'changeDepth' | 'inText' | 'exampleInText'
>;
type PassedFeatures = Numbers<'likestPassed' | 'likestSkipped' | 'skippedOfKind'>;
type FileFeatures = Numbers<
  'isElsewhere' | 'isExampleHere' | 'isSameFolder' | 'nameLikeness' | 'line' | 'lineShift' | 'fileLines'
> &
  Numbers<
    | 'repeatsHere'
    | 'sameLines'
    | 'filesDone'
    | 'filesEdited'
    | 'filesSince'
    | 'editsThere'
    | 'spacing'
    | 'bulk'
    | 'bulkNew'
  >;
export type ContextFeatures = GrammarFeatures & PassedFeatures & FileFeatures;

/** At the first character in which the hunk's lines differ. The file has one of the two. */
function typesAtChange(file: SourceFile, { line, oldLines: [oldText = ''], newLines: [newText = ''] }: Hunk): Types {
  const text = file.lines[line] ?? '';
  let at = 0;
  while (at < text.length - 1 && ((oldText && oldText[at] === newText[at]) || /\s/.test(text[at]))) at++;
  return Constructs.of(file).typesAt(line, at);
}

function grammarFeatures(place: Site, { target, home }: SearchResults): GrammarFeatures {
  const { example, line, oldLines } = place;
  const likeness = (at: number, exampleAt: number): number =>
    likenessOf(Constructs.of(target).typesAt(at), Constructs.of(home).typesAt(exampleAt));
  const [types, exampleTypes] = [typesAtChange(target, place), typesAtChange(home, example)];
  const [inText, exampleInText] = [types, exampleTypes].map((some) =>
    ['code', 'string', 'comment'].indexOf(textKindOf(some)),
  );
  return {
    lineKind: likeness(line, example.line),
    aboveKind: likeness(line - 1, example.line - 1),
    belowKind: likeness(line + oldLines.length, example.line + example.newLines.length),
    changeKind: likenessOf(types, exampleTypes),
    changeDepth: [...types, ''].findIndex((type, index) => index > 0 && type !== exampleTypes[index]),
    inText,
    exampleInText,
  };
}

function passedFeatures(place: Site, around: SearchResults): PassedFeatures {
  const [{ line }, { target, rivals, from }] = [place, around];
  const skipped = rivals.filter((rival) => rival.line < from && rival.line !== line).slice(-MOST_PASSED);
  const passed = skipped.filter((rival) => isPassed(rival, around));
  const likestOf = (some: readonly Site[]): number =>
    Math.max(0, ...some.map((rival) => similarity(target.lines[rival.line], target.lines[line] ?? ''))) -
    place.similarity;
  const kindOf = (site: Site): string => [site.kind, ...typesAtChange(target, site).slice(0, 3)].join();
  const kind = kindOf(place);
  return {
    likestPassed: likestOf(passed),
    likestSkipped: likestOf(skipped),
    skippedOfKind: skipped.filter((rival) => kindOf(rival) === kind).length,
  };
}

function fileFeatures(place: Site, { target, isOwn, same, edits }: SearchResults): FileFeatures {
  const { example, line, path } = place;
  const [there, recent] = [edits.filter((edit) => edit.path === path), edits.slice(-RECENT_EDITS)];
  const filesOf = (hunks: readonly { path: string }[]): number => new Set(hunks.map((hunk) => hunk.path)).size;
  const [name, exampleName] = [path, example.path].map((named) => lowerPartsOf(parse(named).name).join(' '));
  const textOf = ({ oldLines, newLines }: Hunk): string =>
    [...oldLines, '', ...newLines].map((text) => text.trim()).join('\n');
  return {
    isElsewhere: Number(!isOwn),
    isExampleHere: Number(example.path === path),
    isSameFolder: Number(dirname(example.path) === dirname(path)),
    nameLikeness: similarity(name, exampleName),
    line,
    lineShift: Math.abs(line - example.line),
    fileLines: target.lines.length,
    repeatsHere: same.filter((twin) => twin.path === path).length,
    sameLines: same.filter((twin) => textOf(twin) === textOf(place)).length,
    filesDone: filesOf(same),
    filesEdited: filesOf(edits),
    filesSince: filesOf(edits.slice(-1 - example.age)),
    editsThere: there.length,
    spacing: there.length > 1 ? Math.abs(there.at(-1)!.line - there[0].line) / (there.length - 1) : -1,
    bulk: recent.flatMap(({ oldLines }) => oldLines).length / recent.length,
    bulkNew: recent.flatMap(({ newLines }) => newLines).length / recent.length,
  };
}

export function contextFeatures(place: Site, around: SearchResults): ContextFeatures {
  return { ...grammarFeatures(place, around), ...passedFeatures(place, around), ...fileFeatures(place, around) };
}
