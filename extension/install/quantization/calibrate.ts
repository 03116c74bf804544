import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECTIONS } from '../../model/architecture';
import { ROWS_FILE, TILES_FILE } from '../../model/manifest';
import { type Backend, type GraphPlan, indices, type SessionOptions, type Tensors } from '../../runtime/backend';
import type { KernelChoice } from '../../runtime/kernels';
import type { InputProfile } from '../../runtime/native/addon';
import { NativeBackend } from '../../runtime/native/backend';
import { Scratch } from '../../runtime/scratch';
import { StockBackend } from '../../runtime/stock/backend';
import { chainPass } from '../../speculation/model';
import type { Checkpoint } from '../checkpoint/checkpoint';
import { readValues } from '../checkpoint/tensor';
import { WeightsWriter } from './weights-writer';

/** Holds the layer that is being run. */
const SCRATCH_FOLDER = 'calibration';
const PASS_TOKENS = 128;

/** What flows through a layer on calibration text. */
export interface LayerProfile {
  /** Inputs of q, k and v; of o; of gate and up; of down. */
  attentionInput: InputProfile;
  attended: InputProfile;
  mlpInput: InputProfile;
  gated: InputProfile;
  /** The largest size seen in each channel, keys before rotation: [kvHeads * headWidth]. */
  keyPeaks: Float32Array;
  valuePeaks: Float32Array;
  /** How many times larger than any other token's the first token's largest input to down is. */
  firstTokenSurge: number;
}

/** The stock operator for this rounds by the processor, and a checkpoint is to convert to the same bytes everywhere. */
function rmsNormed(rows: Float32Array, weights: Float32Array, epsilon: number): Float32Array {
  const width = weights.length;
  const normed = new Float32Array(rows.length);
  for (let start = 0; start < rows.length; start += width) {
    let squares = 0;
    for (let i = start; i < start + width; i++) squares += rows[i] * rows[i];
    const scale = 1 / Math.sqrt(squares / width + epsilon);
    for (let i = 0; i < width; i++) normed[start + i] = rows[start + i] * scale * weights[i];
  }
  return normed;
}

class ChannelStatistics {
  readonly peaks: Float32Array;
  private readonly sums: Float64Array;
  private readonly squares: Float64Array;
  private rows = 0;
  private firstPeak = 0;
  private laterPeak = 0;

  /** The statistics are of what `transform` makes of the rows. */
  constructor(
    readonly width: number,
    private readonly transform = (rows: Float32Array): Float32Array => rows,
  ) {
    this.peaks = new Float32Array(width);
    this.sums = new Float64Array(width);
    this.squares = new Float64Array(width);
  }

  /** A text's first token has activations up to hundreds of times the others', which would drown them. */
  add(rows: Float32Array, startsText: boolean): void {
    const values = this.transform(rows);
    const { width, peaks, sums, squares } = this;
    for (let start = 0; start < values.length; start += width) {
      let peak = 0;
      for (let i = 0; i < width; i++) {
        const size = Math.abs(values[start + i]);
        if (size > peaks[i]) peaks[i] = size;
        if (size > peak) peak = size;
      }
      if (start === 0 && startsText) {
        this.firstPeak = peak;
        continue;
      }
      this.laterPeak = Math.max(this.laterPeak, peak);
      this.rows++;
      for (let i = 0; i < width; i++) {
        sums[i] += values[start + i];
        squares[i] += values[start + i] ** 2;
      }
    }
  }

  get firstTokenSurge(): number {
    return this.firstPeak / this.laterPeak;
  }

  profile(): InputProfile {
    const mean = Float32Array.from(this.sums, (sum) => sum / this.rows);
    return { mean, variance: Float32Array.from(this.squares, (sum, i) => Math.max(0, sum / this.rows - mean[i] ** 2)) };
  }
}

/** Runs a text through a checkpoint one 8-bit layer at a time, so that only that layer is ever in memory. */
export class Calibration {
  /** [tokens, width], entering the next layer. */
  private readonly hidden: Float32Array;
  private readonly scratch: string;
  private readonly outputs = new Scratch();

  constructor(
    private readonly checkpoint: Checkpoint,
    private readonly tokens: readonly number[],
    private readonly options: SessionOptions & { kernels: KernelChoice; signal?: AbortSignal },
  ) {
    const { width } = checkpoint.architecture;
    this.scratch = join(options.folder, SCRATCH_FOLDER);
    this.hidden = new Float32Array(tokens.length * width);
    tokens.forEach((token, i) => this.hidden.set(readValues(checkpoint.embedding, token * width, width), i * width));
  }

