export interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** Arrays that are used again and again. New ones would each be paged in, and would keep the garbage collector busy. */
export class Scratch {
  private readonly buffers = new Map<string, ArrayBuffer>();

  /** The array shares its memory with the last array of that name, and starts with whatever that held. */
  array<T>(name: string, Type: ArrayType<T>, length: number): T {
    const bytes = length * Type.BYTES_PER_ELEMENT;
    if ((this.buffers.get(name)?.byteLength ?? -1) < bytes) this.buffers.set(name, new ArrayBuffer(bytes));
    return new Type(this.buffers.get(name)!, 0, length);
  }
}
