import { Completer } from '../../extension/completion/completer';
import { cursorOf } from '../../extension/completion/cursor';
import { INFILL_TEMPLATES } from '../../extension/model/infilling';

export const INFILLING = ['repository', 'file', 'prefix', 'suffix', 'middle'];
const promptText = ({ segments }) =>
  segments.map((segment) => (typeof segment === 'string' ? segment : `<${segment.control}>`)).join('');

/**
 * A TextGenerator that writes `script`, with a token and a pass for each character. Of a list of scripts it writes the first
 * that it is not told to avoid. It is least sure of the first token, and its cache holds the last two prompts.
 */
export function scriptedGenerator(
  script,
  { controls = INFILLING, template = INFILL_TEMPLATES[0], confidence = 1, onPass = async () => {} } = {},
) {
  return {
    infilling: controls.length > 0 ? template : undefined,
    contextLength: 32768,
    prefillTokenMs: 0.01,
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
    async generate({ prompt, maxTokens, isComplete, onText, sampling, avoid = [] }, signal) {
      this.prompts.push(promptText(prompt));
      this.cache = [promptText(prompt), ...this.cache.slice(0, 1)];
      const scripts = [typeof script === 'function' ? script(promptText(prompt), sampling) : script].flat();
      const whole = scripts.find((own) => !avoid.some((start) => own.startsWith(String.fromCharCode(...start)))) ?? '';
      let text = '';
      let finish = maxTokens === 0 ? 'length' : undefined;
      while (!finish) {
        await onPass(text);
        if (signal?.aborted) finish = 'cancelled';
        else if (text === whole) finish = 'stop';
        else {
          this.passes++;
          text = whole.slice(0, text.length + 1);
          finish = isComplete(text) ? 'complete' : text.length >= maxTokens ? 'length' : undefined;
          if (!finish) onText?.(text);
        }
      }
      const tokens = text.split('').map((character) => character.charCodeAt(0));
      const trace = tokens.map((_, index) => [{ text: text[index], probability: index === 0 ? 0.5 : 1 }]);
      const counts = { generatedTokens: tokens.length, passes: tokens.length, drafted: 0, accepted: 0, byDrafter: {} };
      return { text, tokens, finish, stats: { ...counts, prefillMs: 0, decodeMs: 0 }, trace, confidence };
    },
  };
}

export function completerOn(generator, options = {}, surroundings = {}) {
  return new Completer(
    generator,
    {
      contextTokens: 1024,
      relatedCode: true,
      template: 'anchored',
      maxLines: 12,
      minConfidence: 0.1,
      sampling: { temperature: 0 },
      ...options,
    },
    {
      namesOf: (file) => ({ repository: 'repo', file }),
      isExcluded: () => false,
      chunksFor: () => [],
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
