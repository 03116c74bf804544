// Marked secrets and ignored files are planted in a workspace, every feature is used, and no mark may come out anywhere.
// A new feature that reads the user's files adds its step here.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Supervisor } from '../extension/client/supervisor';
import { corpusOf } from '../extension/documents/workspace/corpus';
import { linesOf } from '../extension/documents/history/hunks';
import { logOfVersions } from '../extension/documents/history/versions';
import { FilesChanged } from '../extension/protocol/messages';
import { models, piece, sse, standIn } from './remote/stand-in';
import { foredraft } from './support/command-line';
import { editorDocument, positionIn } from './support/documents';
import { folderWith, writeFiles } from './support/files';
import { installed, options, SMOLLM2, storeWithSmolLm2, tokenizerIn } from './support/models';
import { seeded } from './support/random';

const random = seeded(23);
const MARKS = [];
const drawn = (length, letters) => Array.from({ length }, () => random.pick(letters)).join('');
const marked = (text) => (MARKS.push(text), text);
/** A random value, which only its looks give away. */
const secret = (length = 24) => marked(drawn(length, 'ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789'));
/** An ordinary name, which only its file's place gives away. */
const word = () => marked(`private_${drawn(8, 'abcdefghijklmnop')}`);
/** Code that resembles the code at the cursor, so that it would be chosen as a passage. */
const resembling = (name) =>
  `def load_billing_report(${name}):\n    billing_total = ${name}\n    return billing_total\n`;

const KEY = ['BEGIN', ...Array.from({ length: 20 }, () => secret(64)), 'END']
  .map((line) => `# ${line.length < 9 ? `-----${line} RSA PRIVATE KEY-----` : line}\n`)
  .join('');
const [TOKEN, OLD_TOKEN] = [secret(), secret()];
const MAIN = `from local_settings import *
from shared import load_billing_report

${KEY}api_key: str = "${TOKEN}"
database = "postgres://app:${secret(12)}@db/app"


def summary(rows):
    count = 0
    for row in rows:
        count += load_billing_report(row)
    connect(count, password="${secret()}")
    return count

billing_total = ▌
other_key = ▌"${secret()}"
next_key = "▌
${KEY}`;
const LEFT_OUT = [
  'local_settings.py',
  'excluded_here.py',
  'ignored_by_user.py',
  'private/notes.py',
  '.env',
  'config.py',
];

let folder;
let env;
beforeAll(() => {
  const top = folderWith({
    '.gitignore': 'local_settings.py\nbeside.py\n',
    'beside.py': resembling(word()),
    'app/main.py': MAIN.replaceAll('▌', ''),
    'app/shared.py': `def load_billing_report(row, token="${secret()}"):\n    billing_total = row\n    return billing_total\n`,
    ...Object.fromEntries(LEFT_OUT.slice(0, -1).map((name) => [`app/${name}`, resembling(word())])),
  });
  folder = join(top, 'app');
  symlinkSync(join(folder, '.env'), join(folder, 'config.py'));
  execFileSync('git', ['init', '-q', top]);
  writeFiles(top, { '.git/info/exclude': 'excluded_here.py' });
  env = { FOREDRAFT_HOME: storeWithSmolLm2(), XDG_CONFIG_HOME: folderWith({ 'git/ignore': 'ignored_by_user.py' }) };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
});

/** Also a part of a mark is a leak. */
function expectNoMark(text) {
  const parts = MARKS.flatMap((mark) => [mark.slice(-10), mark.slice(2, 12)]);
  expect(parts.filter((part) => text.includes(part))).toEqual([]);
}

/** Its model repeats the last value that it finds in the prompt, as a real one would. */
function copyingServer() {
  return standIn({
    '/v1/models': models({ id: 'qwen2.5-coder', owned_by: 'vllm', max_model_len: 8192 }),
    '/v1/completions': (response, { prompt }) =>
      response.end(sse(piece(`${/_key: str = "([^"]*)/.exec(prompt)?.[1] ?? '1'}"\n`, 'stop'), '[DONE]')),
  });
}

const CURSORS = [...MAIN.matchAll(/▌/g)].map(({ index }, before) => index - before);
const TEXT = MAIN.replaceAll('▌', '');
const VERSIONS = [
  [TEXT, TEXT.replace('count = 0', 'total = 0')],
  [`${TEXT}\nsummary(1)\n`, `${TEXT.replace('summary(rows)', 'summary(rows, mode)')}\nsummary(1)\n`],
  [TEXT.replace(TOKEN, OLD_TOKEN), TEXT],
  [TEXT.replace(`connect(count`, 'connect(total'), TEXT],
];

