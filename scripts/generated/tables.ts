// The manual's tables that come from the source.
import { flagsOf } from '../../extension/cli/setting-flags';
import { LISTED_DRAFTERS } from '../../extension/protocol/drafters';
import { SETTING_LIST } from '../../extension/protocol/settings';
import { jsonSchemaOf } from './contributes';

function table(heading: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [line(heading), `|${'---|'.repeat(heading.length)}`, ...rows.map(line)].join('\n');
}

function asCode(value: unknown): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return ['', '[]', 'null'].includes(text) ? 'none' : `\`${text}\``;
}

export function settingsTable(): string {
  const rows = SETTING_LIST.map(([key, setting]) => {
    const { flag, description, manual } = setting;
    const flags = flagsOf(key, setting).map(({ long }) => asCode(long));
    return [
      asCode(key),
      asCode(jsonSchemaOf(setting).default),
      flags.join(', ') + (flag?.default === undefined ? '' : ` (default ${flag.default})`),
      description + (manual ? ` [More](${manual})` : ''),
    ];
  });
  return table(['setting', 'default', 'flag', 'what it does'], rows);
}

export function draftersTable(): string {
  const rows = LISTED_DRAFTERS.map(({ name, summary, needs = 'nothing', notInAuto, loads }) => [
    asCode(name),
    summary,
    needs,
    notInAuto ? `never: ${notInAuto}` : loads ? 'where it has what it needs' : 'always',
  ]);
  return table(['drafter', 'what it does', 'needs', 'in `auto`'], rows);
}
