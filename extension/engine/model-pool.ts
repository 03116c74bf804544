import { readManifest } from '../model/manifest';
import { loadingKey, type Options } from '../protocol/options';
import { type LoadedModels, loadModels, type LoadOptions, type ModelFolders } from './loaded-models';

export interface Lease {
  models: LoadedModels;
  end(): Promise<void>;
}

/** Loaded models, for as long as an engine uses them. It holds several while one window still runs a stand-in or an older checkpoint. */
export class ModelPool {
  private readonly entries = new Map<string, { loading: Promise<LoadedModels>; users: number }>();

  async lease(folders: ModelFolders, options: Options, loading?: LoadOptions): Promise<Lease> {
    const revisions = [folders.targetFolder, folders.draftFolder, folders.editFolder].map(
      (folder) => folder && [folder, readManifest(folder).revision],
    );
    const key = JSON.stringify([revisions, loadingKey(options)]);
    const entry = this.entries.get(key) ?? { loading: loadModels(folders, options, loading), users: 0 };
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
