import { Completer } from '../../extension/completion/completer';
import { Calibration } from '../../extension/completion/confidence/calibration';
import { cursorOf } from '../../extension/completion/cursor';
import { noStats, probabilityUpTo } from '../../extension/completion/generator';
import { Turns } from '../../extension/completion/typing/turns';
import { Typing } from '../../extension/completion/typing/typing';
import { INFILL_TEMPLATES } from '../../extension/model/infilling';

export const INFILLING = ['repository', 'file', 'prefix', 'suffix', 'middle'];
const promptText = ({ segments }) =>
  segments
    .map((segment) => (typeof segment === 'string' ? segment : (segment.mark ?? `<${segment.control}>`)))
    .join('');

/**
 * A TextGenerator that writes `script`, with a token and a pass for each character. Of a list of scripts it writes the first
 * that it is not told to avoid. The first token has the probability `confidence`. One after a ° has 0.8, one after a ¿ 0.3, and any other
 * is certain. Its cache holds the last two prompts.
 */
export function scriptedGenerator(
  script,
  { controls = INFILLING, template = INFILL_TEMPLATES[0], confidence = 0.99, onPass = async () => {} } = {},
) {
  return {
    infilling: controls.length > 0 ? template : undefined,
    contextLength: 32768,
    prefillTokenMs: 0.01,
    givesProbabilities: true,
    prompts: [],
    passes: 0,
    cache: [],
    countTokens: (text) => Math.ceil(text.length / 4),
    uncachedTokens(prompt) {
      const text = promptText(prompt);
      const shared = (read) => [...text].findIndex((character, i) => character !== read[i]);
      return this.countTokens(
        text.slice(Math.max(0, ...this.cache.map(shared).map((at) => (at < 0 ? text.length : at)))),
      );
    },
    async prefill(prompt) {
      this.prompts.push(promptText(prompt));
      this.cache = [promptText(prompt), ...this.cache.slice(0, 1)];
      return { finish: 'length', stats: noStats() };
    },
    async generate({ prompt, maxTokens, isComplete, onText, sampling, avoid = [], leastProbability = 0 }, signal) {
      await this.prefill(prompt);
      const scripts = [typeof script === 'function' ? script(promptText(prompt), sampling) : script].flat();
      const whole = scripts.find((own) => !avoid.some((start) => own.startsWith(String.fromCharCode(...start)))) ?? '';
      const all = [...whole.matchAll(/([°¿]?)([^])/g)].map(([, mark, text], offset) => ({
        ...{ id: text.charCodeAt(0), text, offset },
        probability: { '°': 0.8, '¿': 0.3 }[mark] ?? (offset === 0 ? confidence : 1),
      }));
      const tokens = [];
      let [text, finish] = ['', undefined];
      while (!finish) {
        await onPass(text);
        if (signal?.aborted) finish = 'cancelled';
        else if (tokens.length === all.length) finish = 'stop';
        else {
          this.passes++;
          tokens.push(all[tokens.length]);
          text += tokens.at(-1).text;
          finish = isComplete(text) ? 'complete' : text.length >= maxTokens ? 'length' : undefined;
          if (!finish && probabilityUpTo(tokens) < leastProbability) finish = 'unsure';
          if (!finish) onText?.(text);
        }
      }
      const trace = tokens.map(({ text, probability }) => [{ text, probability }]);
      return {
        text,
        tokens,
        finish,
        stats: { ...noStats(), generatedTokens: tokens.length, passes: tokens.length },
        trace,
      };
    },
  };
}

export function typingOn(completer, options = {}) {
  return new Typing(completer, new Turns(), {
    budgetMs: 60_000,
    reuse: true,
    calibration: new Calibration(),
    ...options,
  });
}

/** By default its suggestions are whole lines and blocks. */
export function completerOn(generator, options = {}, surroundings = {}) {
  return new Completer(
    generator,
    {
      contextTokens: 1024,
      relatedCode: true,
      template: 'anchored',
      maxLines: 12,
      minConfidence: 0,
      suggestInComments: true,
      sampling: { temperature: 0 },
      ...options,
    },
    {
      namesOf: (file) => ({ repository: 'repo', file }),
      isExcluded: () => false,
      chunksFor: () => [],
      isCurrent: () => true,
      names: { learn: async () => {}, signaturesFor: () => [], allowedAt: async () => () => [] },
      ...surroundings,
    },
  );
}

/** The cursor at the ▌ of a document. */
export function at(document, path = 'a.py') {
  const [prefix, suffix] = document.split('▌');
  return cursorOf({ path, prefix, suffix });
}

/** The document after Tab, or the outcome's name if there is nothing to accept. */
export function accept(document, outcome) {
  if (outcome.outcome !== 'suggested') return outcome.outcome;
  const [prefix, suffix] = document.split('▌');
  return (
    prefix.slice(0, prefix.length - outcome.replace.before) + outcome.insertText + suffix.slice(outcome.replace.after)
  );
}
