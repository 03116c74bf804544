import type { LookupDrafter } from '../speculation/drafter';
import { contextDrafter } from './context';
import { datastoreDrafter } from './datastore/drafter';
import type { Datastore } from './datastore/file';
import { type Heads, MedusaDrafter } from './medusa';
import { RecycleDrafter } from './recycle';
import type { SuffixIndex } from './suffix-index';
import { workspaceDrafter } from './workspace';

/** What drafters draw on. One whose source is missing is left out. */
export interface DraftSources {
  index: SuffixIndex;
  datastore?: Datastore;
  heads?: Heads;
}

/** The lookup drafters. Where several propose a token, the first of them here is credited with it. */
export const LOOKUP_DRAFTERS: Record<string, (sources: DraftSources) => LookupDrafter | undefined> = {
  context: () => contextDrafter,
  workspace: ({ index }) => workspaceDrafter(index),
  recycle: () => new RecycleDrafter(),
  datastore: ({ datastore }) => datastore && datastoreDrafter(datastore),
  medusa: ({ heads }) => heads && new MedusaDrafter(heads),
};
