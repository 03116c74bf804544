// A download that reserves the whole file first, and is then broken off, leaves zeros where the weights belong.
import { InputError } from '../../errors';
import { readExactly } from '../../store/files';
import type { Checkpoint } from './checkpoint';
import { bytesOf, type TensorLocation, withFile } from './tensor';

/**
 * So many zeros end no trained tensor. A matrix may have some dead rows, but hardly at the very end of a file, and a
 * vocabulary may be padded with rows of zeros.
 */
const MOST_ZEROS = { atFileEnd: 256, inMatrix: 64 * 1024, inVocabulary: 8 * 2 ** 20 };

function endsInZeros(tensor: TensorLocation, count: number): boolean {
  const end = Buffer.alloc(Math.min(count, bytesOf(tensor)));
  withFile(tensor.path, (file) => readExactly(file, end, tensor.offset + bytesOf(tensor) - end.length));
  return end.equals(Buffer.alloc(end.length));
}

/** Biases are not looked at, since those may well be zero. */
export function requireFinished({ embedding, head, finalNorm, layers }: Checkpoint): void {
  const vocabularies = head ? [embedding, head] : [embedding];
  const tensors = layers
    .flatMap(({ attentionNorm, mlpNorm, projections }) => [
      attentionNorm,
      mlpNorm,
      ...Object.values(projections).map(({ weight }) => weight),
    ])
    .concat(finalNorm, vocabularies);
  const lastIn = new Map(tensors.toSorted((a, b) => a.offset - b.offset).map((tensor) => [tensor.path, tensor]));
  for (const tensor of tensors) {
    const usual = lastIn.get(tensor.path) === tensor ? MOST_ZEROS.atFileEnd : MOST_ZEROS.inMatrix;
    const padding = Math.min(MOST_ZEROS.inVocabulary, Math.ceil(bytesOf(tensor) / 4));
    if (endsInZeros(tensor, vocabularies.includes(tensor) ? padding : usual))
      throw new InputError(
        `${tensor.path} is damaged: ${tensor.name} ends in zeros, as an unfinished download leaves it. Download it again.`,
      );
  }
}
