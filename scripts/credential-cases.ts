// The ways in which people write a credential into a file, for `credentials.ts` and the tests.

const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const LETTERS = LOWER + LOWER.toUpperCase();

export const ALPHABETS = {
  'letters and digits': LETTERS + DIGITS,
  letters: LETTERS,
  'lower case and digits': LOWER + DIGITS,
  'lower case': LOWER,
  'upper case and digits': LOWER.toUpperCase() + DIGITS,
  digits: DIGITS,
  hexadecimal: `${DIGITS}abcdef`,
  base64: `${LETTERS}${DIGITS}+/`,
  'with symbols': `${LETTERS}${DIGITS}!@#$%^&*-_.:`,
  'all of ASCII': `${LETTERS}${DIGITS}!"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
};

const NAMES = [
  'password',
  'api_key',
  'SECRET_KEY',
  'authToken',
  'DB_PASS',
  'clientSecret',
  'Passphrase',
  'ACCESS_TOKEN',
];

/** ¤ stands for the name, and § for the value. */
export const WAYS_TO_WRITE = Object.values({
  python: [
    '¤ = "§"',
    '¤: Optional[str] = "§"',
    '¤ = (\n    "§"\n)',
    "os.environ.get('¤', '§')",
    'connect(host, ¤=b"§")',
    'value = "§"  # the ¤',
    '¤ = "§',
  ],
  javascript: ['const ¤ =\n  `§`;', "process.env.¤ ?? '§'", "headers.set('Authorization', 'Bearer §');", "{ ¤: '§' },"],
  go: ['¤ := []byte("§")', 'var ¤ string = `§`'],
  rust: ['const ¤: &\'static str = r#"§"#;', 'let ¤ = String::from("§");'],
  java: ['private static final char[] ¤ = "§".toCharArray();', 'if ("§".equals(¤)) {', 'props.put("¤", "§");'],
  csharp: ['public string ¤ { get; set; } = @"§";', 'var link = "Server=db;User Id=sa;¤=§;";'],
  c: ['const char ¤[] = "§";', '#define ¤ "§"', 'std::string ¤{"§"};'],
  php: ["define('¤', '§');", "'¤' => '§',"],
  ruby: ["ENV.fetch('¤') { '§' }", '¤ = <<~TEXT\n  §\nTEXT'],
  shell: ['export ¤=§', '¤="${¤:-§}"', 'tool --¤ § --verbose', "$¤ = ConvertTo-SecureString '§'"],
  sql: ["CREATE USER app IDENTIFIED BY '§';", "ALTER ROLE app WITH PASSWORD '§';"],
  yaml: ['¤: §', '¤: >-\n  §', '- name: ¤\n  value: §'],
  json: ['"¤": "§",', '"{\\"¤\\": \\"§\\"}"'],
  xml: ['<¤>§</¤>', '<add key="¤" value="§"/>', '<entry value="§" name="¤"/>'],
  other: [
    '¤ = §',
    'db.¤=§',
    'ENV ¤ §',
    'variable "¤" {\n  type    = string\n  default = "§"\n}',
    'url = "https://host/v1?¤=§&page=2"',
  ],
}).flat();

/** A value that is drawn with `below`, and a text that holds it. A quote is escaped in a string that it would end. */
export function drawValue(
  way: string,
  alphabet: string,
  length: number,
  below: (limit: number) => number,
): { text: string; value: string } {
  const quote = /["'`](?=[^"'`\s]*§)/.exec(way)?.[0];
  const value = Array.from({ length }, () => alphabet[below(alphabet.length)])
    .map((character) => (quote && [quote, '\\'].includes(character) ? `\\${character}` : character))
    .join('');
  return { value, text: way.replaceAll('¤', NAMES[below(NAMES.length)]).replace('§', () => value) };
}

/** No 6 characters in a row of the value are left. */
export function isLeftOut(value: string, text: string): boolean {
  return [...value].every((_, at) => at + 6 > value.length || !text.includes(value.slice(at, at + 6)));
}
