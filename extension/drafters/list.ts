import type { LookupDrafter } from '../speculation/drafter';
import { contextDrafter } from './context';
import { RecycleDrafter } from './recycle';
import type { SuffixIndex } from './suffix-index';
import { workspaceDrafter } from './workspace';

/** The lookup drafters. Where several propose a token, the first of them here is credited with it. */
export const LOOKUP_DRAFTERS = {
  context: (): LookupDrafter => contextDrafter,
  workspace: (index: SuffixIndex): LookupDrafter => workspaceDrafter(index),
  recycle: (): LookupDrafter => new RecycleDrafter(),
};
