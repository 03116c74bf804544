// Which of Ollama's models may be used. Ollama passes the prompts of a cloud model on to another host.
import * as z from 'zod';
import { ServerError } from './errors';

/** The answer of `/api/tags`. `/v1/models` has the same models, and marks none. Older releases give no capabilities. */
export const tagsSchema = z.object({
  models: z
    .array(
      z.object({
        name: z.string(),
        remote_host: z.string().optional().catch('an unknown host'),
        capabilities: z.array(z.string()).optional().catch(undefined),
      }),
    )
    .nullable(),
});
export type Tag = NonNullable<z.infer<typeof tagsSchema>['models']>[number];

/** Where the model's prompts go, if not to Ollama's own machine. Its name tells too, should a gateway hide `/api/tags`. */
export function cloudHostOf({ name, remote_host: address }: Tag): string | undefined {
  if (address) return URL.canParse(address) ? new URL(address).hostname : address;
  return /:(.*-)?cloud$/.test(name) ? 'ollama.com' : undefined;
}

/** The first that runs on Ollama's own machine and can infill, or else that can write at all. */
export function bestLocal(tags: readonly Tag[], host: string): Tag {
  const usable = tags.filter((tag) => !cloudHostOf(tag) && tag.capabilities?.includes('completion') !== false);
  const best = usable.find(({ capabilities }) => capabilities?.includes('insert')) ?? usable.at(0);
  if (best) return best;
  throw new ServerError(
    'refused',
    `The server at ${host} has no model that writes code on its own machine. Pull one there, such as qwen2.5-coder:1.5b-base.`,
  );
}

/** The user has named a model that runs elsewhere, and has not agreed to that host. */
export class CloudRefusal extends ServerError {
  constructor(
    model: string,
    readonly cloudHost: string,
  ) {
    super(
      'refused',
      `${model} is a cloud model: Ollama would pass your code on to ${cloudHost}. Name another model, or allow that by setting ` +
        `foredraft.serverCloudHost (--server-cloud-host) to ${cloudHost}.`,
    );
  }
}
