// Prints a file's syntax tree, for writing queries. Usage: npm run tree -- FILE
import { readFileSync } from 'node:fs';
import { loadGrammar } from '../extension/syntax/grammars';
import { withTree } from '../extension/syntax/tree';

const file = { path: process.argv[2] };
await loadGrammar(file);
console.log(
  withTree(file, readFileSync(file.path, 'utf8'), (root) => root.toString()) ?? `${file.path} has no grammar.`,
);
