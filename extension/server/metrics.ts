import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Stats } from '../speculation/request';

const TOTALS = {
  promptTokens: ['prompt_tokens', 'Tokens of prompts, reused ones included.'],
  reusedTokens: ['reused_prompt_tokens', 'Tokens of prompts that were in a cache.'],
  generatedTokens: ['generated_tokens', 'Tokens written.'],
  passes: ['passes', 'Passes that gave tokens, counted once for each request in them.'],
} as const;

/** What /metrics shows. */
export class Metrics {
  readonly registry = new Registry();
  private readonly requests = this.counter(
    'requests',
    'Requests that have ended. 499 is a client that left.',
    'route',
    'status',
  );
  private readonly drafted = this.counter('draft_tokens', 'Draft tokens that the model checked.', 'drafter');
  private readonly accepted = this.counter('accepted_draft_tokens', 'Draft tokens that are in the output.', 'drafter');
  private readonly totals = Object.entries(TOTALS).map(([key, [name, help]]) => ({
    key: key as keyof typeof TOTALS,
    counter: this.counter(name, help),
  }));
  private readonly seconds = new Histogram({
    name: 'foredraft_request_duration_seconds',
    help: 'From a request to the end of its answer.',
    labelNames: ['route'],
    buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
    registers: [this.registry],
  });

  constructor(load: () => { running: number; waiting: number }) {
    const helps = {
      running: 'Requests that are being decoded.',
      waiting: 'Requests that are being read, or wait for room.',
    };
    for (const state of ['running', 'waiting'] as const) {
      new Gauge({
        name: `foredraft_requests_${state}`,
        help: helps[state],
        registers: [this.registry],
        collect(): void {
          this.set(load()[state]);
        },
      });
    }
  }

  countRequest(route: string, status: number, ms: number): void {
    this.requests.inc({ route, status });
    this.seconds.observe({ route }, ms / 1000);
  }

  countTokens(stats: Stats): void {
    for (const { key, counter } of this.totals) counter.inc(stats[key]);
    for (const [drafter, { drafted, accepted }] of Object.entries(stats.byDrafter)) {
      this.drafted.inc({ drafter }, drafted);
      this.accepted.inc({ drafter }, accepted);
    }
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `foredraft_${name}_total`, help, labelNames, registers: [this.registry] });
  }
}
