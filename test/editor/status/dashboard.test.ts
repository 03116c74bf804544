import { expect, test } from 'vitest';
import { dashboardBody } from '../../../extension/editor/status/dashboard-page';
import { explain } from '../../../extension/editor/status/explanation';

test('the dashboard shows code as text, marks refused drafts, and keeps the two acceptances apart', () => {
  const entries = [
    { atMs: 0, latencyMs: 300, decodeMs: 100, passes: 2, byDrafter: { context: { drafted: 10, accepted: 6 } } },
  ];
  const trace = [
    [
      { text: '<img src=x>', drafter: 'context', probability: 1 },
      { text: 'no', drafter: 'model' },
    ],
  ];
  const body = dashboardBody({
    entries,
    shown: 4,
    taken: 1,
    characters: 1200,
    editsShown: 0,
    editsTaken: 0,
    written: { trace, stats: { passes: 6 } },
    explanation: '<b>',
  });
  expect(body).toContain('These are 1 of its 6 passes. The rest went into another try');
  expect(body).not.toMatch(/<img|<p><b>/);
  expect(body).toMatch(/<del class="token purple"[^>]*>no</);
  expect(body).toMatch(
    /<b>1,200<[^]*Suggestions you accepted<\/dt><dd><b>25%[^]*Draft tokens the model accepted<\/dt><dd><b>60%/,
  );
  expect(body).toContain('>&#60;img src=x&#62;</span>');
  expect(body).toContain('<p>&#60;b&#62;</p>');
});

test('an explanation says why nothing was shown', () => {
  expect(explain({ skipped: 'text is selected' })).toEqual(['Nothing was shown: text is selected.']);
  expect(
    explain({ outcome: { outcome: 'excluded', reason: 'files of this kind hold secrets' }, latencyMs: 1 }),
  ).toEqual(['Nothing was shown: the file is excluded, since files of this kind hold secrets.']);
});

test('an explanation puts the work in plain words, and mentions drafts only if there were any', () => {
  const stats = { promptTokens: 460, reusedTokens: 459, generatedTokens: 6, passes: 1, byDrafter: {} };
  const explained = (counts) =>
    explain({ outcome: { outcome: 'suggested', reused: true, stats: { ...stats, ...counts } }, latencyMs: 2288 });
  expect(explained({ drafted: 8, accepted: 5 })).toEqual([
    'A suggestion was offered after 2288 ms.',
    'The model had begun on it before the last keystroke.',
    'The model wrote 6 tokens (pieces of words) in 1 pass. It went by 460 tokens of your code, and had read 459 of those beforehand.',
    expect.stringContaining('kept 5 of 8 guessed tokens'),
  ]);
  expect(explained({ drafted: 0, accepted: 0 }).join()).not.toContain('draft');
});
