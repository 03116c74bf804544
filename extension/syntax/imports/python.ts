import { dirname, join } from 'node:path';
import { python } from '../modules/python';
import { addedToList, type ImportStyle, pathFrom } from './import-style';

function relativeModule(target: string, importer: string): string {
  return `.${pathFrom(importer, target).replaceAll('../', '.').replaceAll('/', '.')}`;
}

export const pythonImports: ImportStyle = {
  start: /^(import|from \S+ import)\b/,
  standard:
    'argparse asyncio collections contextlib csv dataclasses datetime functools glob hashlib io itertools json logging math os pathlib random re shutil subprocess sys tempfile threading time typing uuid'.split(
      ' ',
    ),
  bindingFrom(donor, name, importer) {
    const binding = python.bindingsIn(donor.text).find(({ local }) => local === name);
    const [, ups, rest] = /^\.(\.*)(.*)/.exec(binding?.module ?? '') ?? [];
    if (binding && rest !== undefined) {
      const target = join(dirname(donor.path), '../'.repeat(ups.length), ...rest.split('.'));
      return { ...binding, module: relativeModule(target, importer.path) };
    }
    if (binding || !new RegExp(`^(def|class) ${name}\\b`, 'm').test(donor.text)) return binding;
    const module = relativeModule(donor.path.replace(/([\\/]__init__)?\.\w+$/, ''), importer.path);
    const isScript = /^\.\w/.test(module) && !/^from \./m.test(importer.text);
    return { module: isScript ? module.slice(1) : module, name, local: name };
  },
  statementOf({ module, name, local }) {
    const alias = (name ?? module) === local ? '' : ` as ${local}`;
    return name ? `from ${module} import ${name}${alias}` : `import ${module}${alias}`;
  },
  inList({ module, name, local }, lines) {
    const first = lines.findIndex((text) => text.startsWith(`from ${module} import `) && /\(|^[^#]*\w$/.test(text));
    return first >= 0 && name === local ? addedToList(name, lines, first) : undefined;
  },
};
