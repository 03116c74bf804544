// What was added beside its siblings gets an entry wherever they have one each, and what was removed loses its entries.
//
//     enum Colour { Red, Green⟦, Blue⟧ }
//     Green => "green",                  →    Green => "green",
//                                             Blue => "blue",
import { applied, type FileHunk, inverseOf, type SourceFile, trimmed } from '../../documents/history/hunks';
import { Constructs, isInImport } from '../../syntax/constructs';
import { isComment } from '../../syntax/lines';
import { type Entry, familyAt, type ListedEntry, type Listing, listingsWith } from '../../syntax/lists';
import { scopesOf } from '../../syntax/scopes/file-scopes';
import { isDefining, namesOnLine, type Range } from '../../syntax/scopes/model';
import { lowerPartsOf, mentionsOf, respeltIn, withoutSharedParts } from '../../syntax/spelling';
import { isSolid, similarity, tokensOf, wordsOf } from '../../syntax/tokens';
import { type Example, MOST_LINES } from '../history/examples';
import { carriedOver } from './repeat/analogy';
import type { Site } from './site';

/** A name that a file mentions more often than this tells of no list. */
const MOST_MENTIONS = 60;
/** The first words of a removed text that are tried as its name. */
const MOST_REMOVED_KEYS = 3;
/** Of a declaration, only so much is compared with its sibling's. */
const LONGEST_COMPARED = 400;

interface Member extends Entry {
  /** Its first line, where the user's change is. */
  text: string;
}

/** What an example added to a list or removed from it, with the siblings before and after. */
export interface ListChange {
  example: Example;
  /** One file's imports say nothing of another's. */
  isImport: boolean;
  before: Member[];
  added: Member[];
  removed: string[];
  after: Member[];
}

/** The names that the example's old lines defined. The removal of a mere use says nothing of the other uses. */
function definedBefore(example: Example, home: SourceFile): string[] {
  const scopes = scopesOf(home, applied(home.lines, inverseOf(example)).join('\n'));
  const names = scopes ? example.oldLines.flatMap((_, at) => namesOnLine(scopes, example.line + at)) : [];
  return wordsOf(names.filter(isDefining).map(({ text }) => text));
}

function isImportAt(file: SourceFile, line: number): boolean {
  return isInImport(Constructs.of(file).typesAt(line));
}

/** Undefined unless the example only added or only removed text, in a list. `home` is its file. */
export function listChangeOf(example: Example, home: SourceFile): ListChange | undefined {
  const [oldTokens, newTokens] = [example.oldLines, example.newLines].map((lines) => tokensOf(lines.join('\n')));
  const change = trimmed({ line: 0, oldLines: oldTokens, newLines: newTokens });
  const [lost, gained] = [change.oldLines, change.newLines].map((tokens) => tokens.join(''));
  const stands = example.newLines.every((line, index) => home.lines[example.line + index] === line);
  if (isSolid(lost) === isSolid(gained) || !stands) return undefined;
  const text = home.lines.join('\n');
  const offset =
    home.lines.slice(0, example.line).reduce((sum, line) => sum + line.length + 1, 0) +
    newTokens.slice(0, change.line).join('').length;
  const start = offset + (isSolid(gained) ? gained.length - gained.trimStart().length : 0);
  const family = familyAt(home, text, { start, end: start + gained.trim().length });
  if (!family || family.before.length + family.after.length === 0) return undefined;
  const entries = [...family.before, ...family.within, ...family.after];
  const keys = withoutSharedParts(entries.map(({ key }) => key));
  const [before, added, after] = [family.before, family.within, family.after].map((some) =>
    some.map((entry) => ({
      ...entry,
      key: keys[entries.indexOf(entry)],
      text: text.slice(entry.start, Math.min(entry.end, entry.start + LONGEST_COMPARED)).split('\n')[0],
    })),
  );
  const kept = wordsOf(entries.map(({ start, end }) => text.slice(start, Math.min(end, start + LONGEST_COMPARED))));
  const defined = isSolid(lost) ? definedBefore(example, home) : [];
  const removed = wordsOf([lost])
    .filter((word) => defined.includes(word) && !kept.includes(word))
    .slice(0, MOST_REMOVED_KEYS);
  const isImport = added.length > 0 && isImportAt(home, example.line + example.newLines.findIndex(isSolid));
  return added.length + removed.length > 0 ? { example, isImport, before, added, removed, after } : undefined;
}

