import { go } from '../modules/go';
import type { Binding } from '../modules/module-system';
import type { ImportStyle } from './import-style';

function specOf({ module, local }: Binding): string {
  return `${module.replace(/\/v\d+$/, '').endsWith(local) ? '' : `${local} `}"${module}"`;
}

export const goImports: ImportStyle = {
  start: /^import\b/,
  header: /^package /,
  standard:
    'bufio bytes context encoding/json errors fmt io log math net/http os path/filepath regexp slices sort strconv strings sync time'.split(
      ' ',
    ),
  bindingFrom: ({ text }, name) => go.bindingsIn(text).find(({ local }) => local === name),
  statementOf: (binding) => `import ${specOf(binding)}`,
  inList(binding, lines) {
    const first = lines.indexOf('import (');
    // In its sorted place in the first group, where gofmt would move it.
    const isAfter = (text: string, at: number): boolean =>
      at > first && (/"(.*)"/.exec(text)?.[1] ?? '~') > binding.module;
    return first < 0 ? undefined : { line: lines.findIndex(isAfter), oldLines: [], newLines: [`\t${specOf(binding)}`] };
  },
};
