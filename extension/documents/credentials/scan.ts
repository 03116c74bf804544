import { credentialsIn, REACH } from './redaction';
import { joined, type Span } from './span';

const BLOCK = 32 * 1024;

/** A document's credentials. Each block is searched again only when the text in or around it has changed. */
export class CredentialScan {
  private blocks = new Map<number, { text: string; spans: Span[] }>();

  /** The credentials that reach into the part from `start` to `end`, and perhaps some beside it. */
  within(text: string, start: number, end: number): Span[] {
    const known = this.blocks;
    this.blocks = new Map();
    for (let at = start - (start % BLOCK); at < end; at += BLOCK) {
      const around = text.slice(Math.max(0, at - REACH), at + BLOCK + REACH);
      const block = known.get(at);
      // The copy keeps no version of the whole text in memory.
      this.blocks.set(
        at,
        block?.text === around ? block : { text: structuredClone(around), spans: credentialsIn(text, at, at + BLOCK) },
      );
    }
    return joined([...this.blocks.values()].flatMap(({ spans }) => spans));
  }
}
