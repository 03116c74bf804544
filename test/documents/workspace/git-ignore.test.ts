import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { RemoteFolder } from '../../../extension/documents/workspace/remote';
import { Workspace } from '../../../extension/documents/workspace/workspace';
import { folderWith, writeFiles } from '../../support/files';
import { seeded } from '../../support/random';

const FOLDERS = ['', 'a', 'b', 'a/a', 'a/b', 'b/c d', 'a/b/[x]', 'b/c d/a'];
const FILES = ['one.py', 'One.py', 'two.txt', '#three.py', 'c'];
const PATTERNS = [
  ...['a', 'b/', '/a', 'a/b', 'a/*', '**/b', 'a/**', 'a/**/one.py', 'c d', 'c/', '\\[x\\]', '*/', '*'],
  ...['one.py', '/one.py', '*.py', '*.tx?', '[oO]ne.py', '\\#three.py', '#three.py', 'two.txt  ', 'c', '**/a/*.txt'],
];

const git = (folder, ...args) =>
  execFileSync(
    'git',
    ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'protocol.file.allow=always', ...args],
    {
      cwd: folder,
      stdio: 'pipe',
      encoding: 'utf8',
    },
  ).trim();

function repository() {
  const folder = folderWith();
  git(folder, 'init');
  git(folder, 'commit', '--allow-empty', '-m', 'first');
  return folder;
}

function rulesBy(random) {
  const lines = Array.from({ length: random.below(3) }, () => (random.below(3) ? '' : '!') + random.pick(PATTERNS));
  return random.pick(['', '', '\uFEFF']) + lines.join(random.pick(['\n', '\r\n']));
}

/** Fills a work tree with files and rules, and gives the files. */
function fill(top, random) {
  const names = FOLDERS.flatMap((folder) => FILES.map((file) => join(folder, file)));
  writeFiles(top, Object.fromEntries(names.map((name) => [name, 'text'])));
  writeFiles(top, Object.fromEntries(FOLDERS.map((folder) => [join(folder, '.gitignore'), rulesBy(random)])));
  writeFiles('/', { [git(top, 'rev-parse', '--path-format=absolute', '--git-path', 'info/exclude')]: rulesBy(random) });
  return names.map((name) => join(top, name));
}

function keptByGit(top, paths) {
  const { stdout } = spawnSync('git', ['check-ignore', '--no-index', '-z', '--stdin'], {
    cwd: top,
    input: paths.join('\0'),
  });
  const ignored = new Set(stdout.toString().split('\0'));
  return paths.filter((path) => !ignored.has(path));
}

/** Each gives a work tree's top, and the files in it that git does not ignore. */
const LAYOUTS = {
  repository(random) {
    const top = repository();
    git(top, 'config', 'core.ignoreCase', String(random.below(4) === 0));
    return { top, kept: keptByGit(top, fill(top, random)) };
  },
  worktree(random) {
    const top = join(folderWith(), 'tree');
    git(repository(), 'worktree', 'add', top);
    return { top, kept: keptByGit(top, fill(top, random)) };
  },
  submodule(random) {
    const top = repository();
    const inner = join(top, 'a/module');
    git(top, 'submodule', 'add', '-f', repository(), 'a/module');
    const [own, nested] = [fill(top, random), fill(inner, random)];
    return {
      top,
      kept: [...keptByGit(top, own), ...(keptByGit(top, [inner]).length > 0 ? keptByGit(inner, nested) : [])],
    };
  },
};

function found(root) {
  const workspace = new Workspace();
  workspace.setFolders([root], ['.git*']);
  Array.from(workspace.scan());
  return workspace.filesNear(root).map(({ path }) => relative(root, path));
}

afterEach(() => vi.unstubAllEnvs());

test.each(Object.keys(LAYOUTS))('in a %s, the files of any folder are those that git does not ignore', (layout) => {
  let count = 0;
  for (let seed = 0; seed < 60; seed++) {
    const random = seeded(seed);
    const named = seed % 2 ? '[core]\n  excludesFile = ~/ignored' : '';
    const home = folderWith({ '.gitconfig': named, ignored: rulesBy(random), '.config/git/ignore': rulesBy(random) });
    vi.stubEnv('HOME', home).stubEnv('XDG_CONFIG_HOME', undefined);
    const { top, kept } = LAYOUTS[layout](random);
    for (const root of [top, join(top, random.pick(FOLDERS))]) {
      const expected = kept.map((path) => relative(root, path)).filter((name) => !name.startsWith('..'));
      const link = join(folderWith(), 'link');
      symlinkSync(root, link);
      expect(found(seed % 3 ? root : link).sort(), `seed ${seed}`).toEqual(expected.sort());
      count += expected.length;
    }
  }
  expect(count).toBeGreaterThan(500);
});

test('an open file beside the workspace is left out if its repository ignores it', () => {
  const top = repository();
  writeFiles(top, { '.gitignore': 'local.py', 'sub/.gitignore': '*' });
  const workspace = new Workspace();
  workspace.setFolders([join(top, 'sub')], []);
  for (const name of ['local.py', 'shared.py']) workspace.setOpen(join(top, name), 'text');
  expect(workspace.filesNear(top).map(({ path }) => path)).toEqual([join(top, 'shared.py')]);
});

test("a remote folder goes by the rules above it, its repository's and its user's", async () => {
  const disk = folderWith({
    'home/user/.gitconfig': '[core]\n\texcludesfile = ~/.ignored\n',
    'home/user/.ignored': 'mine.py',
    'home/user/main/.git/info/exclude': 'here.py',
    'home/user/main/.git/worktrees/tree/commondir': '../..\n',
    'home/user/tree/.git': 'gitdir: /home/user/main/.git/worktrees/tree\n',
    'home/user/tree/.gitignore': 'local.py',
    ...Object.fromEntries(['a', 'mine', 'here', 'local'].map((name) => [`home/user/tree/sub/${name}.py`, name])),
  });
  const root = '/home/user/tree/sub';
  const files = {
    list: async (parts) => readdirSync(join(disk, root, ...parts)).map((name) => ({ name, isFolder: false })),
    read: async (parts) => readFileSync(join(disk, root, ...parts)),
  };
  const folder = new RemoteFolder(root, files, []);
  const texts = [];
  for await (const { text } of folder.sources()) texts.push(text);
  expect([texts, await folder.admits(join(root, 'local.py'))]).toEqual([['a'], false]);
});
