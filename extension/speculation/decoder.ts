import type { Controller } from './controller';
import type { Drafters } from './drafter';
import type { Generation, GenerationRequest } from './generation';
import { Job, type Owner } from './job';
import { DecodeLoop } from './loop';
import type { Reader } from './reader';

/** A set of drafters on a model's decode loop. Decoders of the same target must share its `loop`. */
export class Decoder implements Owner {
  constructor(
    readonly target: Reader,
    readonly drafters: Drafters,
    readonly controller: Controller,
    readonly loop = new DecodeLoop(target),
  ) {}

  generate(request: GenerationRequest, signal?: AbortSignal): Promise<Generation> {
    return this.loop.run(new Job(this, request.prompt, request, signal));
  }

  /** Reads a prompt into every model that is awake. */
  readAhead(prompt: readonly number[], signal?: AbortSignal): Promise<Generation> {
    return this.loop.run(new Job(this, prompt, undefined, signal));
  }

  /** Drops every prompt that was read. */
  forget(): void {
    this.target.parking.forget();
    this.drafters.model?.reader?.parking.forget();
  }
}
