// What clients know of the drafters without loading their code. `npm run generate` copies it from the descriptors.
import generated from './drafters.generated.json';
import type { Options } from './options';

export interface DrafterFacts {
  /** In settings, flags and stats. The drafter that it creates has the same one. */
  name: string;
  /** One line for the picker and the manual. */
  summary: string;
  /** What it requires, such as a model or training. The picker and the manual show it. */
  needs?: string;
  /** The colour of the drafter's tokens in the dashboard and in `foredraft demo`. */
  colour: 'green' | 'blue' | 'yellow' | 'purple' | 'orange' | 'red';
  /** Why it runs only where the user names it. Without this, `auto` uses it. */
  notInAuto?: string;
}

export interface ListedDrafter extends DrafterFacts {
  /** The drafter loads with the models, so turning it on or off loads them again. */
  loads: boolean;
}

export const LISTED_DRAFTERS = generated as readonly ListedDrafter[];
export const DRAFTER_NAMES = LISTED_DRAFTERS.map(({ name }) => name);

export function listedDrafter(name: string): ListedDrafter | undefined {
  return LISTED_DRAFTERS.find((drafter) => drafter.name === name);
}

type DraftOptions = Pick<Options, 'drafters' | 'draftLength'>;

export function namesDrafter({ drafters, draftLength }: DraftOptions, name: string): boolean {
  return draftLength !== 0 && drafters !== 'auto' && drafters.includes(name);
}

export function usesDrafter(options: DraftOptions, name: string): boolean {
  if (options.drafters !== 'auto') return namesDrafter(options, name);
  return options.draftLength !== 0 && !listedDrafter(name)?.notInAuto;
}
