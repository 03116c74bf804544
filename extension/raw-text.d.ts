/** A file's text, bundled by the build and by Vitest. */
declare module '*?raw' {
  const text: string;
  export default text;
}
