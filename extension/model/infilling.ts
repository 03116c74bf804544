/** The control tokens of an infilling prompt. */
export type Control = 'repository' | 'file' | 'prefix' | 'suffix' | 'middle';

/** How a family of models was trained to infill. */
export interface InfillTemplate {
  name: string;
  spellings: Partial<Record<Control, string>> & Record<'prefix' | 'suffix' | 'middle', string>;
  /** A token that tells it from a later template with the same spellings. */
  mark?: string;
  isSuffixFirst?: boolean;
  /** The file's path follows the prefix token instead of leading it, and no line ends after the repository's name. */
  hasPathInPrefix?: boolean;
  /** The names of its models, for a server that does not show their tokens. */
  models: RegExp;
}

const PIPED = { prefix: '<|fim_prefix|>', suffix: '<|fim_suffix|>', middle: '<|fim_middle|>' };
const PLAIN = { prefix: '<fim_prefix>', suffix: '<fim_suffix>', middle: '<fim_middle>' };

/** The first whose tokens a model has is its own. */
export const INFILL_TEMPLATES = [
  {
    name: 'qwen',
    spellings: { repository: '<|repo_name|>', file: '<|file_sep|>', ...PIPED },
    models: /qwen[-_ ]?(2[._]?5|3)[-_ ]?coder/i,
  },
  { name: 'granite', spellings: PIPED, models: /granite[-_ ]?4/i },
  { name: 'codegemma', spellings: PIPED, models: /codegemma/i },
  {
    name: 'mellum',
    spellings: { file: '<filename>', ...PLAIN },
    mark: '<assistant>',
    isSuffixFirst: true,
    models: /mellum/i,
  },
  {
    name: 'starcoder2',
    spellings: { repository: '<repo_name>', file: '<file_sep>', ...PLAIN },
    hasPathInPrefix: true,
    models: /starcoder[-_ ]?2/i,
  },
  {
    name: 'seed-coder',
    spellings: { prefix: '<[fim-prefix]>', suffix: '<[fim-suffix]>', middle: '<[fim-middle]>' },
    isSuffixFirst: true,
    models: /seed[-_ ]?coder/i,
  },
  {
    name: 'deepseek-coder',
    spellings: { prefix: '<｜fim▁begin｜>', suffix: '<｜fim▁hole｜>', middle: '<｜fim▁end｜>' },
    models: /deepseek[-_ ]?coder/i,
  },
] as const satisfies InfillTemplate[];

export type TemplateName = (typeof INFILL_TEMPLATES)[number]['name'];

/** The tokens by which a template is known. */
export function tokensOf(template: InfillTemplate | undefined): string[] {
  return template ? [...Object.values(template.spellings), ...(template.mark ? [template.mark] : [])] : [];
}

/** A model's template, without the controls that it lacks. `has` says whether a spelling is one of its tokens. */
export function templateOf(has: (spelling: string) => boolean): InfillTemplate | undefined {
  const found = INFILL_TEMPLATES.find(({ spellings: { prefix, suffix, middle }, mark = prefix }: InfillTemplate) =>
    [prefix, suffix, middle, mark].every(has),
  );
  if (!found) return undefined;
  const spellings = Object.fromEntries(Object.entries(found.spellings).filter(([, spelling]) => has(spelling)));
  return { ...found, spellings: spellings as InfillTemplate['spellings'] };
}
