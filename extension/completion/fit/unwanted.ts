import { holdsCredential, isRedacted } from '../../documents/credentials/redaction';
import type { Cursor } from '../cursor';
import type { Insertion } from './closers';

/** What the makers of training data put in the place of keys and of people's details. */
const PLACEHOLDER = /<(?:KEY|PASSWORD|EMAIL|NAME|IP_ADDRESS|IP-ADDRESS|USERNAME)>/g;

/** Why the insertion's text is never to be shown, if it is not. */
export function unwantedIn(cursor: Cursor, { text, replaced }: Insertion): string | undefined {
  const { above, below, lineBefore, lineAfter } = cursor;
  const before = [...above.slice(-2), lineBefore].join('\n');
  if (isRedacted(lineAfter.slice(0, replaced)) || holdsCredential(before, text, lineAfter.slice(replaced)))
    return 'it holds what looks like a credential';
  const isOwn = (spelling: string): boolean =>
    [...above, lineBefore, lineAfter, ...below].some((line) => line.includes(spelling));
  const isForeign = [...(lineBefore.slice(-12) + text).matchAll(PLACEHOLDER)].some(([spelling]) => !isOwn(spelling));
  return isForeign ? "it holds a placeholder from the model's training data" : undefined;
}
