// Records the README's pictures, with ImageMagick and smollm2-1.7b: npm run bench:editor -- recording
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


def total_amount_for_customer(orders, customer):
    return sum(order.amount for order in orders if order.customer == customer)


`;

/** The recording fails rather than show a wrong suggestion. */
const RIGHT_BODIES = {
  smallest: 'return min(order.amount for order in orders if order.customer == customer)',
  largest: 'return max(order.amount for order in orders if order.customer == customer)',
};

test('the recording', async () => {
  const editor = await openMeasured({
    files: { 'orders.py': ORDERS },
    settings: { 'foredraft.model': 'smollm2-1.7b' },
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
  for (const [name, body] of Object.entries(RIGHT_BODIES)) {
    for (const part of `def ${name}_amount_for_customer(`.match(/.{1,3}/g))
      await editor.type(part).then(() => snap(20));
    await editor.expectGhost('orders, customer');
    await snap(110);
    for (const key of ['Tab', 'End', 'Enter']) await editor.page.keyboard.press(key);
    await editor.expectGhost(body);
    await snap(170);
    if (name === 'largest') break;
    for (const key of ['Tab', 'Enter', 'Enter', 'Enter', 'Backspace']) await editor.page.keyboard.press(key);
    await snap(50);
  }
  await snap(400);
  writeFileSync('media/screenshot.png', readFileSync(frames.at(-1)));
  execFileSync('convert', [...frames, '-layers', 'Optimize', 'media/recording.gif']);
});
