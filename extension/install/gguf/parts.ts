// The files of a GGUF model, by their names.

const PART = /-(\d{5})-of-(\d{5})(?=\.gguf$)/i;

export function isGgufName(name: string): boolean {
  return /\.gguf$/i.test(name);
}

/** All the parts of a split model, in order, given any of them. Of another model, the one file. */
export function partsOf(name: string): string[] {
  const total = PART.exec(name)?.[2];
  if (!Number(total)) return [name];
  const part = (index: number): string => `-${String(index + 1).padStart(5, '0')}-of-${total}`;
  return Array.from({ length: Number(total) }, (_, index) => name.replace(PART, part(index)));
}
