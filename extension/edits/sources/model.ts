// A model that was trained to write the next edit rewrites a window of lines. What it changed there is the edit.
import type { Score, Segment, TextGenerator, WrittenToken } from '../../completion/generator';
import { type Hunk, trimmed } from '../../documents/history/hunks';
import type { EditFormatName } from '../../protocol/edit-formats';
import { isSolid } from '../../syntax/tokens';
import type { EditFormat, Scene, WindowPrompt } from '../formats/format';
import { sweep, sweepFirst } from '../formats/sweep';
import { zeta2, zeta21 } from '../formats/zeta';

const FORMATS: Record<EditFormatName, EditFormat> = {
  'sweep-1.5b': sweepFirst,
  sweep,
  'zeta-2.1': zeta21,
  'zeta-2': zeta2,
};

export const EDIT_MODEL_TOKENS = { prompt: 2560, answer: 512 };
/** Most of an answer is copied, each token with a probability just under 1. Those would add up, so they do not count. */
const COPIED = 0.95;

export interface EditModel {
  generator: Pick<TextGenerator, 'generate' | 'countTokens'>;
  format: EditFormatName;
}

/** Without a hunk, the model changed nothing or gave no whole answer. */
export interface WindowRewrite extends Score {
  hunk?: Hunk;
}

function textOf(segments: readonly Segment[]): string {
  return segments.filter((segment) => typeof segment === 'string').join('');
}

/** With as many of the latest edits as fit. Undefined where one does not. */
export function windowPromptFor({ generator, format }: EditModel, scene: Scene): WindowPrompt | undefined {
  for (let count = Math.min(FORMATS[format].mostEdits, scene.edits.length); count > 0; count--) {
    const prompt = FORMATS[format].promptFor({ ...scene, edits: scene.edits.slice(-count) });
    if (generator.countTokens(textOf(prompt.segments)) <= EDIT_MODEL_TOKENS.prompt) return prompt;
  }
  return undefined;
}

function confidenceOf(tokens: readonly WrittenToken[]): number | undefined {
  const unsure = tokens.filter(({ probability }) => probability < COPIED);
  return tokens.length > 0 ? unsure.reduce((product, { probability }) => product * probability, 1) : undefined;
}

export async function rewriteWindow(
  { generator, format }: EditModel,
  { segments, line, oldLines, unchanged }: WindowPrompt,
  path: string,
  signal?: AbortSignal,
): Promise<WindowRewrite> {
  const { marks, stops } = FORMATS[format];
  const { text, tokens, finish, stats } = await generator.generate(
    {
      prompt: { segments, heal: false },
      maxTokens: EDIT_MODEL_TOKENS.answer,
      sampling: { temperature: 0 },
      isComplete: (written) => stops.some((stop) => written.includes(stop)),
      marks,
      hints: { path, nearby: [], deleted: [], original: unchanged },
    },
    signal,
  );
  const answer = stops.reduce((rest, stop) => rest.split(stop, 1)[0], text);
  const isWhole = (finish === 'stop' || finish === 'complete') && answer.trim() !== '';
  const newLines = isWhole ? FORMATS[format].read(answer, oldLines) : undefined;
  const hunk = newLines && trimmed({ line, oldLines, newLines });
  const isChange = hunk !== undefined && hunk.oldLines.length + hunk.newLines.length > 0;
  // An answer that ends early reads as the deletion of the window's last lines.
  const isCutShort =
    isChange &&
    hunk.newLines.length < hunk.oldLines.length &&
    !oldLines.slice(hunk.line - line + hunk.oldLines.length).some(isSolid);
  return { hunk: isChange && !isCutShort ? hunk : undefined, probability: confidenceOf(tokens), finish, stats };
}
