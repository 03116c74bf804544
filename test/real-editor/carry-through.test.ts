import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { REAL_HOME, SMOLLM2 } from '../support/models';
import { eventually, openEditor } from './editor';

const COLOURS = `enum Colour {
    Red,
    Green,
}

fn name(colour: Colour) -> &'static str {
    match colour {
        Colour::Red => "red",
        Colour::Green => "green",
    }
}
`;
const reader = (name) => `def read_${name}(path):
    f = open(path)
    ${name} = f.read()
    f.close()
    return parse(${name})
`;
const changed = (name) => `def read_${name}(path):
    with open(path) as f:
        ${name} = f.read()
    return parse(${name})
`;
const READERS = `${reader('users')}\n\n${reader('groups')}`;
let editor;
let page;
beforeAll(async () => {
  editor = await openEditor({
    files: { 'colours.rs': COLOURS, 'shown.py': READERS, 'heard.py': READERS },
    settings: { 'foredraft.model': SMOLLM2 },
    env: { FOREDRAFT_HOME: REAL_HOME },
  });
  page = editor.page;
  await editor.expectStatus(/ready/, 90_000);
});
afterEach(
  async ({ task }) => task.result.state === 'fail' && (await page.screenshot({ path: `.cache/failed-${task.id}.png` })),
);
afterAll(() => editor?.close());

const press = (...keys) => editor.press(...keys);
const exactly = (text) => new RegExp(`^${text.replace(/[^\w\s]/g, '\\$&')}$`);

/** Writes the first reader's three lines again, with a `with`. */
async function changeFirstReader(file) {
  await editor.open(file);
  await press('Control+Home', 'ArrowDown', 'End', 'Home', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+End');
  await editor.type('with open(path) as f:\nusers = f.read()', 30);
  await editor.expectDrawn(/\+ {9}groups = f\.read\(\)/);
}

test('a new variant gets its arm of the match', async () => {
  await editor.open('colours.rs');
  await press('Control+Home', 'ArrowDown', 'ArrowDown', 'End', 'Enter');
  await editor.type('Blue,');
  await editor.expectHint(/\+ {9}Colour::Blue => .*blue.*Tab to apply/);
  await page.screenshot({ path: '.cache/edit-sibling.png' });
  await press('Tab');
  const expected = COLOURS.replace('Green,\n', '$&    Blue,\n').replace(
    '"green",\n',
    '$&        Colour::Blue => "blue",\n',
  );
  await editor.expectSaved('colours.rs', exactly(expected));
});

test('an edit of several lines is drawn in each kind of theme, and is one step to undo', async () => {
  await changeFirstReader('shown.py');
  for (const theme of ['Light Modern', 'Dark High Contrast', 'Light High Contrast', 'Dark Modern']) {
    await editor.command('Preferences: Color Theme');
    await editor.pick(theme);
    await editor.expectHint(/\+ {5}with open\(path\) as f:.*Tab to apply/);
    await page.waitForTimeout(500);
    await page.screenshot({ path: `.cache/edit-twin-${theme.replaceAll(' ', '-')}.png` });
  }
  await press('Tab');
  await editor.expectSaved('shown.py', exactly(`${changed('users')}\n\n${changed('groups')}`));
  await press('Control+Z');
  await editor.expectSaved('shown.py', exactly(`${changed('users')}\n\n${reader('groups')}`));
  // A twin that was left as it is would count against the next test's.
  await editor.command('View: Close Editor');
});

test('an edit is told in words, and made from there', async () => {
  await changeFirstReader('heard.py');
  await editor.command('Foredraft: Review Next Edit');
  const dialog = page.locator('.monaco-dialog-box');
  expect(await dialog.textContent()).toMatch(/replace 3 lines at line 8 of heard\.py.*Removed:.*close.*Added:.*with/s);
  await page.screenshot({ path: '.cache/edit-review.png' });
  await dialog.getByRole('button', { name: 'Apply' }).click();
  await editor.expectSaved('heard.py', exactly(`${changed('users')}\n\n${changed('groups')}`));
});

test('the edit models are listed, with none chosen', async () => {
  await editor.command('Foredraft: Choose the Edit Model');
  await eventually(async () => expect(await page.locator('.quick-input-list').innerText()).toMatch(/Sweep/i));
  await page.screenshot({ path: '.cache/edit-models.png' });
  await press('Escape');
});
