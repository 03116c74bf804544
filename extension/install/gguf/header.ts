// A GGUF file's metadata and its list of tensors.
import { fstatSync, readSync } from 'node:fs';
import { GGMLQuantizationType, gguf } from '@huggingface/gguf';
import { InputError, messageOf } from '../../errors';
import { ENCODINGS } from '../checkpoint/encodings';
import { bytesOf, type TensorLocation, withFile } from '../checkpoint/tensor';
import { partsOf } from './parts';

export interface Header {
  /** Integers of any width are numbers. */
  metadata: Record<string, unknown>;
  tensors: TensorLocation[];
}

/** Gives a file's bytes from `start` up to `end`, or fewer where it ends. */
export type ReadRange = (start: number, end: number) => Promise<Uint8Array> | Uint8Array;

function requireWhole(path: string, tensors: readonly TensorLocation[], fileBytes: number): void {
  const names = new Set<string>();
  let end = 0;
  for (const tensor of tensors.toSorted((a, b) => a.offset - b.offset)) {
    const { name, dtype, shape, offset } = tensor;
    const encoding = ENCODINGS.get(dtype);
    if (!encoding)
      throw new InputError(
        `${path}: ${name} is of the type ${dtype}. These are supported: ${[...ENCODINGS.keys()].join(', ')}.`,
      );
    const splitsBlocks = (shape[1] ?? 1) % encoding.values !== 0;
    if (splitsBlocks || offset < end || names.has(name))
      throw new InputError(
        `${path} is damaged: the bytes of ${name} do not fit its shape or its place. Download it again.`,
      );
    names.add(name);
    end = offset + bytesOf(tensor);
    if (end > fileBytes)
      throw new InputError(`${path} is truncated: ${name} ends past the end of the file. Download it again.`);
  }
}

/** Reads the header of one file, and checks that each tensor lies whole inside it. `path` names it. */
export async function parseHeader(path: string, fileBytes: number, read: ReadRange): Promise<Header> {
  let failure: unknown;
  const fetch = async (_: unknown, request?: RequestInit): Promise<Response> => {
    const [start, last] = new Headers(request?.headers).get('range')!.match(/\d+/g)!.map(Number);
    try {
      return new Response(start < fileBytes ? await read(start, last + 1) : null);
    } catch (error) {
      throw (failure = error);
    }
  };
  // The library asks `fetch` for the ranges that it needs, so the address is never used.
  const parsed = await gguf('https://gguf.invalid', { fetch }).catch((error: unknown) => {
    if (error === failure) throw error;
    throw new InputError(`${path} is truncated, damaged or no GGUF file (${messageOf(error)}).`);
  });
  if (!parsed.littleEndian) throw new InputError(`${path} is a big-endian GGUF file, which is not supported.`);
  if (parsed.tensorInfoByteRange[1] > fileBytes)
    throw new InputError(`${path} is truncated in its header. Download it again.`);
  const tensors = parsed.tensorInfos.map(({ name, dtype, shape, offset }) => ({
    path,
    name,
    dtype: GGMLQuantizationType[dtype] ?? `number ${dtype}`,
    shape: shape.map(Number).reverse(),
    offset: Number(parsed.tensorDataOffset + offset),
  }));
  requireWhole(path, tensors, fileBytes);
  const entries = Object.entries(parsed.metadata) as [string, unknown][];
  const metadata = Object.fromEntries(
    entries.map(([key, value]) => [key, typeof value === 'bigint' ? Number(value) : value]),
  );
  return { metadata, tensors };
}

export function readHeader(path: string): Promise<Header> {
  const read: ReadRange = (start, end) => {
    const bytes = new Uint8Array(end - start);
    return bytes.subarray(
      0,
      withFile(path, (file) => readSync(file, bytes, 0, bytes.length, start)),
    );
  };
  const [start, fileBytes] = [
    Buffer.from(read(0, 23) as Uint8Array).toString(),
    withFile(path, (file) => fstatSync(file).size),
  ];
  if (start === 'version https://git-lfs')
    throw new InputError(`${path} is a Git LFS pointer, not the weights. Run "git lfs pull" in its folder.`);
  if (!start.startsWith('GGUF'))
    throw new InputError(
      `${path} is not a GGUF file. Name a GGUF file, or a folder with config.json, tokenizer.json and safetensors weights.`,
    );
  return parseHeader(path, fileBytes, read);
}

/** The first part's metadata, with the tensors of all parts. */
export async function joinParts(path: string, headerOf: (part: string) => Promise<Header>): Promise<Header> {
  const parts = partsOf(path);
  const headers: Header[] = [];
  for (const [index, part] of parts.entries()) {
    const { metadata } = (headers[index] = await headerOf(part));
    const [number, count] = [Number(metadata['split.no'] ?? 0), Number(metadata['split.count']) || 1];
    if (number !== index || count !== parts.length)
      throw new InputError(
        `${part} is part ${number + 1} of ${count}, which its name does not say. Keep the names that the parts came with.`,
      );
  }
  return { metadata: headers[0].metadata, tensors: headers.flatMap(({ tensors }) => tensors) };
}
