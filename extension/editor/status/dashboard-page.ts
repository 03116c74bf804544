import { acceptanceText, type Entry, type HistoryStats, RECENT, statsOf, type Totals } from '../../client/history';
import { listedDrafter } from '../../protocol/drafters';
import type { TraceToken, TypedOutcome } from '../../protocol/messages';
import { DRAFTS_EXPLAINED, periodOf } from './wording';

export interface DashboardData extends Totals {
  /** The last text that the model wrote, and whether that was for an earlier request than the one explained. */
  written?: Pick<TypedOutcome, 'trace' | 'stats'>;
  isWrittenEarlier?: boolean;
  explanation: string;
}

const CHART = { width: 300, height: 70, points: 40 };

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function tile(value: string, name: string, meaning: string): string {
  return `<div class="tile"><dt>${name}</dt><dd><b>${value}</b>${meaning}</dd></div>`;
}

function chart(
  title: string,
  unit: string,
  entries: readonly Entry[],
  valueOf: (stats: HistoryStats) => number,
): string {
  const size = Math.ceil(entries.length / CHART.points);
  const values = Array.from({ length: Math.ceil(entries.length / size) }, (_, i) =>
    valueOf(statsOf(entries.slice(i * size, (i + 1) * size))),
  );
  const top = Math.ceil(Math.max(1, ...values));
  const points = (values.length === 1 ? [...values, ...values] : values).map(
    (value, i, all) =>
      `${((i * CHART.width) / (all.length - 1)).toFixed(1)},${(2 + (CHART.height - 4) * (1 - value / top)).toFixed(1)}`,
  );
  const label = `${title}, from ${Math.round(values[0])} to ${Math.round(values.at(-1)!)}${unit}`;
  return `<figure><figcaption>${title} <small>0 to ${top}${unit}</small></figcaption>
    <svg viewBox="0 0 ${CHART.width} ${CHART.height}" role="img" aria-label="${label}"><polyline points="${points.join(' ')}"/></svg></figure>`;
}

/** A class of dashboard.css. A server's drafts have no descriptor, and come from a draft model as a rule. */
function colourOf(drafter: string | undefined): string {
  return drafter === undefined ? 'own' : (listedDrafter(drafter)?.colour ?? 'purple');
}

function tokenHtml({ text, drafter, probability }: TraceToken): string {
  const isRefused = probability === undefined;
  const title = drafter
    ? `drafted by ${drafter}, ${isRefused ? 'refused' : 'accepted'}`
    : 'written by the model itself';
  const tag = isRefused ? 'del' : 'span';
  return `<${tag} class="token ${colourOf(drafter)}" title="${escapeHtml(title)}">${escapeHtml(text.replaceAll('\n', '↵'))}</${tag}>`;
}

function traceHtml({ trace, stats }: DashboardData['written'] = {}, isEarlier = false): string {
  if (!trace?.length) return '';
  const others = (stats?.passes ?? 0) - trace.length;
  const lead = isEarlier ? 'This is the last text that the model wrote, before that. ' : '';
  const tries =
    others > 0
      ? ` These are ${trace.length} of its ${stats!.passes} passes. The rest went into another try, which was dropped.`
      : '';
  return `<p>${lead}One row for each pass of the model.${tries} Struck tokens were drafted and refused; plain ones are the model's own.</p>
    <ol class="trace">${trace.map((pass) => `<li><code>${pass.map(tokenHtml).join('') || '<i>end</i>'}</code></li>`).join('')}</ol>`;
}

/** The dashboard's content. Code appears in it only as escaped text. */
export function dashboardBody({
  entries,
  shown,
  taken,
  editsShown,
  editsTaken,
  characters,
  written,
  isWrittenEarlier,
  explanation,
}: DashboardData): string {
  const ofEdits = editsShown > 0 ? ` You accepted ${editsTaken} of ${editsShown} next edits.` : '';
  if (entries.length === 0) return `<p>No stats yet. They appear with the first suggestion.${ofEdits}</p>`;
  const stats = statsOf(entries);
  const drafters = Object.entries(stats.byDrafter).map(
    ([name, counts]) => `<tr><th scope="row"><span class="token ${colourOf(name)}">${escapeHtml(name)}</span></th>
      <td>${acceptanceText(counts)} <small>(${counts.accepted}&nbsp;of&nbsp;${counts.drafted})</small></td><td>${acceptanceText({ accepted: counts.accepted, drafted: stats.accepted })}</td></tr>`,
  );
  return `<dl class="tiles">
      ${tile(characters.toLocaleString('en'), 'Characters that Tab has written', 'in suggestions and next edits')}
      ${tile(acceptanceText({ accepted: taken, drafted: Math.max(shown, taken) }), 'Suggestions you accepted', `${taken} of an estimated ${shown} shown`)}
      ${tile(acceptanceText({ accepted: editsTaken, drafted: editsShown }), 'Next edits you accepted', `${editsTaken} of ${editsShown} shown`)}
    </dl>
    <p>${DRAFTS_EXPLAINED} These stats cover ${periodOf(stats)}. The status bar covers up to the last ${RECENT}.</p>
    <dl class="tiles">
      ${tile(acceptanceText(stats), 'Draft tokens the model accepted', `${stats.accepted} of ${stats.drafted}`)}
      ${tile(stats.tokensPerPass ? stats.tokensPerPass.toFixed(2) : '–', 'Tokens a pass', '1 without drafts')}
      ${tile(`${Math.round(stats.medianLatencyMs)} ms`, 'Median wait', 'where the model had to write')}
    </dl>
    <h2>Over time</h2><div class="charts">
      ${chart('Draft tokens accepted', '%', entries, ({ accepted, drafted }) => (100 * accepted) / drafted || 0)}
      ${chart('Speed', ' tokens/s', entries, ({ tokensPerSecond }) => tokensPerSecond)}
      ${chart('Wait', ' ms', entries, ({ medianLatencyMs }) => medianLatencyMs)}
    </div>
    <h2>Drafters</h2>
    <table><thead><tr><th>Drafter</th><th>Accepted</th><th>Share of all</th></tr></thead>
    <tbody>${drafters.join('')}</tbody></table>
    <h2>Last suggestion</h2><p>${escapeHtml(explanation)}</p>${traceHtml(written, isWrittenEarlier)}`;
}
