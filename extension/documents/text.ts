export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

const GENERATED_NAME =
  /[.-]min\.(js|css)$|\.(map|lock|snap|svg|ipynb|log)$|[-.]lock\.(json|yaml)$|^go\.sum$|\.pb\.(go|cc|h)$|_pb2\.pyi?$/;
const BINARY_NAME =
  /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|xz|jar|class|pyc|so|dll|dylib|exe|o|a|wasm|bin|woff2?|ttf|mp[34])$/i;
const GENERATED_MARK = /@generated|code generated .* do not edit|auto-?generated|automatically generated/i;
/** Hand-written code has shorter lines than this on average. */
const MINIFIED_LINE_LENGTH = 300;

export function hasSourceName(name: string): boolean {
  return !GENERATED_NAME.test(name) && !BINARY_NAME.test(name);
}

/** Whether a person wrote the text, as far as can be told. */
export function looksHandWritten(text: string): boolean {
  const start = text.slice(0, 8192);
  if (/\0/.test(start) || GENERATED_MARK.test(start.slice(0, 500))) return false;
  return start.length / start.split('\n').length < MINIFIED_LINE_LENGTH;
}

/** The keys that type a text in an editor, which indents each new line by itself. */
export function keystrokesFor(text: string): number {
  return [...text.replace(/\r?\n[ \t]*/g, '\n')].length;
}
