// Prints definitions with their uses, as Pyright's language server finds them. scripts/renames.ts describes the output.
// Usage: node scripts/rename-oracles/pyright.mjs FOLDER COUNT PYRIGHT_LANGSERVER
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node.js';

/** The protocol's kinds of symbol for a method and a function. */
const FUNCTIONS = [6, 12];

const [folder, count] = [resolve(process.argv[2]), Number(process.argv[3])];
const paths = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith('.py'))
  .map((name) => join(folder, name));
const server = spawn(process.argv[4], ['--stdio']);
const connection = createMessageConnection(server.stdout, server.stdin);
connection.listen();
await connection.sendRequest('initialize', {
  processId: process.pid,
  workspaceFolders: [{ uri: pathToFileURL(folder).href, name: 'project' }],
  capabilities: { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } },
});
await connection.sendNotification('initialized', {});

const definitions = [];
for (const path of paths) {
  const textDocument = {
    uri: pathToFileURL(path).href,
    languageId: 'python',
    version: 1,
    text: readFileSync(path, 'utf8'),
  };
  await connection.sendNotification('textDocument/didOpen', { textDocument });
  const add = ({ name, kind, selectionRange, children = [] }, isLocal) => {
    if (!/^__|^(self|cls)$/.test(name)) definitions.push({ path, name, isLocal, position: selectionRange.start });
    for (const child of children) add(child, FUNCTIONS.includes(kind));
  };
  for (const symbol of await connection.sendRequest('textDocument/documentSymbol', { textDocument }))
    add(symbol, false);
}

const lotOf = ({ path, position }) =>
  createHash('sha1')
    .update(path.slice(folder.length) + JSON.stringify(position))
    .digest('hex');
const placeOf = (path, { line, character }) => [path, line, character];
async function usesOf({ path, position }) {
  const asked = { textDocument: { uri: pathToFileURL(path).href }, position, context: { includeDeclaration: true } };
  const found = await connection.sendRequest('textDocument/references', asked);
  return (found ?? []).map(({ uri, range }) => placeOf(fileURLToPath(uri), range.start));
}

console.log(JSON.stringify(paths));
for (const { path, name, isLocal, position } of definitions
  .sort((a, b) => lotOf(a).localeCompare(lotOf(b)))
  .slice(0, count)) {
  const textDocument = { uri: pathToFileURL(path).href };
  const uses = await usesOf({ path, position });
  // From an override Pyright finds the member that it overrides, but not the other way round.
  for (const other of isLocal ? [] : definitions.filter((namesake) => namesake.name === name && !namesake.isLocal)) {
    const linked = await usesOf(other);
    if (linked.some((place) => String(place) === String(placeOf(path, position)))) uses.push(...linked);
  }
  // For a variable that is assigned several times, the symbol is at the last assignment.
  const [first] = (await connection.sendRequest('textDocument/definition', { textDocument, position })) ?? [];
  const definition = placeOf(path, first?.uri === textDocument.uri ? first.range.start : position);
  console.log(JSON.stringify({ name, isLocal, definition, uses }));
}
server.kill();