/** The hunk of whole lines that puts `written` in the place of a range. */
function spliced(path: string, text: string, { start, end }: Range, written: string): FileHunk {
  const [first, last] = [text.lastIndexOf('\n', start - 1) + 1, `${text}\n`.indexOf('\n', end)];
  const newText = text.slice(first, start) + written + text.slice(end, last);
  const line = text.slice(0, first).split('\n').length - 1;
  return trimmed({ path, line, oldLines: text.slice(first, last).split('\n'), newLines: newText.split('\n') });
}

/** A comment at the end of the entry's line stays on that line. */
function insertionAfter(
  entry: Range,
  drafts: readonly string[],
  { mark, space }: Listing,
  text: string,
): [Range, string] {
  const rest = /[^\n]*/y;
  rest.lastIndex = entry.end;
  const [tail] = rest.exec(text)!;
  const ownMark = mark && tail.startsWith(mark) ? mark : '';
  const comment = space.includes('\n') && isComment(tail.slice(ownMark.length)) ? tail.slice(ownMark.length) : '';
  const written = mark + comment + space + drafts.join(mark + space) + ownMark;
  return [{ start: entry.end, end: entry.end + ownMark.length + comment.length }, written];
}

/** The range of an entry with one separator, and with a comment that ends its line. */
function extentOf({ leadStart, end, previousEnd, nextStart }: ListedEntry, { mark }: Listing, text: string): Range {
  if (nextStart !== undefined) return { start: leadStart, end: nextStart };
  const [lineStart, lineEnd] = [text.lastIndexOf('\n', leadStart), `${text}\n`.indexOf('\n', end)];
  const tail = text.slice(end, lineEnd);
  const rest = tail.slice(mark.length);
  const hasOwnLines = !isSolid(text.slice(lineStart, leadStart)) && tail.startsWith(mark);
  return hasOwnLines && (!isSolid(rest) || isComment(rest))
    ? { start: text.slice(0, lineStart).trimEnd().length, end: lineEnd }
    : { start: previousEnd ?? leadStart, end };
}

type Found = FileHunk & Pick<Site, 'similarity' | 'fidelity' | 'key'>;

/** The new entries follow that of the sibling before them, and are drafted from that of the sibling whose declaration is likest. */
function additionTo(listing: Listing, change: ListChange, path: string, text: string): Found[] {
  const missing = change.added.filter(({ key }) => !listing.mentioned.has(key));
  const entryOf = ({ key }: Member): ListedEntry | undefined => listing.entries.findLast((entry) => entry.key === key);
  const listed = [...change.before.toReversed(), ...change.after].filter(entryOf);
  if (missing.length === 0 || listed.length === 0) return [];
  const textOf = (member: Member): string => text.slice(entryOf(member)!.start, entryOf(member)!.end);
  const draftOf = (member: Member, model: Member): string => {
    const [declaration, entry] = [model.text, textOf(model)].map((part) => respeltIn(part, model.key, member.key));
    return entry.length > LONGEST_COMPARED ? entry : carriedOver(entry, declaration, member.text);
  };
  const likenessOf = (member: Member, model: Member): number =>
    similarity(respeltIn(model.text, model.key, member.key), member.text);
  // Only a name of several parts shows how the list joins them.
  const fitnessOf = (member: Member, model: Member): number =>
    likenessOf(member, model) + 0.01 * Number([member, model].every(({ key }) => lowerPartsOf(key).length > 1));
  const modelFor = (member: Member): Member =>
    listed
      .filter((sibling) => sibling !== member)
      .reduce((best, sibling) => (fitnessOf(member, sibling) > fitnessOf(member, best) ? sibling : best));
  if (listed.some((member) => textOf(member).split('\n').length > MOST_LINES)) return [];
  const drafts = missing.map((member) => draftOf(member, modelFor(member)));
  const [previous, { leadStart }] = [change.before.findLast(entryOf), entryOf(listed[0])!];
  const [range, written] = previous
    ? insertionAfter(entryOf(previous)!, drafts, listing, text)
    : [{ start: leadStart, end: leadStart }, drafts.map((draft) => draft + listing.mark + listing.space).join('')];
  const trials = listed.length > 1 ? listed.map((member) => draftOf(member, modelFor(member)) === textOf(member)) : [];
  return [
    {
      ...spliced(path, text, range, written),
      key: missing[0].key,
      similarity: likenessOf(missing[0], modelFor(missing[0])),
      fidelity: trials.length > 0 ? trials.filter(Boolean).length / trials.length : undefined,
    },
  ];
}

