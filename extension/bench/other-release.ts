import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { type Cursor, linesAbove } from '../completion/cursor';
import type { Outcome } from '../completion/outcome';
import type { Engine } from '../engine/engine';
import { InputError } from '../errors';

/** Another release's command line, with the same model and context size, asked through `complete --stdin`. */
export class OtherRelease {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly answers: AsyncIterator<string, undefined>;
  private complaint = '';

  constructor(
    private readonly script: string,
    { options, completer }: Engine,
    folder: string,
  ) {
    const flags = ['--workspace', folder, '--model', options.model, '--context-tokens', String(completer.contextSize)];
    this.child = spawn(process.execPath, [script, 'complete', '--stdin', ...flags]);
    this.child.stdin.on('error', () => undefined); // its end is reported by the answer that does not come
    this.child.stderr.on('data', (text: Buffer) => (this.complaint = text.toString().trim()));
    this.answers = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  async complete(cursor: Cursor): Promise<Outcome> {
    const [prefix, suffix] = [
      linesAbove(cursor, 0) + cursor.lineBefore,
      [cursor.lineAfter, ...cursor.below, ''].join('\n'),
    ];
    this.child.stdin.write(`${JSON.stringify({ path: cursor.path, prefix, suffix, trigger: 'automatic' })}\n`);
    const { value } = await this.answers.next();
    if (value === undefined) throw new InputError(`${this.script} ended without an answer: ${this.complaint}`);
    return JSON.parse(value) as Outcome;
  }

  close(): void {
    this.child.kill();
  }
}
