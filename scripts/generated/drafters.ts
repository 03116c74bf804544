import { DRAFTERS } from '../../extension/drafters/ranked';
import type { ListedDrafter } from '../../extension/protocol/drafters';

/** What the descriptors say, for clients that must not load the drafters' code. */
export function listedDrafters(): ListedDrafter[] {
  return DRAFTERS.map((descriptor) => {
    const { name, summary, needs, colour, notInAuto } = descriptor;
    return { name, summary, needs, colour, notInAuto, loads: 'load' in descriptor };
  });
}
