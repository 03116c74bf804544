/**
 * A streamed model allocates and frees each layer in every pass. glibc's cache of small chunks keeps the freed blocks from
 * merging, and the heap then grows by 100 MB a pass (SmolLM2-1.7B, glibc 2.36). It is switched off only as a process starts.
 */
const NO_CHUNK_CACHE = 'glibc.malloc.tcache_count=0';

/** What a process that may stream needs in its environment beyond this one's, if anything. */
export function allocatorEnvironment(): NodeJS.ProcessEnv | undefined {
  const tunables = process.env.GLIBC_TUNABLES;
  if (process.platform !== 'linux' || tunables?.includes(NO_CHUNK_CACHE)) return undefined;
  return { GLIBC_TUNABLES: tunables ? `${tunables}:${NO_CHUNK_CACHE}` : NO_CHUNK_CACHE };
}
