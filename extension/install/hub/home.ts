// What Hugging Face's own tools keep on this machine.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

function hubHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
}

/** Their downloads. */
export function sharedCache(): string {
  return process.env.HF_HUB_CACHE || join(hubHome(), 'hub');
}

/** `HF_TOKEN`, or else the one that `hf auth login` has stored. */
export function hubToken(): string | undefined {
  const path = process.env.HF_TOKEN_PATH || join(hubHome(), 'token');
  try {
    return process.env.HF_TOKEN?.trim() || readFileSync(path, 'utf8').trim();
  } catch {
    return undefined; // public models need none
  }
}
