// Credentials by their content, in a file of any name.

/** Tokens whose issuers give them a prefix, and JSON web tokens. */
const TOKEN_FORMATS = [
  /(?:AKIA|ASIA)[A-Z0-9]{16}/, // AWS
  /gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}/,
  /xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}/, // Slack
  /[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}/, // Stripe
  /sk-(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{32,}/, // OpenAI and Anthropic
  /AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}/, // Google
  /(?:npm|hf)_[A-Za-z0-9]{34,}|pypi-AgE[\w-]{30,}/,
  /SG\.[\w-]{20,}\.[\w-]{20,}/, // SendGrid
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
];
const KNOWN_TOKEN = new RegExp(`(?<![\\w-])(?:${TOKEN_FORMATS.map(({ source }) => source).join('|')})`, 'g');
const PRIVATE_KEY = /(?<=PRIVATE KEY(?: BLOCK)?-----)(?:(?!-----)[^]){1,8192}(?=-----END)/g;
/** In a key, whatever quotes and escapes are around its lines. */
const KEY_TEXT = /(?<!\\)[A-Za-z0-9+/]{16,}={0,2}|[A-Za-z0-9+/]{2,}={1,2}(?![\w=])/g;
/** A full line of a key, in a passage that lacks the key's header or its end. */
const KEY_LINE = /(?<=^[ \t+"'`]{0,80})[A-Za-z0-9+/]{64,76}(?=(?:\\[nr]|[ +"'`,;]){0,12}$)/gm;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{0,64}:)(?:%[\dA-F]{2}|[^\s/@'"`${}<>%]){6,200}(?=@)/g;

const NAME = String.raw`(?:pass(?:word|wd|phrase)?|pwd|secret|token|credential|auth(?!or(?!i))|bearer|key)[\w-]{0,24}["'\]]{0,2}`;
/** From a name to its value. */
const ASSIGNMENTS = [
  String.raw`(?::[ \t]?|[ \t])[&\w']{1,20}[ \t]{1,3}=`, // with a type
  String.raw`\s{1,40}value[ \t]?[:=]`, // as an entry with a name and a value
  String.raw`[ \t]{0,40}(?::=|=>|<-|\|\||\?\?|[=:>,(])`,
  String.raw`[ \t]`, // as in a Dockerfile
];
const SCHEME = '(?:(?:Bearer|Basic) )?';
const QUOTED = String.raw`\s{0,40}[bruf]{0,2}(["'\x60])${SCHEME}([^\s"'\x60]{8,4096})\1`;
const BARE = String.raw`[ \t]{0,40}${SCHEME}([\w+/~!@#%^*-]{12,512}={0,2})(?![\w+/=~!@#%^*.(\[-])`;
const NAMED_VALUE = new RegExp(`${NAME}(?:${ASSIGNMENTS.join('|')})(?:${QUOTED}|${BARE})`, 'gi');

/** An address, a date, a number, and names in camel case or with underscores. */
const ORDINARY =
  /^\w+:\/\/|^\d{4}-\d\d-\d\d|^0x.{0,8}$|^[a-z]{2,}(?:[A-Z][a-z]+\d{0,3})+$|^[a-z]+\d{0,3}(?:_[a-z]+\d{0,3})+$/;
const TEMPLATE_FIELD = /\$?\{[^{}]{0,80}\}|%\(\w+\)\w|^\$\w+$|^<.*>$/g;

/** Words and numbers change between letters and digits, or between cases, a few times at most. Random text does so all along. */
function looksRandom(whole: string): boolean {
  if (ORDINARY.test(whole)) return false;
  const value = whole.replace(TEMPLATE_FIELD, '');
  const switches = (pattern: RegExp): number => value.match(pattern)?.length ?? 0;
  const digitSwitches = switches(/[a-z](?=\d)|\d(?=[a-z])/gi);
  const caseSwitches = switches(/[a-z](?=[A-Z])/g);
  const words = (value.match(/[A-Z]?[a-z]{4,}|[A-Z]{5,}/g) ?? []).filter((word) => !/^[a-f]+$/i.test(word));
  const isMixed = digitSwitches >= 3 || (value.length >= 16 && digitSwitches + caseSwitches >= value.length / 5);
  return isMixed && words.join('').length < value.length / 2;
}

/** The text without the values that look like credentials. Their names, quotes and line ends stay. */
export function withoutCredentials(text: string): string {
  return text
    .replace(PRIVATE_KEY, (body) => body.replace(KEY_TEXT, ''))
    .replace(KEY_LINE, (line) => (looksRandom(line) ? '' : line))
    .replace(KNOWN_TOKEN, '')
    .replace(URL_PASSWORD, (password) => (/^(pass(word)?|secret|\*+|x+)$/i.test(password) ? password : ''))
    .replace(NAMED_VALUE, (all: string, _, quoted?: string, bare?: string) => {
      const value = quoted ?? bare ?? '';
      return looksRandom(value) ? all.replace(value, '') : all;
    });
}

export function hasCredential(text: string): boolean {
  return withoutCredentials(text) !== text;
}
