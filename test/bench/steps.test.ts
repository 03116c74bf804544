import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runsIn, stepsOf } from '../../extension/bench/steps';
import { folderWith } from '../support/files';

const replaced = (before, ...after) => ({ before: [`${before}\n`], after: after.map((line) => `${line}\n`) });
const casesWith = (files) => folderWith({ [`x-${'0'.repeat(40)}.json`]: JSON.stringify({ commit_snapshots: files }) });
const FILES = {
  'a.py': [replaced('a', 'A', 'AA'), ['stays\n'], replaced('b', 'B')],
  'lib/b.py': [replaced('c', 'C')],
};

function stepsIn(firstOf) {
  const [run] = runsIn(casesWith(FILES), 10);
  const steps = [...stepsOf(run, '/work', firstOf)];
  const marks = (path, line, oldText, ...newLines) =>
    steps.map(({ mark }) => mark({ path: join('/work', path), line, oldLines: [oldText], newLines }));
  return { texts: steps.map(({ lines }) => lines.join(' ').trim()), marks };
}

test("an edit in another file is the author's until that file has had it", () => {
  const { texts, marks } = stepsIn();
  expect(texts).toEqual(['A AA stays b', 'A AA stays B', 'C']);
  expect(marks('lib/b.py', 0, 'c', 'C')).toMatchObject([
    { isRight: true, isNext: false },
    { isRight: true, isNext: true },
    { isRight: false, made: [] },
  ]);
  expect(marks('unchanged.py', 0, 'c', 'C').some(({ isRight }) => isRight)).toBe(false);
});

test('a file that is begun within is finished from the top', () => {
  const { texts, marks } = stepsIn(({ hunks }) => hunks.length - 1);
  expect(texts).toEqual(['a stays B', 'A AA stays B', 'C']);
  expect(marks('a.py', 0, 'a', 'A', 'AA').map(({ isNext }) => isNext)).toEqual([true, false, false]);
});

test('a case that names a file outside its project is refused', () =>
  expect(() => [...runsIn(casesWith({ '../a.py': FILES['a.py'] }), 10)]).toThrow(
    '"../a.py", which is no file of its project',
  ));
