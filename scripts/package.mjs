// Writes foredraft-PLATFORM-ARCH.vsix. Usage: node scripts/package.mjs [all | PLATFORM-ARCH...]
import { run } from './dependencies.mjs';
import { ZIG_TARGETS } from './native.mjs';

const own = `${process.platform}-${process.arch}`;
const asked = process.argv.slice(2);
const platforms = asked[0] === 'all' ? Object.keys(ZIG_TARGETS) : asked.length > 0 ? asked : [own];

for (const platform of platforms) {
  run(process.execPath, ['scripts/build.mjs', platform]);
  const flags = [
    '--no-dependencies',
    '--allow-missing-repository',
    '--no-rewrite-relative-links',
    '--readme-path',
    'docs/marketplace.md',
  ];
  run(
    process.execPath,
    [
      'node_modules/@vscode/vsce/vsce',
      'package',
      ...flags,
      '--target',
      platform,
      '--out',
      `foredraft-${platform}.vsix`,
    ],
    {
      stdio: ['ignore', 'ignore', 'inherit'],
    },
  );
  console.log(`Packaged foredraft-${platform}.vsix`);
}
if (platforms.at(-1) !== own) run(process.execPath, ['scripts/build.mjs']);
