// Records the README's pictures, with ImageMagick and smollm2-1.7b: npm run bench:editor -- recording
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files';
import { standInExtension } from './editor';
import { openMeasured } from './measured';

const ORDERS = `from dataclasses import dataclass


@dataclass
class Order:
    customer: str
    amount: float


def total_amount_for_customer(orders, customer):
    return sum(order.amount for order in orders if order.customer == customer)


`;
const ADDED = `def largest_amount_for_customer(orders, customer):
    return max(order.amount for order in orders if order.customer == customer)


def orders_above(orders, limit):
    return [order for order in orders if order.amount > limit]`;
/** How long the typist looks after a key. */
const LOOK_MS = 1200;

/** Keeps the text before the cursor in a file. */
const cursorReporter = (file) =>
  standInExtension(
    'test.reporter',
    `const vscode = require('vscode');
    exports.activate = () => vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) =>
      require('fs').writeFileSync(${JSON.stringify(file)}, document.getText().slice(0, document.offsetAt(selection.active))));`,
  );

/** Ghost text has no line ends, and leaves out the closers that the editor has typed. */
const solid = (text) => text.replace(/[\s)\]]/g, '');

test('the recording shows all that is suggested, and takes what is right', async () => {
  const folder = folderWith();
  const editor = await openMeasured({
    files: { 'orders.py': ORDERS },
    settings: { 'foredraft.model': 'smollm2-1.7b' },
    extensions: cursorReporter(join(folder, 'typed')),
    isTimed: false,
  });
  onTestFinished(() => editor.close());
  await editor.expectStatus(/ready/, 90_000);
  const frames = [];
  const snap = async (centiseconds) => {
    frames.push('-delay', String(centiseconds), join(folder, `${frames.length}.png`));
    await editor.page.screenshot({ path: frames.at(-1) });
  };
  await editor.open('orders.py');
  await editor.command('View: Toggle Primary Side Bar Visibility');
  const whole = ORDERS + ADDED;
  for (;;) {
    await editor.page.waitForTimeout(LOOK_MS);
    const typed = readFileSync(join(folder, 'typed'), 'utf8');
    if (!whole.startsWith(typed)) {
      expect(whole.slice(0, typed.trimEnd().length)).toBe(typed.trimEnd());
      await editor.press('Backspace'); // the editor has indented
      continue;
    }
    const [rest, ghost] = [whole.slice(typed.length), solid(await editor.ghost())];
    if (rest === '') break;
    const isRight = ghost !== '' && solid(rest).startsWith(ghost);
    await snap(isRight ? 100 : 14);
    await (isRight ? editor.press('Tab') : editor.type(rest[0]));
    if (isRight) writeFileSync('media/screenshot.png', readFileSync(frames.at(-1)));
  }
  await editor.press(...Array(9).fill('ArrowUp'), 'End', 'ArrowLeft', 'ArrowLeft', 'Control+Shift+ArrowLeft');
  await snap(80);
  for (const key of 'name') await editor.type(key).then(() => snap(14));
  await editor.expectHint(/name.*Tab to apply/);
  await snap(200);
  await editor.press('Tab');
  await editor.expectSaved('orders.py', /order.customer == name\)/);
  await editor.tooltip();
  await snap(400);
  execFileSync('convert', [...frames, '-layers', 'Optimize', 'media/recording.gif']);
}, 600_000);
