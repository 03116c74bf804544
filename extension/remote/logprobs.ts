// The probabilities of a reply's tokens, in the forms that engines send them.
import * as z from 'zod';

/** How many of the likeliest tokens are asked for beside each chosen one. */
export const ALTERNATIVES = 5;

export interface ServedToken {
  text: string;
  probability: number;
  /** The likeliest tokens at its place. */
  alternatives?: ServedToken[];
}

const entrySchema = z.object({ token: z.string(), logprob: z.number() });

function tokenOf({ token, logprob }: z.infer<typeof entrySchema>): ServedToken {
  return { text: token, probability: Math.exp(logprob) };
}

/** An entry for each token, as Ollama sends and as llama.cpp does under `content`. */
export const entriesSchema: z.ZodType<ServedToken[]> = z.array(
  entrySchema
    .extend({ top_logprobs: z.array(entrySchema).nullish() })
    .transform((entry) => ({ ...tokenOf(entry), alternatives: entry.top_logprobs?.map(tokenOf) })),
);

/** The parallel lists of OpenAI's completions, as vLLM and SGLang send. */
const listsSchema = z
  .object({
    tokens: z.array(z.string()),
    token_logprobs: z.array(z.number()),
    top_logprobs: z.array(z.record(z.string(), z.number()).nullable()).nullish(),
  })
  .refine(({ tokens, token_logprobs: logprobs }) => tokens.length === logprobs.length)
  .transform(({ tokens, token_logprobs: logprobs, top_logprobs: tops }) =>
    tokens.map((token, index) => ({
      ...tokenOf({ token, logprob: logprobs[index] }),
      alternatives: Object.entries(tops?.[index] ?? {}).map(([token, logprob]) => tokenOf({ token, logprob })),
    })),
  );

/** A choice's `logprobs` on an OpenAI route. */
export const logprobsSchema: z.ZodType<ServedToken[]> = z.union([
  listsSchema,
  z.object({ content: entriesSchema }).transform(({ content }) => content),
]);

/**
 * The token's probability, given that the text goes on with `typed`. Alternatives that do not are ruled out. The unlisted ones
 * may, so this errs on the low side.
 */
export function probabilityGiven(typed: string, { text, probability, alternatives = [] }: ServedToken): number {
  if (typed && text.length <= typed.length) return 1;
  const ruledOut = alternatives.filter(({ text: rival }) => !rival.startsWith(typed) && !typed.startsWith(rival));
  const left = 1 - ruledOut.reduce((sum, rival) => sum + rival.probability, 0);
  return probability / Math.max(probability, left, Number.MIN_VALUE);
}
