import { Completer } from '../../extension/completion/completer';
import { cursorOf } from '../../extension/completion/cursor';

export const INFILLING = ['repository', 'file', 'prefix', 'suffix', 'middle'];
const promptText = ({ segments }) =>
  segments.map((segment) => (typeof segment === 'string' ? segment : `<${segment.control}>`)).join('');

/** A TextGenerator that writes `script` a character a pass, and has a cache of one character a token. */
export function scriptedGenerator(script, { controls = INFILLING, confidence = 1, onPass = async () => {} } = {}) {
  return {
    controls: new Set(controls),
    contextLength: 32768,
    prefillTokenMs: 0.01,
    prompts: [],
    passes: 0,
    cache: [],
    countTokens: (text) => Math.ceil(text.length / 4),
    unreadTokens(prompt) {
      const text = promptText(prompt);
      const shared = (read) => [...text].findIndex((character, i) => character !== read[i]);
      return this.countTokens(
        text.slice(Math.max(0, ...this.cache.map(shared).map((at) => (at < 0 ? text.length : at)))),
      );
    },
    async generate({ prompt, maxTokens, isComplete, onText, sampling }, signal) {
      this.prompts.push(promptText(prompt));
      this.cache = [promptText(prompt), ...this.cache.slice(0, 1)];
      const whole = typeof script === 'function' ? script(promptText(prompt), sampling) : script;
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
      return { text, tokens: [], finish, stats: { passes: text.length, byDrafter: {} }, trace: [], confidence };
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
