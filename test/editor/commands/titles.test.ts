import { expect, test } from 'vitest';
import { COMMAND_TITLES } from '../../../extension/editor/commands/titles';

const TITLES = Object.values(COMMAND_TITLES).toSorted((a, b) => a.localeCompare(b));

// The palette matches the starts of words, in their order, and sorts by the alphabet.
test.each(TITLES)('%j, typed in full, is the first that the palette lists', (title) => {
  const words = new RegExp(`\\b${title.split(' ').join('.* ')}`, 'i');
  expect(TITLES.find((other) => words.test(other))).toBe(title);
});
