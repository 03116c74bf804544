import type { Options } from '../protocol/options';
import { Controller, type DraftPolicy } from '../speculation/controller/controller';
import type { PassCosts } from '../speculation/controller/pass-costs';
import type { ExperienceFile } from './experience';

/** The controllers of a loaded target. Clients with the same policy share one, and a new one starts from what the last has learnt. */
export class Controllers {
  /** By policy. The last one is the one whose experience is saved. */
  private readonly byPolicy = new Map<string, Controller>();

  constructor(
    private readonly costs: PassCosts,
    readonly file: ExperienceFile,
    private readonly target: { isStreamed: boolean; isStock: boolean },
  ) {}

  policyFor({ draftLength, draftBranches, drafters }: Options): DraftPolicy {
    const isWide = this.target.isStreamed && draftLength === 'auto';
    // On the stock operators a side branch rounds differently from a chain, which can change the output.
    const branches = draftBranches === 'auto' ? isWide || !this.target.isStock : draftBranches;
    return { length: draftLength, branches, insistOnModel: drafters !== 'auto', isWide };
  }

  /** A controller that has learnt nothing, and whose experience is not saved. */
  fresh(options: Options): Controller {
    return new Controller(this.costs, this.policyFor(options));
  }

  shared(options: Options): Controller {
    const key = JSON.stringify(this.policyFor(options));
    const experience = this.latest?.experience ?? this.file.read();
    const controller = this.byPolicy.get(key) ?? this.fresh(options);
    if (experience) controller.experience = experience;
    this.byPolicy.delete(key);
    this.byPolicy.set(key, controller);
    return controller;
  }

  save(): void {
    if (this.latest) this.file.write(this.latest.experience);
  }

  private get latest(): Controller | undefined {
    return [...this.byPolicy.values()].at(-1);
  }
}
