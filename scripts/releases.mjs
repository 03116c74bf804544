// Makes a git repository of each package in a set of models/packages.txt, with a commit for each release, and prints the folders.
// Usage: node scripts/releases.mjs fit|test FOLDER
// It needs git, tar, unzip, and the ecosystems' own tools: pip, npm, go, cargo and mvn.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const AT_ONCE = 6;
/** Bundlers wrote these folders of an npm package. */
const BUILT = ['--exclude=dist', '--exclude=build', '--exclude=*.min.js', '--exclude=*.d.ts', '--exclude=*.map'];

async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 28 })).stdout;
}

/** Each puts a release's source into `source`, and may leave other files in `scratch`. */
const FETCHERS = {
  async pypi(name, version, scratch, source) {
    await run(scratch, 'pip', 'download', '--no-deps', '--only-binary=:all:', `${name}==${version}`);
    await run(scratch, 'unzip', '-q', readdirSync(scratch)[0], '-d', source);
  },
  async npm(name, version, scratch, source) {
    await run(scratch, 'npm', 'pack', `${name}@${version}`);
    await run(scratch, 'tar', 'xzf', readdirSync(scratch)[0], '-C', source, '--strip-components=1', ...BUILT);
    // Beside TypeScript sources, `lib` is the compiler's output.
    if (existsSync(join(source, 'src/index.ts')))
      for (const entry of readdirSync(source).filter((one) => one !== 'src'))
        rmSync(join(source, entry), { recursive: true });
  },
  async go(name, version, scratch, source) {
    const { Zip: archive } = JSON.parse(await run(scratch, 'go', 'mod', 'download', '-json', `${name}@${version}`));
    await run(scratch, 'unzip', '-q', archive);
    cpSync(join(scratch, `${name}@${version}`), source, { recursive: true });
  },
  async crates(name, version, scratch, source) {
    const environment = { ...process.env, CARGO_HOME: scratch };
    await promisify(execFile)('cargo', ['info', `${name}@${version}`], { cwd: scratch, env: environment });
    const registries = join(scratch, 'registry/src');
    cpSync(join(registries, readdirSync(registries)[0], `${name}-${version}`), source, { recursive: true });
  },
  async maven(name, version, scratch, source) {
    await run(
      scratch,
      'mvn',
      '-q',
      'dependency:copy',
      `-Dartifact=${name}:${version}:jar:sources`,
      '-DoutputDirectory=.',
    );
    await run(scratch, 'unzip', '-qo', '*.jar', '-d', source);
  },
};

async function makeRepository(folder, [ecosystem, name, ...versions]) {
  const unfinished = `${folder}.git`;
  rmSync(unfinished, { recursive: true, force: true });
  await run('.', 'git', 'init', '-q', unfinished);
  for (const version of versions) {
    const [scratch, source] = ['scratch', 'source'].map((prefix) => mkdtempSync(join(tmpdir(), prefix)));
    try {
      await FETCHERS[ecosystem](name, version, scratch, source);
      const git = ['git', '-c', 'user.name=releases', '-c', 'user.email=', `--work-tree=${source}`];
      await run(unfinished, ...git, 'add', '--all', '--force');
      await run(unfinished, ...git, 'commit', '-qm', version);
    } finally {
      for (const temporary of [scratch, source]) rmSync(temporary, { recursive: true });
    }
  }
  await run(unfinished, 'git', 'checkout', '-q', '.');
  renameSync(unfinished, folder);
}

const [set, target] = process.argv.slice(2);
if (!['fit', 'test'].includes(set) || !target) throw new Error('Usage: node scripts/releases.mjs fit|test FOLDER');
mkdirSync(target, { recursive: true });
const packages = readFileSync(new URL('../models/packages.txt', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line.startsWith(`${set} `))
  .map((line) => line.trim().split(' ').slice(1));
const folderOf = ([, name]) =>
  resolve(target, /[\w.-]+$/.exec(name.replace(/^@(.*)\//, '$1-').replace(/\/v\d+$/, ''))[0]);
const missing = packages.filter((entry) => !existsSync(folderOf(entry)));

async function work() {
  for (let entry = missing.shift(); entry; entry = missing.shift())
    await makeRepository(folderOf(entry), entry).catch((error) => {
      console.error(`${entry[1]} could not be fetched: ${error.message}`);
      process.exitCode = 1;
    });
}
await Promise.all(Array.from({ length: AT_ONCE }, work));
if (!process.exitCode) console.log(packages.map(folderOf).join('\n'));
