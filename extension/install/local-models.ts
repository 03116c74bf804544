// The models that other programs keep on this machine.
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../errors';
import { type Architecture, weightCount } from '../model/architecture';
import { templateOf } from '../model/infilling';
import { TOKENIZER_FILE } from '../model/manifest';
import { readTokenizerFile } from '../model/tokenizer-file';
import { readJson } from '../store/files';
import { isQuick } from './auto/preset';
import { type Machine, machineSpeed } from './auto/record';
import { catalogModel } from './catalog';
import type { Checkpoint } from './checkpoint/checkpoint';
import { openFolder } from './checkpoint/folder';
import { modelBytes, plannableBytes } from './footprint';
import { openGguf } from './gguf/checkpoint';
import { isGgufName, partsOf } from './gguf/parts';
import { sharedCache } from './hub/home';
import { ollamaModels, ollamaSource } from './ollama';
import { usualWeights } from './quantization/recipe';
import { pathOf } from './sources';

export interface LocalModel {
  source: string;
  name: string;
  /** The program that keeps it. */
  owner: string;
  weightCount: number;
  isInstruct: boolean;
  canInfill: boolean;
  /** The model fits the memory, and should be quick enough here. */
  suits: boolean;
}

type Candidate = Pick<LocalModel, 'source' | 'name' | 'owner'>;

/** A model that Foredraft's own engine does not run. */
export type RefusedModel = Candidate & { problem: string };

/** Hugging Face's cache is the deepest: MODEL/snapshots/COMMIT/FOLDER/FILE. */
const DEEPEST = 5;
/** Granite's instruct models are those that are not called base. */
const INSTRUCT_NAME = /instruct|chat|distill|granite|\b(it|r1)\b/i;
const BASE_NAME = /(?<![a-z])base(?![a-z])/i;
const CODE_NAME = /code|mellum/i;
const LEADING_PATH = /^(\w:)?[\\/].*?: /;
const END_OF_TURN = /im_end|eot|end_of_turn/i;

function llamaCache(): string {
  const { LLAMA_CACHE, XDG_CACHE_HOME, LOCALAPPDATA = '' } = process.env;
  const caches: Record<string, string> = { darwin: join(homedir(), 'Library', 'Caches'), win32: LOCALAPPDATA };
  return LLAMA_CACHE || join(caches[process.platform] ?? (XDG_CACHE_HOME || join(homedir(), '.cache')), 'llama.cpp');
}

/** A folder that is missing or closed to us holds nothing. */
function orNone<T>(list: () => T[]): T[] {
  try {
    return list();
  } catch {
    return [];
  }
}

function* candidatesIn(folder: string, owner: string, depth = 1): Generator<Candidate> {
  const entries: Dirent[] = orNone(() => readdirSync(folder, { withFileTypes: true }));
  const id = /models--([^\\/]+)/.exec(folder)?.[1].replace('--', '/');
  for (const entry of entries) {
    const source = join(folder, entry.name);
    if (isGgufName(source) && partsOf(source)[0] === source) yield { source, name: entry.name, owner };
    // A preset's files are taken from that cache anyway.
    else if (entry.name === TOKENIZER_FILE && !catalogModel(id ?? ''))
      yield { source: folder, name: id ?? basename(folder), owner };
    else if (entry.isDirectory() && depth < DEEPEST && !/^(datasets|spaces)--|^blobs$/.test(entry.name))
      yield* candidatesIn(source, owner, depth + 1);
  }
}

/** A pointer file names its home, and a setting there may name another folder for models. */
function lmStudioFolders(): string[] {
  const pointed = orNone(() => [readFileSync(join(homedir(), '.lmstudio-home-pointer'), 'utf8').trim()]);
  const homes = [...pointed, join(homedir(), '.lmstudio'), join(homedir(), '.cache', 'lm-studio')];
  const chosenIn = (home: string): string[] =>
    orNone(() => [resolve((readJson(join(home, 'settings.json')) as { downloadsFolder: string }).downloadsFolder)]);
  return [...new Set(homes.flatMap((home) => [...chosenIn(home), resolve(home, 'models')]))];
}

function candidates(): Candidate[] {
  const folders = [
    ...lmStudioFolders().map((folder) => [folder, 'LM Studio']),
    [llamaCache(), 'llama.cpp'],
    [sharedCache(), "Hugging Face's cache"],
  ];
  return [
    ...orNone(ollamaModels).map(({ name }) => ({ source: ollamaSource(name), name, owner: 'Ollama' })),
    ...folders.flatMap(([folder, owner]) => [...candidatesIn(folder, owner)]),
  ];
}

async function inspect(
  path: string,
): Promise<{ checkpoint: Checkpoint; controls: Map<number, string>; title: string }> {
  if (statSync(path).isFile()) {
    const checkpoint = await openGguf(path);
    return { checkpoint, controls: checkpoint.vocabulary.controls, title: checkpoint.title };
  }
  const checkpoint = openFolder(path);
  const { controlIds } = readTokenizerFile(join(path, TOKENIZER_FILE));
  return { checkpoint, controls: new Map([...controlIds].map(([spelling, id]) => [id, spelling])), title: '' };
}

function endsTurns({ endTokens }: Architecture, controls: Map<number, string>): boolean {
  return END_OF_TURN.test(controls.get(endTokens[0]) ?? '');
}

/** The local models that Foredraft can run, the best for completion first, and the others. */
export async function localModels(
  machine: Machine,
  signal?: AbortSignal,
): Promise<{ models: LocalModel[]; refused: RefusedModel[] }> {
  const models: LocalModel[] = [];
  const refused: RefusedModel[] = [];
  for (const candidate of candidates()) {
    await nextTurn(undefined, { signal }); // a large vocabulary holds the thread for most of a second
    const found = await Promise.resolve(candidate.source)
      .then(pathOf)
      .then(inspect)
      .catch((error: unknown) => {
        const problem = messageOf(error).replace(LEADING_PATH, '');
        if (/supported/.test(problem)) refused.push({ ...candidate, problem }); // no server runs a damaged file either
      });
    if (!found) continue;
    const { checkpoint, controls, title } = found;
    const count = weightCount(checkpoint.architecture);
    const bytes = modelBytes(count, usualWeights(checkpoint));
    const names = `${candidate.name} ${title}`;
    const spellings = new Set(controls.values());
    models.push({
      ...candidate,
      weightCount: count,
      isInstruct: !BASE_NAME.test(names) && (INSTRUCT_NAME.test(names) || endsTurns(checkpoint.architecture, controls)),
      canInfill: templateOf((spelling) => spellings.has(spelling)) !== undefined,
      suits: bytes <= plannableBytes(machine) && isQuick({ count, bytes }, await machineSpeed(machine)),
    });
  }
  const rankOf = ({ name, suits, canInfill, isInstruct }: LocalModel): number =>
    8 * +suits + 4 * +canInfill + 2 * +CODE_NAME.test(name) + +!isInstruct;
  models.sort((a, b) => rankOf(b) - rankOf(a) || (a.weightCount - b.weightCount) * (a.suits ? -1 : 1));
  return { models, refused };
}
