import catalog from '../../models/catalog.json';

export interface Preset {
  name: string;
  family: string;
  /** Hub ids. */
  target: string;
  draft?: string;
  /** In tokens, where `auto` should not take it with a smaller context size. */
  leastContextSize?: number;
  note: string;
}

export interface CatalogModel {
  weightCount: number;
  licence: string;
}

/** Within a family, smallest first. */
export const PRESETS: readonly Preset[] = catalog.presets;

export function catalogModel(id: string): CatalogModel | undefined {
  return Object.entries(catalog.models).find(([known]) => known === id)?.[1];
}

/** Every catalog model is published in bfloat16. */
export function downloadBytesOf(model: CatalogModel): number {
  return model.weightCount * 2;
}

/** What a preset still has to download, given the sources that are installed. */
export function presetDownloadBytes({ target, draft }: Preset, installed: readonly string[] = []): number {
  const missing = [target, draft].filter((id): id is string => id !== undefined && !installed.includes(id));
  return missing.reduce((sum, id) => sum + downloadBytesOf(catalogModel(id)!), 0);
}

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.max(1, Math.round(bytes / 1e6))} MB`;
}

export function isHubId(text: string): boolean {
  return /^[A-Za-z0-9][\w.-]*\/\w[\w.-]*$/.test(text);
}

/** The parts of OWNER/NAME/FILE.gguf. The file may lie in a folder of the repository. */
export function hubFileOf(text: string): { id: string; file: string } | undefined {
  const [, id, file] = /^([^/]+\/[^/]+)\/((?:\w[\w.+-]*\/)*\w[\w.+-]*\.gguf)$/i.exec(text) ?? [];
  return id && isHubId(id) ? { id, file } : undefined;
}

/** From this size, a draft model's steps take so long that 4 bits gain more than their worse drafts lose. */
const LARGE_DRAFT_WEIGHTS = 3e8;

export function draftsInFourBits(source: string): boolean {
  return (catalogModel(source)?.weightCount ?? 0) >= LARGE_DRAFT_WEIGHTS;
}

/** Whether a stored model is a preset's draft model in a form that `auto` does not take for a target. */
export function isOnlyForDrafts({ source, weights }: { source: string; weights: string }): boolean {
  return weights === 'int4' && draftsInFourBits(source) && PRESETS.some(({ draft }) => draft === source);
}
