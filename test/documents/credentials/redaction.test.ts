// The values are drawn as the tests run, so that this file holds nothing that looks like a credential.
import { join, resolve } from 'node:path';
import { expect, test, vi } from 'vitest';
import { cursorAt } from '../../../extension/completion/cursor';
import { RelatedCode } from '../../../extension/completion/prompt/related';
import { REDACTED, redacted } from '../../../extension/documents/credentials/redaction';
import { Document } from '../../../extension/documents/document';
import { corpusOf } from '../../../extension/documents/workspace/corpus';
import { Workspace } from '../../../extension/documents/workspace/workspace';
import { completerFor } from '../../../extension/engine/completer';
import { ALPHABETS, drawValue, isLeftOut, WAYS_TO_WRITE } from '../../../scripts/credential-cases';
import { folderWith } from '../../support/files';
import { options } from '../../support/models';
import { seeded } from '../../support/random';
import { at, completerOn, scriptedGenerator } from '../../support/scripted';

const random = seeded(7);
const drawn = (length, letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789') =>
  Array.from({ length }, () => random.pick(letters)).join('');
const hex = (length) => drawn(length, '0123456789abcdef');

test.each([
  ['id = "§"', `AKIA${drawn(16, 'ABCDEFGH234567')}`],
  ['# see §', `ghp_${drawn(36)}`],
  ['slack(§)', `xoxb-${hex(12)}-${drawn(24)}`],
  ['stripe: §', `sk_live_${drawn(24)}`],
  ['client = OpenAI("§")', `sk-proj-${drawn(48)}`],
  ['cookie = "§"', `eyJ${drawn(20)}.eyJ${drawn(40)}.${drawn(43)}`],
  ['DB = "postgres://app:§@db/app"', 'tr0ub4dor'],
  ['ENV SERVICE_TOKEN=§', hex(32)],
  ['ENV SERVICE_TOKEN §', hex(32)],
  ['  "clientSecret": "§",', drawn(32)],
  ["password: str = '§'", 'x7!Kq2#m9Z'],
  ['apiKey := `§`', drawn(24)],
  ['password = "§"', 'x7Kq$m9Pz2%w8Rt4'],
  ...[
    'const API_KEY: &str = "§";',
    'var apiKey string = "§"',
    'API_KEY = b"§"',
    'const apiKey =\n  "§";',
    'process.env.API_KEY || "§"',
    '- name: API_KEY\n  value: §',
    '<add key="ApiKey" value="§"/>',
    'redis://:§@host',
    'api_key: Optional[str] = "§"',
    'const char api_key[] = "§";',
    'SECRET_KEY = (\n    "§"\n)',
    'TOKEN="${TOKEN:-§}"',
    'password: >-\n  §',
    '"{\\"api_key\\": \\"§\\"}"',
    'git clone https://§@example.com/a.git',
    'https://discord.com/api/webhooks/§',
  ].map((line) => [line, drawn(24)]),
  ['postgres://u:§@host', 'x7Kq%409Pz2Lw8'],
  ['postgres://u:§@host', 'x7Kq$9Pz2Lw8'],
  ['password: §', 'x7.Kq$9P&z2:Lw8'],
  ['post("§")', `https://hooks.slack.com/services/T${drawn(8)}/B${drawn(8)}/${drawn(24)}`],
  ['client("§")', `xapp-1-A${drawn(10)}-1234567890123-${hex(64)}`],
  ['client("§")', `xoxe-1-${drawn(40)}`],
  ['password = "§"', 'x7Kp2mQ9'],
  ['body.append("§");', drawn(64)],
  ['{ kty: "EC", d: "§" }', drawn(43)],
  ['variable "db_password" {\n  description = "Of the database"\n  type = string\n  default = "§"\n}', drawn(16)],
  ['kind: Secret\nmetadata:\n  name: app\ndata:\n  db: §', drawn(16)],
  ['smtp://me@corp.com:§@host', drawn(16)],
  ['postgres://app:§@db', `${drawn(4)}@${drawn(6)}/${drawn(6)}`],
  ['sql.Open("mysql", "root:§@tcp(db:3306)/app")', drawn(16)],
  ['smtp.login("me", "§")', drawn(16)],
  ['client("§")', `hf_${drawn(34)}`],
  ['headers["Authorization"] = "Bearer §"', drawn(40)],
  ['<password>§</password>', hex(20)],
  ['set_api_key("§")', '3f2a9c1e-7b4d-4e8a-9c3f-1a2b3c4d5e6f'],
])('%j loses its value, and keeps the rest', (line, value) => {
  expect(redacted(`before\n${line.replace('§', value)}\nafter`)).toBe(`before\n${line.replace('§', REDACTED)}\nafter`);
});

test.each(Object.keys(ALPHABETS))('of random values in %s, 99% are left out, however they are written', (name) => {
  const cases = [12, 16, 20].flatMap((length) =>
    WAYS_TO_WRITE.flatMap((way) =>
      Array.from({ length: 10 }, () => drawValue(way, ALPHABETS[name], length, random.below)),
    ),
  );
  expect(cases.filter(({ text, value }) => !isLeftOut(value, redacted(text))).length).toBeLessThan(cases.length / 100);
});

test('of ordinary packages, at most 1 line in 2,000 is touched', () => {
  const folders = ['prettier/internal', 'zod/src', 'prom-client', 'vite/types', 'ajv/lib', 'diff', 'markdown-it/lib'];
  const lines = [
    ...corpusOf(
      folders.map((name) => resolve('node_modules', name)),
      [],
    ),
  ].flatMap(({ text }) => text.split('\n'));
  expect(lines.length).toBeGreaterThan(50_000);
  expect(lines.filter((line) => line.includes(REDACTED)).length).toBeLessThan(lines.length / 2000);
});

const [BEGIN, END] = ['BEGIN', 'END'].map((word) => `-----${word} RSA PRIVATE KEY-----`);
const keyLines = (width = 64) => [
  ...Array.from({ length: 1600 / width }, () => drawn(width, ALPHABETS.base64)),
  `${drawn(10)}==`,
];
const KEY_FORMS = {
  plain: (lines) => lines.join('\n'),
  'with CRLF': (lines) => lines.join('\r\n'),
  'in # comments': (lines) => lines.map((line) => `# ${line}`).join('\n'),
  'in // comments': (lines) => lines.map((line) => `  // ${line}`).join('\n'),
  'in REM comments': (lines) => lines.map((line) => `REM ${line}`).join('\n'),
  'as C strings': (lines) => lines.map((line) => `  "${line}\\n"`).join('\n'),
  'as one JSON string': (lines) => JSON.stringify(lines.join('\n')).replaceAll('/', '\\/'),
};

test.each(Object.keys(KEY_FORMS))(
  'a private key %s reaches no prompt, wherever the context size cuts it',
  async (form) => {
    for (const lines of [keyLines(), keyLines(32)]) {
      const key = KEY_FORMS[form]([BEGIN, ...lines, END]);
      expect(redacted(key).split('\n')).toHaveLength(key.split('\n').length);
      const generator = scriptedGenerator('1');
      const generate = vi.spyOn(generator, 'generate');
      for (const document of [`${key}\nx = ▌`, `x = ▌\n${key}\n`])
        await completerOn(generator, { contextTokens: 200 }).complete(at(document), 'invoke');
      const sent = JSON.stringify(generate.mock.calls).replaceAll('\\', '');
      expect(sent).toContain(REDACTED);
      expect(lines.filter((line) => !isLeftOut(line, sent))).toEqual([]);
    }
  },
);

test('the lines of a key are known without its header', () => {
  expect(redacted(`# ${drawn(64)}\n  "${drawn(64)}\\n" +\nx = 1`)).toBe(`# ${REDACTED}\n  "${REDACTED}\\n" +\nx = 1`);
});

test('a part of a huge text is redacted as the whole is', () => {
  const text = `${'x = 1\n'.repeat(20_000)}${[BEGIN, ...keyLines(32), END].map((line) => `REM ${line}\n`).join('')}`;
  const start = text.indexOf('REM', text.length - 500);
  expect(redacted(text).endsWith(redacted(text, start))).toBe(true);
  expect(redacted(text, start)).toContain(REDACTED);
});

test('a long document is redacted after each edit as a new one would be', () => {
  const document = new Document(
    'a.py',
    Array.from({ length: 6000 }, (_, line) => (line % 50 ? 'x = 1' : `token = "${drawn(24)}"`)).join('\n'),
  );
  for (let round = 0; round < 20; round++) {
    document.edit([
      { offset: random.below(30_000), length: random.below(20), text: random.pick(['', '\n', `key = "${drawn(20)}"`]) },
    ]);
    const { above, lineBefore } = cursorAt(document, document.text.length);
    expect([...above, lineBefore].join('\n')).toBe(redacted(document.text));
  }
});

// Each would take minutes if its time grew with the square.
test.each(['PRIVATE KEY-----\n', 'key', 'password="', 'key a1 ', 'xoxb-1-', '://a:', 'eyJaaaaaaaaa.', 'A'])(
  '4 MB of %j is searched',
  (piece) => expect(redacted(piece.repeat(4e6 / piece.length)).length).toBeGreaterThan(0),
);

test.each([
  'token = base64.b64decode(raw)',
  'password = os.environ["DB_PASSWORD"]',
  'api_key = "${OPENAI_API_KEY}"',
  'key = "user_profile_v2_cache"',
  'key = hashlib.pbkdf2_hmac("sha256", pw, salt, 1000)',
  'const key = crypto.pbkdf2Sync(pw, salt);',
  'PASSWORD_RULE = r"^(?=.*[A-Z])(?=.*\\d)[^\\s]{8,}$"',
  'const key = getKeyByIdAndTag;',
  'check(password, b64_sha256_md5)',
  '{"key": "2024-01-15T10:30:00Z"}',
  'author: "a1b2c3d4e5f6"',
  'key = f"{user1}a{item2}b{page3}"',
  'const tokenType = TokenKind.OpenParenthesis;',
  'auth_url = "https://example.com/oauth2/v1/a1b2"',
  'commit = "3f2a9c1e7b4d4e8a9c3f1a2b3c4d5e6f"',
  'url = "postgres://user:password@host"',
  'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return parse_private_key(lines)',
])('%j stays as it is', (line) => expect(redacted(line)).toBe(line));

test('a credential in any file is in no prompt, hint, index or suggestion, and the rest of its file is', async () => {
  const secret = drawn(32);
  const folder = folderWith({
    'config.py': `service_name = "billing"\nservice_token = "${secret}"\n`,
    run: `service_name=${secret}`,
  });
  const workspace = new Workspace();
  workspace.setFolders([folder], []);
  Array.from(workspace.scan());
  const generator = scriptedGenerator(`${secret}"\n`);
  const generate = vi.spyOn(generator, 'generate');
  const completer = completerFor(generator, new RelatedCode(workspace), options(), 'scripted', 1024);
  const lines = `old_token = "${secret}"\nprint(service_name)\n\n\nservice_token = "▌"\nnew_token = "${secret}"\n`;
  expect(await completer.complete(at(lines, join(folder, 'a.py')), 'automatic')).toMatchObject({
    outcome: 'filtered',
    reason: expect.stringContaining('credential'),
  });
  await completer.complete(at('echo $service_name\n\n\n\nENV A=▌', join(folder, 'Dockerfile')), 'automatic');
  expect(generator.prompts[0]).toContain(`service_name = "billing"\nservice_token = "${REDACTED}"`);
  expect(JSON.stringify(generate.mock.calls)).not.toContain(secret);
  expect([...corpusOf([folder], [])][0].text).toBe(`service_name = "billing"\nservice_token = "${REDACTED}"\n`);
});

test.each([
  [`token = "${hex(20)}▌"`, 'excluded'],
  [`token = "${hex(20)}▌${hex(12)}"`, 'excluded'],
  [`api_key = "${drawn(20)}▌`, 'excluded'],
  [`login(token="${hex(20)}", ▌)`, 'suggested'],
])('at %j the outcome is %s', async (document, outcome) => {
  expect(await completerOn(scriptedGenerator('user')).complete(at(document), 'invoke')).toMatchObject({ outcome });
});

test.each([
  ['API_KEY = "▌', '<KEY>"', 'filtered'],
  ['secret = "<▌', 'PASSWORD>"', 'filtered'],
  ['# fill in <KEY>\nAPI_KEY = "▌', '<KEY>"', 'suggested'],
])('in %j the placeholder %j is %s', async (document, script, outcome) => {
  expect(await completerOn(scriptedGenerator(script)).complete(at(document), 'automatic')).toMatchObject({ outcome });
});

test('a credential that the cursor parts from its name is in no prompt', async () => {
  const [generator, secret] = [scriptedGenerator('b'), drawn(24)];
  await completerOn(generator).complete(at(`api_key = ▌"${secret}"`), 'invoke');
  expect(generator.prompts[0]).toContain(`<suffix>"${REDACTED}"`);
});

test('a model that copies what stands for a credential shows nothing', async () => {
  const copying = scriptedGenerator((prompt) => /"key":( .*)/.exec(prompt)[1]);
  const document = `[{\n"key": "${drawn(16)}",\n}, {\n"key":▌\n}]`;
  expect(await completerOn(copying).complete(at(document, 'a.json'), 'automatic')).toMatchObject({
    outcome: 'filtered',
  });
});
