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
const PRIVATE_KEY = /(?<=PRIVATE KEY(?: BLOCK)?-----)(?:\s|\\[nr])+[\w+/=]{16}(?:[\w+/=:,\s"'`]|\\[nr]|-(?!--))*/g;
/** A full line of a key, in a passage that starts below the key's header. */
const KEY_LINE = /^[ \t]*[A-Za-z0-9+/]{64,76}$/gm;
const URL_PASSWORD = /(?<=:\/\/[^\s:/@]{1,64}:)[^\s/@'"`${}<>%]{6,200}(?=@)/g;

const NAME = String.raw`pass(?:word|wd|phrase)?|pwd|secret|token|credential|auth|bearer|key`;
/** From the end of a name to its value: as in `"name": `, `name: str = `, `name => `, `<name>` and `ENV NAME `. */
const ASSIGNMENT = String.raw`["'\]]{0,2}[ \t]{0,40}(?::[ \t]?\w{1,20}[ \t]{1,3}=|:=|=>|<-|[=:>,(]|[ \t])[ \t]{0,40}(?:(?:Bearer|Basic) )?`;
const VALUE = String.raw`(["'\x60])(?:(?:Bearer|Basic) )?([^\s"'\x60]{8,4096})\1|([\w+/~!@#%^*-]{12,512}={0,2})(?![\w+/=~!@#%^*.(\[-])`;
const NAMED_VALUE = new RegExp(String.raw`(?:${NAME})[\w-]{0,24}${ASSIGNMENT}(?:${VALUE})`, 'gi');

/** Words and numbers change between letters and digits, or between cases, a few times at most. Random text does so all along. */
function looksRandom(value: string): boolean {
  if (/^\w+:\/\/|[${}<>%][\w{(]|^0x.{0,8}$/.test(value)) return false; // an address, a template or a number
  const switches = (pattern: RegExp): number => value.match(pattern)?.length ?? 0;
  const digitSwitches = switches(/[a-z](?=\d)|\d(?=[a-z])/gi);
  const caseSwitches = switches(/[a-z](?=[A-Z])/g);
  const longWords = (value.match(/[A-Z]?[a-z]{4,}|[A-Z]{5,}/g) ?? [])
    .filter((word) => !/^[a-f]+$/i.test(word))
    .join('');
  const isMixed = digitSwitches >= 3 || (value.length >= 16 && digitSwitches + caseSwitches >= value.length / 5);
  return isMixed && longWords.length < value.length / 2;
}

/** The text without the values that look like credentials. Their names, quotes and line ends stay. */
export function withoutCredentials(text: string): string {
  return text
    .replace(PRIVATE_KEY, (body) => body.replace(/[^\r\n"'`]/g, ''))
    .replace(KEY_LINE, (line) => (looksRandom(line.trim()) ? '' : line))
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
