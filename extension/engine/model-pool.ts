import { readManifest } from '../runtime/manifest';
import { type ModelFolders, Models } from './models';
import { loadingKey, type Options } from './options';

export interface Lease {
  models: Models;
  end(): Promise<void>;
}

/** Loaded models, for as long as a window uses them. Windows differ while one still runs a stand-in or an older checkpoint. */
export class ModelPool {
  private readonly entries = new Map<string, { loading: Promise<Models>; users: number }>();

  async lease(folders: ModelFolders, options: Options): Promise<Lease> {
    const revisions = [folders.target, folders.draft].map((folder) => folder && readManifest(folder).revision);
    const key = JSON.stringify([folders, revisions, loadingKey(options)]);
    const entry = this.entries.get(key) ?? { loading: Models.load(folders, options, { isLenient: true }), users: 0 };
    this.entries.set(key, entry);
    entry.users++;
    const isLast = (): boolean => --entry.users === 0 && this.entries.delete(key);
    try {
      const models = await entry.loading;
      return { models, end: async () => (isLast() ? models.release() : undefined) };
    } catch (error) {
      isLast();
      throw error;
    }
  }
}
