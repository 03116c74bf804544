import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../errors';
import { readVersioned, writeVersioned } from '../store/files';
import { tensorsSchema } from './manifest';

const FORMAT = 1;
export const HEADS_FILE = 'heads.json';

/** Head N has the matrices `N.skip`, `N.up` and `N.down`. All share the matrix `head`, and `mean` and `deviation`. */
const headsSchema = tensorsSchema.extend({
  /** The weights file. Each training gives it a new name, so that the index alone decides which heads are in force. */
  file: z.string().regex(/^[\w-]+\.bin$/),
  bytes: z.number().int(),
  /** The digest of the tokenizer that they were trained with. */
  vocabulary: z.string(),
  /** For each head, how often its first guess was right on held-out text. */
  accuracy: z.array(z.number().min(0).max(1)).min(1),
});
export type StoredHeads = z.infer<typeof headsSchema>;

export function writeHeadsIndex(folder: string, heads: StoredHeads): void {
  writeVersioned(join(folder, HEADS_FILE), FORMAT, heads);
}

export function readHeads(folder: string): StoredHeads {
  const heads = readVersioned(join(folder, HEADS_FILE), FORMAT, headsSchema);
  const path = join(folder, heads.file);
  if (statSync(path, { throwIfNoEntry: false })?.size !== heads.bytes)
    throw new InputError(`${path} is missing or cut short. "foredraft train medusa" makes it again.`);
  return heads;
}
