#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '../errors';
import { DamagedModelError } from '../model/manifest';
import { followLauncher, relaunchForLimit } from './relaunch';

process.stdout.on('error', (error) => {
  if (codeOf(error) === 'EPIPE') process.exit(0); // the reader, such as `head`, has all that it wants
  console.error(`foredraft: the output cannot be written (${messageOf(error)}).`);
  process.exit(1);
});
process.stderr.on('error', () => undefined); // work goes on when nobody reads its progress

followLauncher();

// The program is loaded only in the process that runs it, since some of its libraries start WebAssembly as they load.
const running = relaunchForLimit().then(async (isDone) => isDone || (await import('./program')).program.parseAsync());
running.catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  console.error(
    `foredraft: ${messageOf(error)}${error instanceof DamagedModelError ? ' "foredraft models pull" repairs the model.' : ''}`,
  );
  process.exitCode = error instanceof InputError ? 2 : 1;
  process.stdin.destroy();
});
