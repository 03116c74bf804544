import type { SpeedReport } from './report';
import { ALL, PLAIN } from './speed';

const WIDTH = 640;
const LABELS = 170;
const ROW = 22;
const TOP = 52;

function escapeXml(text: string): string {
  return text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Speed-ups as bars, in SVG, with a line where plain decoding is. */
export function speedChart({ model, rows }: SpeedReport): string {
  const shown = rows.filter((row) => row.mode !== PLAIN);
  const scale = (WIDTH - LABELS - 60) / Math.max(1, ...shown.map((row) => row.speedUp));
  const height = TOP + shown.length * ROW + 12;
  const bars = shown.map(({ workload, mode, speedUp }, index) => {
    const y = TOP + index * ROW;
    const length = Math.round(speedUp * scale);
    return [
      `<text x="${LABELS - 8}" y="${y + 13}" text-anchor="end">${workload}: ${mode}</text>`,
      `<rect x="${LABELS}" y="${y}" width="${length}" height="${ROW - 5}" fill="${mode === ALL ? '#1f6feb' : '#9db7dd'}"/>`,
      `<text x="${LABELS + Math.max(length, Math.round(scale)) + 6}" y="${y + 13}">${speedUp.toFixed(2)}x</text>`,
    ].join('');
  });
  const plainX = LABELS + Math.round(scale);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1f2328" role="img">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="12" y="22" font-weight="bold">Speed against plain decoding: ${escapeXml(model)}</text>`,
    ...bars,
    `<path d="M${plainX} ${TOP - 6}V${height - 10}" stroke="#1f2328" stroke-dasharray="3 3"/>`,
    `<text x="${plainX}" y="${TOP - 10}" text-anchor="middle">plain</text>`,
    '</svg>\n',
  ].join('\n');
}
