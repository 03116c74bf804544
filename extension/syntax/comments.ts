import type { Named } from './language';
import { languageOf } from './languages/list';

const LINE_MARKS = ['//', '#', '--', ';', '%'];

/** One line of text as a comment of the file's language. In a language without comments it stays as it is. */
export function commentOf(text: string, file: Named): string {
  const { lineComment, blockComments = [] } = languageOf(file).lexicon;
  const mark = LINE_MARKS.find((candidate) => lineComment?.exec(`${candidate} ${text}`)?.index === 0);
  if (mark) return `${mark} ${text}`;
  return blockComments.length > 0 ? `${blockComments[0][0]} ${text} ${blockComments[0][1]}` : text;
}
