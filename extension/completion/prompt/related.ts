import { parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import { importsIn, namesInImport } from '../../syntax/imports/statements';
import { definedIn, lastWordOf, namesIn } from '../../syntax/words';
import { familyOf } from '../../syntax/languages/list';
import type { Workspace, WorkspaceFile } from '../../documents/workspace/workspace';
import { type Cursor, linesAbove } from '../cursor';
import { KnownNames } from '../names/known-names';
import type { Chunk } from './frame';

/** Files searched: those that the imports name, the open ones, then the nearest. */
const MOST_FILES = 64;
const MOST_LOOKED_AT = 10_000;
const PASSAGE = { lines: 12, stride: 6, characters: 1000 };
/** The lines that a passage should resemble end at a multiple of `grid`, so that typing leaves the choice alone. */
const QUERY = { lines: 16, grid: 4 };
/** What defining a name that the cursor's code uses counts, against merely sharing it. */
const DEFINITION_WEIGHT = 2;

interface Passage extends Chunk {
  line: number;
  names: Set<string>;
  defined: Set<string>;
}

/** The names in the file's imports: those of modules, and those taken from them. */
function importedNames(cursor: Cursor): Set<string> {
  const statements = [...cursor.farImports, ...importsIn(cursor.above.join('\n'))];
  return new Set(statements.flatMap(namesInImport));
}

/** Finds passages of other files in the same language that resemble the code above the cursor, or define its names. */
export class RelatedCode {
  private readonly passages = new LRUCache<string, Passage[]>({ max: MOST_FILES * 2 });

  readonly names: KnownNames;

  constructor(readonly workspace: Workspace) {
    this.names = new KnownNames(workspace);
  }

  chunksFor(cursor: Cursor, budget: number, count: (text: string) => number): Chunk[] {
    const end = cursor.line - (cursor.line % QUERY.grid);
    const query = new Set(namesIn(linesAbove(cursor, end - QUERY.lines, end)));
    const imported = importedNames(cursor);
    // Of what was typed since, only a finished, imported name is worth a change of the prompt.
    const typed = linesAbove(cursor, end) + cursor.lineBefore;
    for (const name of namesIn(typed.slice(0, typed.length - lastWordOf(typed).length)))
      if (imported.has(name)) query.add(name);
    if (query.size === 0) return [];
    const passages = this.filesFor(cursor, imported).flatMap((file) => this.passagesOf(file));
    const rarity = [...query].map((name) => {
      const holders = passages.reduce((sum, passage) => sum + Number(passage.names.has(name)), 0);
      return { name, weight: Math.log((passages.length + 1) / (holders + 0.5)) };
    });
    const scoreOf = ({ names, defined }: Passage): number =>
      rarity.reduce(
        (sum, { name, weight }) => sum + (names.has(name) ? weight * (defined.has(name) ? DEFINITION_WEIGHT : 1) : 0),
        0,
      ) / Math.sqrt(names.size + 10);
    const ranked = passages.map((passage) => ({ passage, score: scoreOf(passage) })).sort((a, b) => b.score - a.score);

    const chosen: Passage[] = [];
    let room = budget;
    for (const { passage, score } of ranked.slice(0, 8)) {
      const overlaps = chosen.some(
        ({ name, line }) => name === passage.name && Math.abs(line - passage.line) < PASSAGE.lines,
      );
      if (score <= 0 || overlaps || count(passage.text) > room) continue;
      chosen.push(passage);
      room -= count(passage.text);
    }
    // In a fixed order, so that the same passages make the same prompt whatever their ranks.
    return chosen
      .sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : a.line - b.line))
      .map(({ name, text, path }) => ({ name, text, path }));
  }

  isCurrent({ path, text }: Chunk): boolean {
    const file = path !== undefined && this.workspace.mayQuote(path) ? this.workspace.fileAt(path) : undefined;
    return (file && this.workspace.read(file)?.includes(text.trimEnd())) ?? false;
  }

  private filesFor(cursor: Cursor, imported: ReadonlySet<string>): WorkspaceFile[] {
    const group = familyOf(cursor);
    const named: WorkspaceFile[] = [];
    const near: WorkspaceFile[] = [];
    for (const file of this.workspace.filesNear(cursor.path).slice(0, MOST_LOOKED_AT)) {
      if (file.path === cursor.path || familyOf(file) !== group) continue;
      (imported.has(parse(file.path).name) && named.length < MOST_FILES / 2 ? named : near).push(file);
    }
    return [...named, ...near].slice(0, MOST_FILES);
  }

  private passagesOf(file: WorkspaceFile): Passage[] {
    const key = `${file.changedMs} ${file.path}`;
    let passages = this.passages.get(key);
    if (passages) return passages;
    passages = [];
    const name = this.workspace.nameOf(file.path);
    const lines =
      this.workspace
        .read(file)
        ?.slice(0, 64 * 1024)
        .split('\n') ?? [];
    for (let line = 0; line < lines.length; line += PASSAGE.stride) {
      const text = `${lines
        .slice(line, line + PASSAGE.lines)
        .join('\n')
        .trimEnd()}\n`;
      if (text.length > PASSAGE.characters) continue;
      const defined = new Set(definedIn(text));
      passages.push({ name, text, path: file.path, line, names: new Set(namesIn(text)), defined });
    }
    this.passages.set(key, passages);
    return passages;
  }
}
