// The families of models that were trained to write a next edit. `edits/formats/` has their prompts.
import { InputError } from '../errors';

/** The first whose pattern a model's name matches is its format. */
export const EDIT_FORMATS = [
  {
    name: 'sweep-1.5b',
    models: /sweep.*(?<!\d)1[._-]?5b/i,
    example: 'sweepai/sweep-next-edit-1.5B/sweep-next-edit-1.5b.q8_0.v2.gguf',
  },
  { name: 'sweep', models: /sweep/i, example: 'sweepai/sweep-next-edit-0.5B/sweep-next-edit-0.5b.q8_0.gguf' },
  { name: 'zeta-2.1', models: /zeta[-_ :]?v?2[._]1(?!\d)/i, example: 'zed-industries/zeta-2.1' },
  { name: 'zeta-2', models: /zeta[-_ :]?v?2(?![._]?\d)/i, example: 'zed-industries/zeta-2' },
] as const;

export type EditFormatName = (typeof EDIT_FORMATS)[number]['name'];

/** A path is known by its last parts, so the folders above a model have no say. */
export function editFormatByName(model: string): EditFormatName | undefined {
  const parts = model.split(/[\\/]/).slice(-3).reverse();
  return parts.flatMap((part) => EDIT_FORMATS.find(({ models }) => models.test(part))?.name ?? []).at(0);
}

/** Undefined without an edit model. */
export function editFormatOf(options: {
  editModel: string;
  editFormat: EditFormatName | 'auto';
}): EditFormatName | undefined {
  const { editModel, editFormat } = options;
  if (editModel === 'none') return undefined;
  const format = editFormat === 'auto' ? editFormatByName(editModel) : editFormat;
  if (format) return format;
  const names = EDIT_FORMATS.map(({ name }) => name).join(', ');
  throw new InputError(
    `The name of the edit model ${editModel} does not tell its format. Set editFormat (--edit-format) to one of ${names}.`,
  );
}
