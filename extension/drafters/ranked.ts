import type { DrafterDescriptor } from './descriptor';
import * as list from './list';

export const DRAFTERS: readonly DrafterDescriptor[] = Object.values(list).sort((a, b) => a.rank - b.rank);
