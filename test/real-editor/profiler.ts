// Tells Foredraft's time in the extension host from the editor's own, by V8's sampling profiler.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/files';
import { eventually } from './editor';

const PROFILE = join(folderWith(), 'profile.json');

/** Shares the extension host. Its command writes out the profile since its last use, and starts the next. */
export const PROFILER = {
  'test.profiler-1.0.0/package.json': JSON.stringify({
    ...{ name: 'profiler', publisher: 'test', version: '1.0.0', engines: { vscode: '^1.100.0' }, main: 'main.js' },
    activationEvents: ['*'],
    contributes: { commands: [{ command: 'profiler.mark', title: 'Mark Profile' }] },
  }),
  'test.profiler-1.0.0/main.js': `const session = new (require('inspector').Session)();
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
};

export async function markProfile(editor) {
  rmSync(PROFILE, { force: true });
  await editor.command('Mark Profile');
  await eventually(() => existsSync(PROFILE) || Promise.reject(new Error('no profile yet')));
  return JSON.parse(readFileSync(PROFILE, 'utf8'));
}

/**
 * A stretch lasts until the host is idle again. `heldMs` is the most time that one stretch spent in Foredraft's
 * functions and in whatever they called, and `where` names the innermost of ours that took most of it.
 */
export function holdsIn({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const owners = new Map();
  const visit = ({ id, callFrame: { url, functionName }, children = [] }, outer) => {
    const owner = url.includes('/foredraft.foredraft-') ? functionName || outer || '(top level)' : outer;
    owners.set(id, owner);
    for (const child of children) visit(byId.get(child), owner);
  };
  visit(nodes[0], undefined);

  const stretches = [new Map()];
  let owner;
  for (const [index, id] of samples.entries()) {
    const { functionName } = byId.get(id).callFrame;
    if (functionName === '(idle)' && stretches.at(-1).size > 0) stretches.push(new Map());
    // A collection has no stack, so it counts for whoever was running.
    if (functionName !== '(garbage collector)') owner = owners.get(id);
    if (owner) stretches.at(-1).set(owner, (stretches.at(-1).get(owner) ?? 0) + (timeDeltas[index + 1] ?? 0) / 1000);
  }
  const msOf = (stretch) => [...stretch.values()].reduce((sum, ms) => sum + ms, 0);
  const longest = stretches.reduce((a, b) => (msOf(b) > msOf(a) ? b : a));
  return {
    heldMs: msOf(longest),
    where: [...longest].sort((a, b) => b[1] - a[1])[0]?.[0],
    totalMs: stretches.reduce((sum, stretch) => sum + msOf(stretch), 0),
  };
}
