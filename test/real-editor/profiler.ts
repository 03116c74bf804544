// Tells Foredraft's time in the extension host from the editor's own, by V8's sampling profiler.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/files';
import { eventually, standInExtension } from './editor';

const PROFILE = join(folderWith(), 'profile.json');

/** Shares the extension host. Its command writes out the profile since its last use, and starts the next. */
export const PROFILER = standInExtension(
  'test.profiler',
  `const session = new (require('inspector').Session)();
    const fs = require('fs');
    const path = ${JSON.stringify(PROFILE)};
    exports.activate = () => {
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.setSamplingInterval', { interval: 500 });
      session.post('Profiler.start');
      require('vscode').commands.registerCommand('profiler.mark', () => session.post('Profiler.stop', (_, { profile }) => {
        fs.writeFileSync(path + '.partial', JSON.stringify(profile));
        fs.renameSync(path + '.partial', path);
        session.post('Profiler.start');
      }));
    };`,
  { contributes: { commands: [{ command: 'profiler.mark', title: 'Mark Profile' }] } },
);

export async function markProfile(editor) {
  rmSync(PROFILE, { force: true });
  await editor.command('Mark Profile');
  await eventually(() => existsSync(PROFILE) || Promise.reject(new Error('no profile yet')));
  return JSON.parse(readFileSync(PROFILE, 'utf8'));
}

/**
 * The milliseconds that each stretch between two idle moments spent in Foredraft's functions and in whatever they called.
 * That is wall time, so it includes waits for a core. Garbage collections that began there are counted apart, as they
 * sweep the heap of all extensions.
 */
export function holdsIn({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const own = new Set();
  const visit = ({ id, callFrame, children = [] }, isCalledByUs) => {
    if (isCalledByUs || callFrame.url.includes('/foredraft.foredraft-')) own.add(id);
    for (const child of children) visit(byId.get(child), own.has(id));
  };
  visit(nodes[0], false);

  const holds = [];
  let [hold, isOwn] = [undefined, false];
  for (const [index, id] of samples.entries()) {
    const { functionName } = byId.get(id).callFrame;
    const isCollecting = functionName === '(garbage collector)'; // it has no stack
    if (functionName === '(idle)') hold = undefined;
    if (!isCollecting) isOwn = own.has(id);
    if (!isOwn) continue;
    if (!hold) holds.push((hold = { ownMs: 0, collectingMs: 0 }));
    hold[isCollecting ? 'collectingMs' : 'ownMs'] += (timeDeltas[index + 1] ?? 0) / 1000;
  }
  return holds;
}
