// Where a model's files lie in the store.
import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { storeHome } from '../store/home';
import type { WeightType } from './manifest';

export function folderNameOf(source: string): string {
  const digest = createHash('sha256').update(source).digest('hex').slice(0, 10);
  return `${basename(source)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 60)}-${digest}`;
}

export function modelFolder(source: string, weights: WeightType): string {
  return join(storeHome(), 'models', `${folderNameOf(source)}-${weights}`);
}

/** Where a checkpoint is kept until it has been converted. */
export function downloadFolder(source: string): string {
  return join(storeHome(), 'downloads', folderNameOf(source));
}

/** A model's Medusa heads. They took long to train, so they stay when the model is removed. */
export function headsFolder(source: string): string {
  return join(storeHome(), 'heads', folderNameOf(source));
}