function removalsFrom(listing: Listing, { example, removed }: ListChange, path: string, text: string): Found[] {
  return listing.entries
    .filter(({ key, isShared }) => removed.includes(key) && !isShared)
    .map((entry) => ({
      ...spliced(path, text, extentOf(entry, listing, text), ''),
      similarity: similarity(text.slice(entry.start, entry.end).slice(0, LONGEST_COMPARED), example.oldLines[0]),
      fidelity: 1 / (1 + removed.indexOf(entry.key)),
    }));
}

/** In the order of the text. */
export function siblingPlaces(change: ListChange, target: SourceFile): Site[] {
  const { example, before, added, removed, after } = change;
  const [{ path }, text] = [target, target.lines.join('\n')];
  const siblings = [...before, ...after];
  const declared = path === example.path ? [...siblings, ...added] : [];
  const found = [...[...siblings, ...added].map(({ key }) => key), ...removed].flatMap((key) => {
    const ranges = mentionsOf(key, text);
    return ranges.length > MOST_MENTIONS ? [] : ranges.map((range) => ({ ...range, key }));
  });
  // A mention of `max_size` is none of `size`.
  const isInLonger = (mention: Entry): boolean =>
    found.some(
      ({ start, end, key }) => key.length > mention.key.length && start <= mention.start && mention.end <= end,
    );
  const isDeclared = ({ start }: Entry): boolean => declared.some((entry) => entry.start <= start && start < entry.end);
  const mentions = found.filter((mention) => !isDeclared(mention) && !isInLonger(mention));
  const leastKeys = added.length > 0 && siblings.length <= 2 && path === example.path ? 1 : 2;
  return listingsWith(target, text, mentions, leastKeys)
    .flatMap((listing) => {
      const count = siblings.filter(({ key }) => listing.entries.some((entry) => entry.key === key)).length;
      const evidence = {
        context: count,
        share: count / siblings.length,
        density: listing.entries.length / listing.size,
      };
      const hunks = count === 0 ? [] : (added.length > 0 ? additionTo : removalsFrom)(listing, change, path, text);
      return hunks.map((hunk) => ({ ...hunk, ...evidence, example, kind: 'sibling' as const }));
    })
    .filter(({ oldLines, newLines }) => Math.max(oldLines.length, newLines.length) <= MOST_LINES)
    .filter(({ line }) => !change.isImport || ![line - 1, line].some((at) => isImportAt(target, at)))
    .sort((a, b) => a.line - b.line);
}

/** A quick look at whether a text mentions enough of the names to have a list of them. */
export function mayList(text: string, { before, removed, after }: ListChange): boolean {
  const keys = [...before, ...after].map(({ key }) => key);
  const mentioned = [...keys, ...removed].filter((key) => mentionsOf(key, text).length > 0);
  return mentioned.length >= 2 && (removed.length === 0 || removed.some((key) => mentioned.includes(key)));
}

/** Whether a text that the model wrote for the place is an entry for its key, and keeps all that was there. */
export function isEntryFor({ key, oldLines }: Site, newLines: readonly string[]): boolean {
  const [oldTokens, newTokens] = [oldLines, newLines].map((lines) => tokensOf(lines.join('\n')).filter(isSolid));
  const change = trimmed({ line: 0, oldLines: oldTokens, newLines: newTokens });
  return key !== undefined && change.oldLines.length === 0 && mentionsOf(key, change.newLines.join(' ')).length > 0;
}
