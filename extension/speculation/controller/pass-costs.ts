/** What is worth keeping over a restart. The time of a plain pass is not: it depends on the load, and is soon measured. */
export interface PassShape {
  /** What a token adds to a long pass, as a share of a plain pass. */
  slope: number;
  /** By token count, the log of the factor by which a pass departs from the curve, as kernels work in tiles of rows. */
  bumps: number[];
}

/** Larger passes are taken to lie on the curve. */
const MOST_BUMPY_TOKENS = 32;

/** Variances, of logarithms. Load moves the level from pass to pass, while the slope belongs to the processor. */
const NOISE = 0.01;
const LEVEL_DRIFT = 0.001;
const SLOPE_DRIFT = 0.0002;
/**
 * A slope that was measured under load can stop all drafting, and one-token passes say nothing about it. So each of them
 * moves a steep slope towards the usual one, until a draft is tried and measures it again.
 */
const USUAL_SLOPE = 0.25;
const SLOPE_FADE = 0.06;
/** A plain pass that was stalled can take longer than a larger one, so the fit assumes at least this ratio. */
const LEAST_FITTED_RISE = 1.1;
const BUMP_RATE = 0.04;
/** One stalled pass counts as no more than this error. */
const LARGEST_ERROR = 0.4;

function boundedSlope(slope: number): number {
  return Math.max(0.002, Math.min(1.5, slope));
}

/**
 * The time of a pass on this machine, now, tracked by a Kalman filter. Fetching the weights overlaps with the arithmetic,
 * so the first tokens are nearly free: it is plainPassMs × √(1 + slope² × (tokens² - 1)). That is within 5% of the passes of
 * SmolLM2-1.7B and -135M, on our operators and on the stock ones.
 */
export class PassCosts {
  /** A pass over one token. */
  plainPassMs = 0;
  /** In a long pass that wants no logits. */
  private prefillTokenMs = 0;
  private slope = USUAL_SLOPE;
  private bumps = new Array<number>(MOST_BUMPY_TOKENS + 1).fill(0);
  private covariance = { level: 0.05, slope: 0.3, both: 0 };

  get shape(): PassShape {
    return { slope: this.slope, bumps: [...this.bumps] };
  }

  set shape({ slope, bumps }: PassShape) {
    this.slope = slope;
    this.bumps = this.bumps.map((_, tokens) => bumps[tokens] ?? 0);
    this.covariance.slope = 0.15; // it may have been learnt under another load
  }

  passMs(tokens: number): number {
    return this.plainPassMs * Math.sqrt(1 + this.growth(tokens)) * Math.exp(this.bumps[tokens] ?? 0);
  }

  /** What one more token adds to a pass of about `tokens`. */
  tokenMs(tokens: number): number {
    return this.plainPassMs * (Math.sqrt(1 + this.growth(tokens + 1)) - Math.sqrt(1 + this.growth(tokens)));
  }

  prefillMs(tokens: number): number {
    return tokens * (this.prefillTokenMs || this.plainPassMs * this.slope);
  }

  observe(tokens: number, measuredMs: number): void {
    const ms = Math.max(measuredMs, 1e-3);
    if (tokens === 1 && this.slope > USUAL_SLOPE) this.slope -= (this.slope - USUAL_SLOPE) * SLOPE_FADE;
    const growth = this.growth(tokens);
    this.plainPassMs ||= ms / Math.sqrt(1 + growth);
    const error = Math.max(-LARGEST_ERROR, Math.min(LARGEST_ERROR, Math.log(ms / this.passMs(tokens))));
    const slopeEffect = growth / (1 + growth);
    const c = this.covariance;
    c.level += LEVEL_DRIFT;
    c.slope = Math.min(0.3, c.slope + SLOPE_DRIFT);
    const levelShare = c.level + c.both * slopeEffect;
    const slopeShare = c.both + c.slope * slopeEffect;
    const total = levelShare + slopeShare * slopeEffect + NOISE;
    this.plainPassMs *= Math.exp((error * levelShare) / total);
    this.slope = boundedSlope(this.slope * Math.exp((error * slopeShare) / total));
    c.level -= levelShare ** 2 / total;
    c.slope -= slopeShare ** 2 / total;
    c.both -= (levelShare * slopeShare) / total;
    // Bumps fade, so that a size which once looked dear, and is therefore never chosen, gets another try.
    this.bumps = this.bumps.map((bump, size) => bump * 0.999 + (size === tokens ? BUMP_RATE * error : 0));
  }

  /** Sets the curve through two passes. */
  fit(plainPassMs: number, tokens: number, ms: number): void {
    this.plainPassMs = Math.max(plainPassMs, 1e-3);
    this.slope = boundedSlope(
      Math.sqrt((Math.max(LEAST_FITTED_RISE, ms / this.plainPassMs) ** 2 - 1) / (tokens ** 2 - 1)),
    );
    this.covariance.slope = 0.15;
  }

  observePrefill(tokens: number, ms: number): void {
    this.prefillTokenMs += (ms / tokens - this.prefillTokenMs) * (this.prefillTokenMs ? 0.3 : 1);
  }

  private growth(tokens: number): number {
    return this.slope ** 2 * (tokens ** 2 - 1);
  }
}