  /** Layers must be asked for in order. */
  async profile(layer: number): Promise<LayerProfile> {
    const { width, mlpWidth, heads, kvHeads, headWidth, normEpsilon } = this.checkpoint.architecture;
    const afterNorm = (name: 'attentionNorm' | 'mlpNorm'): ChannelStatistics => {
      const weights = readValues(this.checkpoint.layers[layer][name], 0, width);
      return new ChannelStatistics(width, (rows) => rmsNormed(rows, weights, normEpsilon));
    };
    const watched = {
      hidden: afterNorm('attentionNorm'),
      [`${layer}.attended`]: new ChannelStatistics(heads * headWidth),
      [`${layer}.middle`]: afterNorm('mlpNorm'),
      [`${layer}.gated`]: new ChannelStatistics(mlpWidth),
      [`${layer}.k.out`]: new ChannelStatistics(kvHeads * headWidth),
      [`${layer}.v.out`]: new ChannelStatistics(kvHeads * headWidth),
    };
    mkdirSync(this.scratch);
    try {
      const exposed = Object.keys(watched).filter((name) => name !== 'hidden');
      await this.run({ ...(await this.writeLayer(layer)), exposed }, watched);
    } finally {
      rmSync(this.scratch, { recursive: true, force: true });
    }
    const [attentionInput, attended, mlpInput, gated, keys, values] = Object.values(watched);
    return {
      attentionInput: attentionInput.profile(),
      attended: attended.profile(),
      mlpInput: mlpInput.profile(),
      gated: gated.profile(),
      keyPeaks: keys.peaks,
      valuePeaks: values.peaks,
      firstTokenSurge: gated.firstTokenSurge,
    };
  }

  private async writeLayer(layer: number): Promise<GraphPlan> {
    const { architecture, layers } = this.checkpoint;
    const [file, layout] = this.options.kernels.instructionSet
      ? ([TILES_FILE, 'tiles'] as const)
      : ([ROWS_FILE, 'rows'] as const);
    const writer = new WeightsWriter(join(this.scratch, file), layout, this.options);
    try {
      for (const name of PROJECTIONS) {
        await writer.addMatrix(`${layer}.${name}`, layers[layer].projections[name], { bits: 8, block: 32 });
      }
      const { attentionNorm, mlpNorm, headNorms } = layers[layer];
      for (const [name, norm] of Object.entries({ attentionNorm, mlpNorm, ...headNorms }))
        writer.addVector(`${layer}.${name}`, readValues(norm, 0, norm.shape[0]));
    } finally {
      writer.close();
    }
    return { architecture, tensors: writer.tensors, layers: [layer] };
  }

  private backendFor(plan: GraphPlan): Backend {
    const options = { ...this.options, folder: this.scratch };
    const { instructionSet } = options.kernels;
    if (!instructionSet) return new StockBackend(plan, options);
    return new NativeBackend(plan, { ...options, instructionSet }, this.tokens.length);
  }

  private async run(plan: GraphPlan, watched: Record<string, ChannelStatistics>): Promise<void> {
    const { width } = plan.architecture;
    const backend = this.backendFor(plan);
    const session = await backend.graphOf(plan).open();
    const sequence = backend.createSequence(this.tokens.length);
    try {
      for (let start = 0; start < this.tokens.length - 1; start += PASS_TOKENS) {
        this.options.signal?.throwIfAborted();
        const tokens = this.tokens.slice(start, start + PASS_TOKENS);
        const pass = chainPass(tokens, tokens.length);
        const hidden = this.hidden.subarray(start * width, (start + tokens.length) * width);
        const outputs: Tensors = {};
        for (const name of ['residual', ...plan.exposed!]) {
          const channels = watched[name]?.width ?? width;
          outputs[name] = {
            data: this.outputs.array(name.replace(/^\d+/, ''), Float32Array, tokens.length * channels),
            dims: [1, tokens.length, channels],
          };
        }
        const cache = backend.prepare([{ sequence, pass }]);
        const inputs = { hidden: { data: hidden, dims: [1, tokens.length, width] }, wantedRows: indices(pass.wanted) };
        await session.run({ ...cache.inputs, ...inputs }, { ...cache.outputs, ...outputs });
        sequence.endPass(pass);
        sequence.keep(pass.wanted);
        const seen: Tensors = { ...inputs, ...outputs };
        for (const name in watched) watched[name].add(seen[name].data as Float32Array, start === 0);
        hidden.set(outputs.residual.data as Float32Array);
      }
    } finally {
      await session.release();
    }
  }
}
