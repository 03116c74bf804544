// llama.cpp in a process of its own, for perplexity.ts.
import { getLlama } from 'node-llama-cpp';

let sequence;

const jobs = {
  async load({ target, threads, flashAttention, contextSize }) {
    const llama = await getLlama({ gpu: false, build: 'never', maxThreads: threads });
    const model = await llama.loadModel({ modelPath: target });
    sequence = (await model.createContext({ contextSize, threads, flashAttention })).getSequence();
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
};

process.on('message', async ({ job, params }) => process.send({ result: await jobs[job](params) }));
process.on('disconnect', () => process.exit(0));