/** All that an editor asks of its engine. Gives the answers and the log. */
async function useAsEditor(settings) {
  const [seen, signal] = [[], new AbortController().signal];
  const launch = { entry: resolve('dist/engine.js'), log: (line) => seen.push(line) };
  const supervisor = new Supervisor(() => launch, options({ exclude: ['private'], minConfidence: 0, ...settings }));
  onTestFinished(() => supervisor.unload());
  supervisor.on('state', (state) => seen.push(state)).wake();
  await vi.waitFor(() => expect(supervisor.state.kind).toBe('ready'), 60_000);
  const { documents } = supervisor.connection;
  documents.setFolders({ paths: [folder], excluded: [] });
  const others = [...LEFT_OUT, '../beside.py'].map((name) => join(folder, name));
  for (const path of others) documents.offer(editorDocument(readFileSync(path, 'utf8'), path));
  supervisor.connection.notify(FilesChanged, { paths: others });
  const path = join(folder, 'main.py');
  const placeIn = (text, offset) => ({ document: editorDocument(text, path), position: positionIn(text, offset) });
  const told = [
    { signatures: [`const api_key: "${secret()}"`], definitions: [{ path, line: 0 }] },
    ...others.map((own) => ({ signatures: [`def ${word()}()`], definitions: [{ path: own, line: 0 }] })),
  ];
  for (const offset of CURSORS) {
    const place = placeIn(TEXT, offset);
    for (const answers of told) await supervisor.idle({ place, readAhead: true, answers }, signal);
    for (const trigger of ['automatic', 'invoke'])
      seen.push(await supervisor.complete({ place, trigger, delayMs: 0 }, signal));
  }
  const inOthers = others.map((own) => ({
    path: own,
    line: 0,
    oldLines: [`count = ${word()}`],
    newLines: [`total = ${word()}`],
  }));
  for (const versions of VERSIONS) {
    const edits = [...inOthers, ...logOfVersions(path, versions).edits];
    const place = placeIn(versions[1], linesOf(versions[1]).slice(0, edits.at(-1).line).join('\n').length + 1);
    for (const last of [edits, inOthers]) seen.push(await supervisor.predictEdit({ place, edits: last }, signal));
  }
  for (const own of others.slice(3, -1)) {
    const place = { document: editorDocument(readFileSync(own, 'utf8'), own), position: { line: 3, character: 0 } };
    seen.push(await supervisor.complete({ place, trigger: 'invoke', delayMs: 0 }, signal));
  }
  await supervisor.unload();
  return JSON.stringify(seen);
}

const REQUESTS = CURSORS.map((at) => ({
  path: 'main.py',
  prefix: TEXT.slice(0, at),
  suffix: TEXT.slice(at),
  trigger: 'invoke',
}));
REQUESTS.push(...VERSIONS.map(([previous, text]) => ({ path: 'main.py', previous, prefix: `${text}x = ` })));
REQUESTS.push({ ...REQUESTS[0], previous: `${KEY.replace(/\w{64}/, secret(64))}${TEXT}password = "${secret()}"\n` });
const run = async (args, input?) => {
  const { status, stdout, stderr } = await foredraft([...args, '--exclude', 'private'], { env, input });
  expect(status, stderr).toBe(0);
  return stdout + stderr;
};

test.each([256, 2048])(
  'no mark reaches a server, the log or a suggestion, at a context size of %i',
  async (contextTokens) => {
    const server = await copyingServer();
    const shown = await useAsEditor({ server: server.url, contextTokens });
    const flags = ['--server', server.url, '--workspace', folder, '--context-tokens', String(contextTokens)];
    const printed = await run(['complete', '--stdin', ...flags], REQUESTS);
    const sent = JSON.stringify(server.requests.map(({ body }) => body));
    // The features did run: passages, signatures and a next edit were sent.
    for (const part of contextTokens > 256
      ? ['billing_total = row', 'const api_key', '+def summary(rows, mode)']
      : ['billing_total ='])
      expect(sent).toContain(part);
    expectNoMark(sent + shown + printed);
    expect(shown + printed).not.toContain('REDACTED');
  },
);

test('no mark is in what the local model suggests or drafts, in the store, in a datastore, or in what training reads', async () => {
  const model = ['--model', SMOLLM2, '--weights', 'int8'];
  const datastore = JSON.parse((await run(['datastore', 'build', folder, '--json', ...model])).split('\n')[0]);
  const shown = await useAsEditor({ model: SMOLLM2, weights: 'int8' });
  const edits = VERSIONS.map((versions) => ({ path: 'main.py', versions }));
  const printed = [
    await run(['complete', '--stdin', '--workspace', folder, ...model], REQUESTS),
    await run(['edit', '--stdin', '--workspace', folder, ...model], edits),
  ];
  expect(shown).toContain('"drafter":"');
  const traced = shown.match(/(?<="text":")[^"]*/g).join('');
  expectNoMark(shown + traced + printed.join());

  const stored = readdirSync(env.FOREDRAFT_HOME, { recursive: true })
    .map((name) => join(env.FOREDRAFT_HOME, name))
    .filter((path) => statSync(path).isFile() && !path.endsWith('.bin'));
  expect(stored).toContain(datastore.path);
  expectNoMark(stored.map((path) => readFileSync(path, 'latin1')).join());
  const { pieces } = tokenizerIn(await installed(SMOLLM2, 'int8'));
  const bytes = readFileSync(datastore.path);
  const spelt = [2, 4].map((width) =>
    Array.from(
      { length: Math.floor(bytes.length / width) },
      (_, at) => pieces[bytes.readUIntLE(at * width, width)],
    ).join(''),
  );
  expect(spelt.join()).toContain('billing_total = row');
  expectNoMark(spelt.join() + [...corpusOf([folder], ['private'])].map(({ text }) => text).join());
});
