import { dirname, join } from 'node:path';
import { javascript } from '../modules/javascript';
import { addedToList, escaped, type ImportStyle, pathFrom } from './import-style';

const START = /^(import\b|(const|let|var) .*\brequire\()/;

function relativeModule(target: string, importer: string): string {
  const path = pathFrom(importer, target);
  return path.startsWith('.') ? path : `./${path}`;
}

export const javascriptImports: ImportStyle = {
  start: START,
  bindingFrom(donor, name, importer) {
    const found = javascript.bindingsIn(donor.text).find(({ local }) => local === name);
    // What `require` gives whole is the default export to an `import`.
    const binding =
      found && !found.name && donor.text.includes(`${name} = require(`) ? { ...found, name: 'default' } : found;
    if (binding?.module.startsWith('.'))
      return { ...binding, module: relativeModule(join(dirname(donor.path), binding.module), importer.path) };
    const exported = `^export (async )?(function|class|const|interface|type|enum) ${escaped(name)}\\b`;
    if (binding || !new RegExp(exported, 'm').test(donor.text)) return binding;
    const ending = /\bfrom ['"]\..*\.js['"]/.test(importer.text) ? '.js' : '';
    return { module: relativeModule(donor.path.replace(/\.\w+$/, ''), importer.path) + ending, name, local: name };
  },
  statementOf({ module, name, local }, { path, text }) {
    const like =
      text.split('\n').find((line) => (START.test(line) || line.startsWith('} from ')) && /['"]/.test(line)) ?? "'';";
    const [quote, end] = [like.includes('"') ? '"' : "'", like.endsWith(';') ? ';' : ''];
    const isRequired =
      like.includes('require(') ||
      (!/^(import|export)\b/m.test(text) && /\.cjs$|\bmodule\.exports\b/m.test(`${path}\n${text}`));
    const listed = name === local ? `{ ${local} }` : `{ ${name}${isRequired ? ':' : ' as'} ${local} }`;
    const taken = name && name !== 'default' ? listed : name || isRequired ? local : `* as ${local}`;
    const source = quote + module + quote;
    return isRequired ? `const ${taken} = require(${source})${end}` : `import ${taken} from ${source}${end}`;
  },
  inList({ module, name, local }, lines) {
    const opensList = (text: string, at: number): boolean =>
      /^import (\w+, )?\{/.test(text) &&
      /['"](.*)['"]/.exec(lines.slice(at).find((line) => line.includes('}')) ?? '')?.[1] === module;
    const first = lines.findIndex(opensList);
    return first >= 0 && name === local ? addedToList(name, lines, first) : undefined;
  },
};
