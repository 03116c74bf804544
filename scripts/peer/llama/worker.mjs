// llama.cpp in a process of its own, so that its memory can be told from ours. compare.ts drives it.
import { DraftSequenceTokenPredictor, getLlama, InputLookupTokenPredictor, TokenPredictor } from 'node-llama-cpp';

/** Hands over to the predictor of the mode being measured, so that all modes share one prefilled sequence. */
class Switch extends TokenPredictor {
  current;
  reset = (state) => this.current?.reset(state);
  pushTokens = (tokens) => this.current?.pushTokens(tokens);
  predictTokens = () => this.current?.predictTokens() ?? [];
  stop = (untilExhausted) => this.current?.stop(untilExhausted);
  updateInputTokens = (tokens) => this.current?.updateInputTokens(tokens);
}

const predictors = new Switch();
let sequence;
let draftSequence;

async function open(llama, modelPath, { threads, flashAttention, contextSize }, tokenPredictor) {
  // Mapped weights would count twice in its memory, once more after repacking.
  const model = await llama.loadModel({ modelPath, useMmap: false });
  return (await model.createContext({ contextSize, threads, flashAttention })).getSequence({ tokenPredictor });
}

async function readInto(target, tokens) {
  await target.adaptStateToTokens(tokens, false);
  await target.evaluateWithoutGeneratingNewTokens(tokens.slice(target.nextTokenIndex));
}

const jobs = {
  async load({ target, draft, ...options }) {
    const llama = await getLlama({ gpu: false, build: 'never', maxThreads: options.threads });
    sequence = await open(llama, target, options, predictors);
    if (draft) draftSequence = await open(llama, draft, options);
  },

  /** Reads all of the prompt but its last token, and gives the milliseconds that the target took. */
  async read({ prompt }) {
    predictors.current = undefined;
    await sequence.clearHistory();
    const startMs = performance.now();
    await readInto(sequence, prompt.slice(0, -1));
    return performance.now() - startMs;
  },

  async generate({ prompt, count, lookup, draft }) {
    predictors.current = undefined;
    await readInto(sequence, prompt.slice(0, -1));
    if (draft) await readInto(draftSequence, prompt.slice(0, -1));
    if (draft) predictors.current = new DraftSequenceTokenPredictor(draftSequence, draft);
    if (lookup) predictors.current = new InputLookupTokenPredictor(lookup);
    predictors.updateInputTokens(prompt);
    const tokens = [];
    const startMs = performance.now();
    for await (const token of sequence.evaluate(prompt.slice(-1), { temperature: 0 }))
      if (tokens.push(token) === count) break;
    const ms = performance.now() - startMs;
    await predictors.current?.dispose();
    return { tokens, ms };
  },

  /** The sum of -log p over every token but the first. */
  async surprise({ tokens }) {
    await sequence.clearHistory();
    const generateNext = { probabilities: true, options: { temperature: 1, topK: 1e6, topP: 1, minP: 0 } };
    let total = 0;
    for (let start = 0; start < tokens.length - 1; start += 64) {
      const rows = await sequence.controlledEvaluate(
        tokens.slice(start, Math.min(start + 64, tokens.length - 1)).map((token) => [token, { generateNext }]),
      );
      rows.forEach((row, i) => (total -= Math.log(row.next.probabilities.get(tokens[start + i + 1]))));
    }
    return total;
  },

  peakMemoryMB: () => (process.resourceUsage().maxRSS * 1024) / 1e6,
};

process.on('message', async ({ job, params }) => process.send({ result: await jobs[job](params) }));
process.on('disconnect', () => process.exit(0));
