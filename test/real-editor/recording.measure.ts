// Records the README's pictures, with ImageMagick: npm run bench:editor -- recording
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { folderWith } from '../support/files';
import { openMeasured } from './measured';

const ORDERS = `from dataclasses import dataclass


@dataclass
class Order:
    customer: str
    amount: float


def total_for_customer(orders, customer):
    return sum(order.amount for order in orders if order.customer == customer)


`;

test('the recording', async () => {
  const editor = await openMeasured({
    files: { 'orders.py': ORDERS },
    settings: { 'foredraft.relatedCode': false },
    isTimed: false,
  });
  onTestFinished(() => editor.close());
  await editor.expectStatus(/ready/, 90_000);
  const folder = folderWith();
  const frames = [];
  const snap = async (centiseconds) => {
    frames.push('-delay', String(centiseconds), join(folder, `${frames.length}.png`));
    await editor.page.screenshot({ path: frames.at(-1) });
  };
  await editor.open('orders.py');
  await editor.command('View: Toggle Primary Side Bar Visibility');
  for (const name of ['count', 'largest']) {
    for (const part of `def ${name}_for_customer(`.match(/.{1,3}/g)) await editor.type(part).then(() => snap(20));
    await editor.expectGhost('customer');
    await snap(110);
    for (const key of ['Tab', 'End', 'Enter']) await editor.page.keyboard.press(key);
    await editor.expectGhost('return');
    await snap(170);
    if (name === 'largest') break;
    for (const key of ['Tab', 'Enter', 'Enter', 'Enter', 'Backspace']) await editor.page.keyboard.press(key);
    await snap(50);
  }
  await editor.tooltip();
  await snap(400);
  writeFileSync('media/screenshot.png', readFileSync(frames.at(-1)));
  execFileSync('convert', [...frames, '-layers', 'Optimize', 'media/recording.gif']);
});
