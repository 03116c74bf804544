// Writes what is derived from the drafters' descriptors, the settings and the commands. With --check, it writes nothing,
// and fails if a file is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensureDependencies, root } from './dependencies.mjs';

ensureDependencies();
const { bundleScript } = await import('./bundling.mjs');
const load = async (name) => import(pathToFileURL(await bundleScript(join(root, 'scripts/generated', name))));
const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

function update(name, change) {
  const path = join(root, name);
  const old = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const fresh = change(old);
  if (fresh === old) return;
  if (process.argv.includes('--check')) {
    console.error(`${name} is stale. Run "npm run generate".`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, fresh);
    console.log(`Wrote ${name}`);
  }
}

function updateTable(name, table) {
  const between = /(?<=<!-- generated -->\n)[^]*?(?=<!-- end -->)/;
  update(name, (page) => page.replace(between, () => `\n${table}\n\n`));
}

// The settings import this file, so it is written before they are loaded.
const { listedDrafters } = await load('drafters.ts');
update('extension/protocol/drafters.generated.json', () => asJson(listedDrafters()));

const { commands, configuration, keybindings } = await load('contributes.ts');
update('package.json', (text) => {
  const manifest = JSON.parse(text);
  Object.assign(manifest.contributes, {
    commands: commands(),
    configuration: configuration(),
    keybindings: keybindings(),
  });
  return asJson(manifest);
});

const { settingsTable, draftersTable } = await load('tables.ts');
updateTable('docs/settings.md', settingsTable());
updateTable('docs/speculation.md', draftersTable());
