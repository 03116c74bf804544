import { THIS_RELEASE } from './release';
import type { ReplayReport } from './replay-report';
import { percent, type SpeedReport } from './report';
import { ALL, PLAIN } from './speed';

const WIDTH = 640;
const LABELS = 170;
const ROW = 22;
const TOP = 52;

function escapeXml(text: string): string {
  return text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

interface Bar {
  label: string;
  value: number;
  figure: string;
  isLeading: boolean;
  range?: { low: number; high: number };
}

/** Bars in SVG, with a dashed line at the `mark`. */
function barChart(title: string, bars: readonly Bar[], mark?: { value: number; label: string }): string {
  const endOf = ({ value, range }: Bar): number => Math.max(value, range?.high ?? 0, mark?.value ?? 0);
  const scale = (WIDTH - LABELS - 60) / (Math.max(...bars.map(endOf), 0) || 1);
  const xOf = (value: number): number => LABELS + Math.round(Math.max(0, value) * scale);
  const height = TOP + bars.length * ROW + 12;
  const rows = bars.map((bar, index) => {
    const { label, value, figure, isLeading, range } = bar;
    const y = TOP + index * ROW;
    return [
      `<text x="${LABELS - 8}" y="${y + 13}" text-anchor="end">${escapeXml(label)}</text>`,
      `<rect x="${LABELS}" y="${y}" width="${xOf(value) - LABELS}" height="${ROW - 5}" fill="${isLeading ? '#1f6feb' : '#9db7dd'}"/>`,
      range ? `<path d="M${xOf(range.low)} ${y + 8}H${xOf(range.high)}" stroke="#1f2328"/>` : '',
      `<text x="${xOf(endOf(bar)) + 6}" y="${y + 13}">${figure}</text>`,
    ].join('');
  });
  const marked = mark && [
    `<path d="M${xOf(mark.value)} ${TOP - 6}V${height - 10}" stroke="#1f2328" stroke-dasharray="3 3"/>`,
    `<text x="${xOf(mark.value)}" y="${TOP - 10}" text-anchor="middle">${mark.label}</text>`,
  ];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328" role="img">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="12" y="22" font-weight="bold">${escapeXml(title)}</text>`,
    ...rows,
    ...(marked ?? []),
    '</svg>\n',
  ].join('\n');
}

export function speedChart({ model, rows }: SpeedReport): string {
  const bars = rows
    .filter(({ mode }) => mode !== PLAIN)
    .map(({ workload, mode, speedUp }) => ({
      label: `${workload}: ${mode}`,
      value: speedUp,
      figure: `${speedUp.toFixed(2)}x`,
      isLeading: mode === ALL,
    }));
  return barChart(`Speed against plain decoding: ${model}`, bars, { value: 1, label: 'plain' });
}

export function replayChart({ model, rows }: ReplayReport): string {
  const bars = rows.map(({ language, release, saved }) => ({
    label: `${language}: ${release}`,
    value: saved.value,
    figure: percent(saved.value, 1),
    isLeading: release === THIS_RELEASE,
    range: saved,
  }));
  return barChart(`Keystrokes saved, with 95% intervals: ${model}`, bars);
}
