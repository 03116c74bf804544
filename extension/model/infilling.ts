/** The control tokens of an infilling prompt. */
export type Control = 'repository' | 'file' | 'prefix' | 'suffix' | 'middle';

/** As Qwen2.5-Coder spells them. */
export const SPELLINGS: Record<Control, string> = {
  repository: '<|repo_name|>',
  file: '<|file_sep|>',
  prefix: '<|fim_prefix|>',
  suffix: '<|fim_suffix|>',
  middle: '<|fim_middle|>',
};
