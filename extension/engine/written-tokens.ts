// A generation's tokens as text.
import type { TraceToken, WrittenToken } from '../completion/generator';
import type { Tokenizer } from '../model/tokenizer';
import type { GenerationResult } from '../speculation/request';

type Passes = Pick<GenerationResult, 'output' | 'passes'>;

/** Gives the text of each piece of bytes in turn. A character that spans pieces belongs to the last of them. */
function pieceDecoder(): (bytes: string) => string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return (bytes) => decoder.decode(Buffer.from(bytes, 'latin1'), { stream: true });
}

/** The output's first `healedBytes` repeat the prompt, and are no part of its text. */
export function writtenTokens({ output, passes }: Passes, tokenizer: Tokenizer, healedBytes: number): WrittenToken[] {
  const probabilities = passes.flatMap((pass) => pass.probabilities);
  const decode = pieceDecoder();
  let [owedBytes, length] = [healedBytes, 0];
  return output.map((id, index) => {
    const bytes = tokenizer.bytesOf([id]);
    const [text, offset] = [decode(bytes.slice(Math.max(0, owedBytes))), length];
    owedBytes -= bytes.length;
    length += text.length;
    return { id, text, offset, probability: probabilities[index] };
  });
}

export function traceOf({ passes }: Passes, tokenizer: Tokenizer): TraceToken[][] {
  const decode = pieceDecoder();
  return passes.map(({ drafts, own, probabilities }) => {
    const written = [
      ...drafts.filter((draft) => draft.accepted),
      ...(own === undefined ? [] : [{ token: own, drafter: undefined, depth: undefined }]),
    ];
    return [
      ...written.map(({ token, drafter, depth }, index) => ({
        text: decode(tokenizer.bytesOf([token])),
        drafter,
        depth,
        probability: probabilities[index],
      })),
      ...drafts
        .filter((draft) => !draft.accepted)
        .map(({ token, drafter, depth }) => ({
          text: Buffer.from(tokenizer.bytesOf([token]), 'latin1').toString(),
          drafter,
          depth,
        })),
    ];
  });
}
