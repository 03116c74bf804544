// Prints definitions with their uses, as TypeScript's language service renames them. scripts/renames.ts describes the output.
// Usage: node scripts/rename-oracles/typescript.mjs FOLDER COUNT
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import ts from 'typescript';

const [folder, count] = [resolve(process.argv[2]), Number(process.argv[3])];
const paths = ts.sys.readDirectory(folder, ['.ts', '.tsx'], ['**/node_modules']);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => paths,
  getScriptVersion: () => '1',
  getScriptSnapshot: (path) => ts.ScriptSnapshot.fromString(ts.sys.readFile(path) ?? ''),
  getCompilationSettings: () => ({ strict: true, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve }),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});

const DECLARATION =
  /^(Parameter|TypeParameter|BindingElement|EnumMember|(Variable|Function|Class|Interface|TypeAlias|Enum|Property|Method)Declaration|(Property|Method)Signature)$/;
/** By path and offset. Names in comments are not here. */
const places = new Map();
const definitions = [];
for (const path of paths) {
  const file = service.getProgram().getSourceFile(path);
  const visit = (node, parent, isInFunction) => {
    if (ts.isIdentifier(node) || ts.isPrivateIdentifier(node)) {
      const start = node.getStart(file);
      const { line, character } = file.getLineAndCharacterOfPosition(start);
      places.set(`${path} ${start}`, [path, line, character]);
      const kind = ts.SyntaxKind[parent.kind];
      const isLocal = /Parameter/.test(kind) || (isInFunction && !/Property|Method/.test(kind));
      if (
        parent.name === node &&
        node.text !== 'this' &&
        DECLARATION.test(kind) &&
        !ts.isObjectLiteralExpression(parent.parent)
      )
        definitions.push({ path, start, name: node.text, isLocal });
    }
    ts.forEachChild(node, (child) => visit(child, node, isInFunction || (parent && ts.isFunctionLike(parent))));
  };
  service.getProgram().getTypeChecker();
  visit(file);
}

const lotOf = ({ path, start }) =>
  createHash('sha1')
    .update(`${path.slice(folder.length)} ${start}`)
    .digest('hex');
console.log(JSON.stringify(paths));
for (const { path, start, name, isLocal } of definitions
  .sort((a, b) => lotOf(a).localeCompare(lotOf(b)))
  .slice(0, count)) {
  // A local name keeps its key in a shorthand. Any other is followed through exports.
  const found =
    service.findRenameLocations(path, start, false, false, { providePrefixAndSuffixTextForRename: isLocal }) ?? [];
  const uses = found.map(({ fileName, textSpan }) => places.get(`${fileName} ${textSpan.start}`)).filter(Boolean);
  console.log(JSON.stringify({ name, isLocal, definition: places.get(`${path} ${start}`), uses }));
}
