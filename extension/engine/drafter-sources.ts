import { type Absent, type DrafterSource, isModelDrafter, type LoadContext } from '../drafters/descriptor';
import { DRAFTERS } from '../drafters/ranked';
import type { SuffixIndex } from '../drafters/workspace/suffix-index';
import { InputError } from '../errors';
import type { StoredModel } from '../model/stored-model';
import { namesDrafter, usesDrafter } from '../protocol/drafters';
import type { DrafterState } from '../protocol/messages';
import type { Options } from '../protocol/options';
import type { ModelOptions } from '../runtime/model';
import type { Drafters, Speculator } from '../speculation/drafter';
import { NewerFormatError } from '../store/files';

/** What the drafters have loaded for one target, or why they could not. */
export class DrafterSources {
  private readonly byName = new Map<string, DrafterSource | Absent>();

  /** What the drafters in use need of the target's passes. */
  static targetOptions(target: StoredModel, options: Options): Partial<ModelOptions> {
    const used = DRAFTERS.filter(({ name }) => usesDrafter(options, name));
    return used.reduce((all, drafter) => ({ ...all, ...('load' in drafter && drafter.targetOptions?.(target)) }), {});
  }

  /** A drafter that the user asked for must load, unless `isLenient`. Any other is passed over, with the reason. */
  async load(context: Omit<LoadContext, 'isRequired'>, isLenient = false): Promise<void> {
    const { options } = context;
    for (const drafter of DRAFTERS) {
      if (!('load' in drafter)) {
        this.byName.set(drafter.name, drafter);
        continue;
      }
      if (!usesDrafter(options, drafter.name)) continue;
      const isRequired =
        !isLenient && (namesDrafter(options, drafter.name) || (drafter.isAskedFor?.(options) ?? false));
      try {
        this.byName.set(drafter.name, await drafter.load({ ...context, isRequired }));
      } catch (error) {
        if (isRequired || !(error instanceof InputError || error instanceof NewerFormatError)) throw error;
        this.byName.set(drafter.name, { absence: error.message, isFaulty: true });
      }
    }
  }

  /** New drafters for one client. Of those that run a model, the first is taken. */
  create(options: Options, index: SuffixIndex): Drafters {
    const all = [...this.byName].flatMap(([name, source]) =>
      'create' in source && usesDrafter(options, name) ? source.create(index) : [],
    );
    return {
      lookups: all.flatMap((drafter) => (isModelDrafter(drafter) ? [] : drafter)),
      model: all.find(isModelDrafter),
    };
  }

  /** What the status bar says of each drafter, for a client that drafts with `speculator`. */
  states(options: Options, index: SuffixIndex, { drafters, controller }: Speculator): DrafterState[] {
    return DRAFTERS.map(({ name, notInAuto, usesIndex }): DrafterState => {
      const asleep = (reason: string): DrafterState => ({ name, state: 'asleep', reason });
      const absent = (reason: string): DrafterState => ({ name, state: 'absent', reason });
      const source = this.byName.get(name);
      if (notInAuto && options.drafters === 'auto') return asleep(`${notInAuto}, so it runs only when named`);
      if (!source || !usesDrafter(options, name)) return absent('it is switched off in the settings');
      if ('absence' in source) return { ...absent(source.absence), isFaulty: source.isFaulty };
      if (usesIndex && index.size === 0) return absent('no file is indexed');
      if (drafters.lookups.some((lookup) => lookup.name === name)) return { name, state: 'active' };
      if (drafters.model?.name !== name) return asleep('the draft model drafts in its place');
      if (controller.isModelAsleep)
        return asleep('it cost more time than it saved here, and will be tried again later');
      return { name, state: 'active' };
    });
  }

  async release(): Promise<void> {
    for (const source of this.byName.values()) if ('create' in source) await source.release?.();
  }
}
