const BLOCK_COMMENT = /(?<![\w*'"./])\/\*[\s*][^]{0,4000}?\*\//g;
const REGULAR_EXPRESSION =
  /(?<=(?:[(,=:!&|?]|return)\s?)\/(?![/*>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,100}\]|[^/\\\n[]){1,200}\//g;
/** Of a lifetime or a label. */
const LONE_QUOTE = /'(?=[A-Za-z_]\w*(?!['\w]))/g;

/** The text with underscores for what holds brackets or quotes that pair with nothing. `extension` names its language. */
export function withoutLookalikes(text: string, extension: string): string {
  const patterns = [
    BLOCK_COMMENT,
    ...(/^[cm]?[jt]sx?$/.test(extension) ? [REGULAR_EXPRESSION] : []),
    ...(extension === 'rs' ? [LONE_QUOTE] : []),
  ];
  return patterns.reduce((left, pattern) => left.replace(pattern, (found) => found.replace(/./g, '_')), text);
}
