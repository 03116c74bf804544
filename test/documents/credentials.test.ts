// The values are drawn as the tests run, so that this file holds nothing that looks like a credential.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { RelatedCode } from '../../extension/completion/prompt/related';
import { withoutCredentials } from '../../extension/documents/credentials';
import { corpusOf } from '../../extension/documents/workspace/corpus';
import { Workspace } from '../../extension/documents/workspace/workspace';
import { completerFor } from '../../extension/engine/completer';
import { folderWith } from '../support/files';
import { options } from '../support/models';
import { seeded } from '../support/random';
import { at, completerOn, scriptedGenerator } from '../support/scripted';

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
  ].map((line) => [line, drawn(24)]),
  ['postgres://u:§@host', 'x7Kq%409Pz2Lw8'],
  ['headers["Authorization"] = "Bearer §"', drawn(40)],
  ['<password>§</password>', hex(20)],
  ['set_api_key("§")', '3f2a9c1e-7b4d-4e8a-9c3f-1a2b3c4d5e6f'],
])('%j loses its value, and keeps the rest', (line, value) => {
  expect(withoutCredentials(`before\n${line.replace('§', value)}\nafter`)).toBe(
    `before\n${line.replace('§', '')}\nafter`,
  );
});

test('a private key loses its body, even in a passage that starts inside it, and keeps its lines', () => {
  const body = `${drawn(64)}\n${drawn(64)}\n`;
  const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} RSA PRIVATE KEY-----`);
  expect(withoutCredentials(`${begin}\n${body}${drawn(20)}==\n${end}\nx = 1`)).toBe(`${begin}\n\n\n\n${end}\nx = 1`);
  expect(withoutCredentials(`"${begin}\\n${drawn(64)}\\n${end}"`)).toBe(`"${begin}\\n\\n${end}"`);
  const joined = (...lines) => lines.map((line) => `  "${line}\\n" +\n`).join('');
  expect(withoutCredentials(joined(begin, drawn(64), drawn(20), end))).toBe(joined(begin, '', '', end));
  expect(withoutCredentials(joined(begin, drawn(64)))).toBe(joined(begin, ''));
  expect(withoutCredentials(`${body}${end}`)).toBe(`\n\n${end}`);
});

test.each([
  'token = base64.b64decode(raw)',
  'password = os.environ["DB_PASSWORD"]',
  'api_key = "${OPENAI_API_KEY}"',
  'key = "user_profile_v2_cache"',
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
])('%j stays as it is', (line) => expect(withoutCredentials(line)).toBe(line));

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
  expect(generator.prompts[0]).toContain('service_name = "billing"\nservice_token = ""');
  expect(JSON.stringify(generate.mock.calls)).not.toContain(secret);
  expect([...corpusOf([folder], [])][0].text).toBe('service_name = "billing"\nservice_token = ""\n');
});

test.each([
  [`token = "${hex(20)}▌"`, 'excluded'],
  [`token = "${hex(20)}▌${hex(12)}"`, 'excluded'],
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
