import { lot } from './cases';
import { OTHER_RELEASE, THIS_RELEASE } from './release';
import { percent, quantile, sum } from './report';
import type { Tally } from './typist';

export const ALL_LANGUAGES = 'all';
const RESAMPLES = 400;

/** One passage, as each release fared with it. */
export interface Sample {
  language: string;
  tallies: Record<string, Tally>;
}

/** With the range that holds 95% of the values when the passages are drawn again at random. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

const FIGURES = {
  saved: (tallies: Tally[]) => 1 - ratioOf(tallies, 'keys', 'plainKeys'),
  right: (tallies: Tally[]) => ratioOf(tallies, 'right', 'shown'),
  wrongALine: (tallies: Tally[]) => ratioOf(tallies, 'wrongCharacters', 'lines'),
  charactersATab: (tallies: Tally[]) => ratioOf(tallies, 'rightCharacters', 'right'),
  medianMs: (tallies: Tally[]) => waitAt(tallies, 0.5),
  slowMs: (tallies: Tally[]) => waitAt(tallies, 0.95),
};
type Figures = Record<keyof typeof FIGURES, Estimate>;

export interface ReplayRow extends Figures, Pick<Tally, 'lines' | 'shown' | 'editsShown' | 'editsRight'> {
  language: string;
  release: string;
}

export interface ReplayReport {
  model: string;
  rows: ReplayRow[];
  /** This release's figures over the other's, in all languages. */
  ratios?: Figures;
}

type Count = Exclude<keyof Tally, 'waitsMs'>;

function totalOf(tallies: readonly Tally[], count: Count): number {
  return sum(tallies, (tally) => tally[count]);
}

function ratioOf(tallies: readonly Tally[], part: Count, whole: Count): number {
  return totalOf(tallies, part) / (totalOf(tallies, whole) || 1);
}

function waitAt(tallies: readonly Tally[], share: number): number {
  return quantile(
    tallies.flatMap(({ waitsMs }) => waitsMs),
    share,
  );
}

function talliesOf(samples: readonly Sample[], release: string): Tally[] {
  return samples.map(({ tallies }) => tallies[release]);
}

/** Each figure as `measure` takes it from some samples, with a bootstrap interval. */
function estimates(
  samples: readonly Sample[],
  measure: (figure: (tallies: Tally[]) => number, drawn: readonly Sample[]) => number,
): Figures {
  const draws = Array.from({ length: RESAMPLES }, (_, draw) =>
    samples.map((__, index) => samples[Math.floor(lot(`${draw} ${index}`) * samples.length)]),
  );
  const entries = Object.entries(FIGURES).map(([name, figure]) => {
    const values = draws.map((drawn) => measure(figure, drawn));
    return [name, { value: measure(figure, samples), low: quantile(values, 0.025), high: quantile(values, 0.975) }];
  });
  return Object.fromEntries(entries) as Figures;
}

export function replayReport(model: string, samples: readonly Sample[]): ReplayReport {
  const releases = Object.keys(samples[0].tallies);
  const languages = [...new Set(samples.map(({ language }) => language))].sort();
  const rows = [ALL_LANGUAGES, ...(languages.length > 1 ? languages : [])].flatMap((language) => {
    const some = samples.filter((sample) => [sample.language, ALL_LANGUAGES].includes(language));
    return releases.map((release) => {
      const [lines, shown, editsShown, editsRight] = (['lines', 'shown', 'editsShown', 'editsRight'] as const).map(
        (count) => totalOf(talliesOf(some, release), count),
      );
      const figures = estimates(some, (figure, drawn) => figure(talliesOf(drawn, release)));
      return { language, release, lines, shown, editsShown, editsRight, ...figures };
    });
  });
  const ratios = releases.includes(OTHER_RELEASE)
    ? estimates(
        samples,
        (figure, drawn) => figure(talliesOf(drawn, THIS_RELEASE)) / figure(talliesOf(drawn, OTHER_RELEASE)),
      )
    : undefined;
  return { model, rows, ratios };
}

export function replayTable({ rows, ratios }: ReplayReport): string[][] {
  const ranged = ({ value, low, high }: Estimate, format: (value: number) => string): string =>
    `${format(value)} (${format(low)} to ${format(high)})`;
  const share = (value: number): string => percent(value, 1);
  const tenths = (value: number): string => value.toFixed(1);
  const times = (value: number): string => (Number.isFinite(value) ? `${value.toFixed(2)}x` : '-');
  const names = Object.keys(FIGURES) as (keyof Figures)[];
  return [
    [
      'language',
      'release',
      'lines',
      'shown',
      'keystrokes saved',
      'right',
      'wrong characters/line',
      'characters/Tab',
      'median wait',
      '95th',
      'next edits right',
    ],
    ...rows.map((row) => [
      row.language,
      row.release,
      String(row.lines),
      String(row.shown),
      ranged(row.saved, share),
      ranged(row.right, share),
      ranged(row.wrongALine, tenths),
      ranged(row.charactersATab, tenths),
      `${Math.round(row.medianMs.value)} ms`,
      `${Math.round(row.slowMs.value)} ms`,
      `${row.editsRight} of ${row.editsShown}`,
    ]),
    ...(ratios
      ? [[ALL_LANGUAGES, 'this over other', '', '', ...names.map((name) => ranged(ratios[name], times)), '']]
      : []),
  ];
}
